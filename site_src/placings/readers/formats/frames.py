"""pandas and polars frames, and Parquet files."""

from io import BytesIO
from typing import Any

import numpy as np

from placings.readers.cells import Cells
from placings.readers.file import File
from placings.readers.formats.grids import check_length, column_keys
from placings.readers.table import Table
from placings.support import limits

PARQUET = b"PAR1"


def is_frame(source: object) -> bool:
    return any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(source).__mro__)


def frame_tables(frame: Any, file: File) -> list[Table]:
    file.format = "a data frame"
    is_pandas = hasattr(frame, "iloc")
    if not is_pandas:
        frame = frame.lazy().collect()
    elif any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_length(len(frame), limits.SEATS, file)
    index_of = column_keys(list(frame.columns))

    def load(key: str) -> Cells:
        """Read one column of the frame, with None for NaN, which is a frame's missing value."""
        if is_pandas:
            column = frame.iloc[:, index_of[key]]
            return Cells.of(column.to_numpy(object, na_value=None, copy=True).tolist())
        column = frame.to_series(index_of[key])
        return Cells.of((column.fill_nan(None) if column.dtype.is_float() else column).to_list())

    return [Table(list(index_of), load, np.arange(len(frame)) + 1)] if len(frame) else []


def parquet_tables(data: bytes, file: File) -> list[Table]:
    try:
        import polars
    except ImportError:
        fix = "Install the extra: pip install 'placings[parquet]'."
        file.faults.stop(None, None, "reading Parquet needs polars", fix)
    try:
        frame = polars.scan_parquet(BytesIO(data))
        check_length(frame.select(polars.len()).collect().item(), limits.SEATS, file)
        tables = frame_tables(frame, file)
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException, OSError):
        file.faults.stop(None, None, "not a Parquet file that can be read", "Get the whole file.")
    file.format = "Parquet"
    return tables
