"""The reader for Parquet files."""

from pathlib import Path

import pandas as pd
from pyarrow import parquet

from tui_spec.readers.context import ReadContext
from tui_spec.readers.dataframe import NULLABLE_INTEGER_DTYPES, convert_dataframe
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable

_MAX_BATCH_CELLS = 4_000_000


def read_parquet(path: Path, context: ReadContext) -> RawTable:
    """Return the table in `path`. Raise InputError if it does not fit in memory."""
    with path.open("rb") as file:
        metadata = parquet.read_metadata(file)
        schema = metadata.schema.to_arrow_schema()
        require_memory(8 * metadata.num_rows * len(schema.names))
        index_names = (schema.pandas_metadata or {}).get("index_columns", [])
        names = [name for name in schema.names if name not in index_names]
        # Read batches of columns, so that Arrow and pandas never both hold the whole table.
        batch_width = max(1, _MAX_BATCH_CELLS // max(1, metadata.num_rows))
        frames: list[pd.DataFrame] = []
        for start in range(0, len(names), batch_width):
            context.report_progress("Reading", start / len(names))
            frame = parquet.read_table(
                file, columns=names[start : start + batch_width], use_pandas_metadata=True
            ).to_pandas(types_mapper=NULLABLE_INTEGER_DTYPES.get)
            frames.append(frame.reset_index(drop=True) if frames else frame)
    tables = [convert_dataframe(frame, context.options) for frame in frames]
    return RawTable(
        metadata.num_rows,
        [name for table in tables for name in table.names],
        [builder for table in tables for builder in table.builders],
    )
