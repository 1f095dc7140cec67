"""The reader for Feather (Arrow IPC) files."""

from pathlib import Path

from pyarrow import feather

from tui_spec.readers.context import ReadContext
from tui_spec.readers.dataframe import NULLABLE_INTEGER_DTYPES, convert_dataframe
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable


def read_feather(path: Path, context: ReadContext) -> RawTable:
    """Return the table in `path`. Raise InputError if it does not fit in memory."""
    require_memory(path.stat().st_size)
    frame = feather.read_table(str(path)).to_pandas(
        split_blocks=True, self_destruct=True, types_mapper=NULLABLE_INTEGER_DTYPES.get
    )
    return convert_dataframe(frame, context.options)
