"""The rows of a Parquet file, as JSON values."""

import math
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from frr import limits
from frr.errors import InputError
from frr.inputs.files import read_bytes


def read_parquet(path: Path, limit: int = limits.DATA_BYTES) -> list[dict[str, Any]]:
    """Return each row as an object without its nulls. `limit` bounds the unpacked size."""
    import pyarrow as arrow
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(arrow.BufferReader(read_bytes(path, limit)))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        limits.check(f"the unpacked size of {path}", size, limit)
        table = file.read()
        for index, column in enumerate(table.schema):
            if column.type == arrow.float32():  # Widened directly, 0.1 would be 0.10000000149.
                widened = table[index].cast(arrow.string()).cast(arrow.float64())
                table = table.set_column(index, column.name, widened)
        return [_as_json(row) for row in table.to_pylist(maps_as_pydicts="strict")]
    except (arrow.ArrowException, OSError, KeyError) as error:
        raise InputError(f"{path} is a damaged Parquet file: {error}") from error


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        # Parquet gives every row all the keys that any row has.
        items = ((str(key), _as_json(one)) for key, one in value.items())
        return {key: one for key, one in items if one is not None}
    if isinstance(value, list):
        return [_as_json(one) for one in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, float):
        # pandas stores whole numbers as floats once their column has a gap.
        return int(value) if value.is_integer() else value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return to_jsonable_python(value, fallback=str)
