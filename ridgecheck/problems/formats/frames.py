"""Columns that have names and types already: a DataFrame, or a Parquet file."""

from pathlib import Path
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.formats.cells import Grid, refusal
from ridgecheck.problems.formats.request import Request


def read_parquet(path: Path, request: Request) -> tuple[Array, Array]:
    import pandas
    from pyarrow.parquet import read_metadata

    metadata = read_metadata(path)
    empty = metadata.schema.to_arrow_schema().empty_table().to_pandas()
    columns = request.columns(list(map(str, empty.columns)))
    request.require_few_enough(metadata.num_rows * max(map(len, columns)))
    return read_frame(pandas.read_parquet(path), request)


def read_frame(frame: Any, request: Request) -> tuple[Array, Array]:
    """Its index is no column. Rows and unnamed columns that are wholly empty are passed over."""
    names = list(map(str, frame.columns))
    columns = request.columns(names)
    request.require_few_enough(len(frame) * max(map(len, columns)))
    is_filled = frame.notna().to_numpy()
    for at in columns.unnamed:
        if is_filled[:, at].any():
            raise request.unnamed_column(at)
    rows, used = np.flatnonzero(is_filled.any(axis=1)), columns.features + columns.targets
    frame, types = frame.iloc[rows], frame.dtypes.tolist()
    if any(types[at].kind not in "fiub" for at in used):
        cells = frame.astype(object).where(is_filled[rows], "").to_numpy()
        text = (
            [str(cell * 1 if isinstance(cell, bool) else cell) for cell in row] for row in cells
        )
        return Grid(request, names, None).read(zip(rows + 1, text, strict=True))

    def numbers(positions: list[int]) -> Array:
        kinds = {getattr(types[at], "numpy_dtype", types[at].type) for at in positions}
        is_single = np.result_type(*kinds) in (np.float16, np.float32)
        values: Array = frame.iloc[:, positions].to_numpy(
            np.float32 if is_single else float, na_value=np.nan
        )
        if not (is_finite := np.isfinite(values)).all():
            row, column = np.unravel_index(is_finite.argmin(), values.shape)
            place = f"{request.origin}, row {rows[row] + 1}"
            raise refusal(str(values[row, column]), place, names[positions[column]])
        return values

    return numbers(columns.features), numbers(columns.targets)
