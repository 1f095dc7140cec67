"""What to open in the explorer. Importing this module loads no numerical library."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    import pandas as pd

    from tui_spec.data.dataset import Dataset
    from tui_spec.study.study import Study


@dataclass(frozen=True)
class OpenRequest:
    """Data or a saved study, with the formula and options of the first model."""

    data: str | os.PathLike[str] | pd.DataFrame
    formula: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # those of `tui_spec.fit`
    is_bundled: bool = False  # `data` names a bundled dataset, even if a file has that name
    # The open study and its dataset, when the same file is read with other options.
    previous_work: tuple[Study, Dataset] | None = None

    @property
    def display_name(self) -> str:
        """The name of `data` for a progress message."""
        if not isinstance(self.data, str | os.PathLike):
            return "the DataFrame"
        name = os.path.basename(self.data)  # noqa: PTH119 (Path would normalize the text)
        return "standard input" if name == "-" else name
