"""Opens a user's argument either as a dataset or as a study."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.readers.context import ReadProgressCallback
from tui_spec.readers.loading import load_dataset
from tui_spec.study.signature import is_study
from tui_spec.study.storage import OpenedStudy, open_study


def open_data_or_study(
    source: str | os.PathLike[str] | pd.DataFrame,
    options: Mapping[str, Any],
    *,
    has_formula: bool,
    progress: ReadProgressCallback | None = None,
) -> tuple[Dataset, OpenedStudy | None]:
    """Return the dataset of `source`, and the opened study if `source` is a study file.

    `options` are the API's keyword options; `read` applies to data. Raise InputError if `source`
    cannot be read, or if it is a study and there is a formula or an option.
    """
    read_options = options.get("read", ReadOptions())
    if isinstance(source, pd.DataFrame) or not is_study(source):
        return load_dataset(source, read_options, progress), None
    if has_formula or read_options != ReadOptions() or options.keys() - {"read"}:
        raise InputError(
            f"{os.fspath(source)} is a study, which holds its own models and options. "
            "Open it without a formula or options."
        )
    opened = open_study(source, progress)
    return opened.dataset, opened
