"""The arguments that the API functions share. Importing this module does not import pandas."""

import os

lazy import pandas as pd

from tui_spec.data.read_options import ReadOptions
from tui_spec.model.spec.options import ModelOptions, validate_option_names

type DataInput = str | os.PathLike[str] | pd.DataFrame


class AnalysisOptions(ModelOptions, total=False):
    """The model options, and `read` for the options of the file reader."""

    read: ReadOptions


def validate_options(options: AnalysisOptions) -> None:
    """Raise TypeError if `options` has a key that `AnalysisOptions` does not declare."""
    validate_option_names(options, AnalysisOptions)
