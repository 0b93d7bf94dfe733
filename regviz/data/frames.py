"""Tables from data that is already in memory: dicts of arrays, and pandas or polars frames."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.threads import import_polars
from regviz.data.reading.options import ReadOptions
from regviz.data.table import Column, Table

if TYPE_CHECKING:
    import polars as pl

# By NumPy's kind. Integers stay integers for now, so that rounding them is noticed and noted.
_WIDEST = {"f": "f8", "i": "i8", "u": "u8", "M": "M8[us]", "m": "m8[us]"}
_CONVERT = "For data in memory, convert the text to dates or numbers first."


def as_table(data: object, name: str = "the data") -> Table:
    """`data` as a table that shares no writable memory with it. A pandas index is left out."""
    if isinstance(data, Table):
        return data
    import_polars()
    from regviz.data.reading.formats.typed import typed_table

    names, columns = _columns(data, name)
    try:
        table = typed_table(name, names, columns, ReadOptions())
    except RegvizError as error:
        raise RegvizError(f"Cannot read {name}: {error}") from None
    # A frame has no reading options, so the cells themselves have to give the answer.
    doubts = tuple(replace(d, question=f"{d.question} {_CONVERT}") for d in table.doubts)
    return replace(table, columns=tuple(map(_with_text, table.columns, columns)), doubts=doubts)


def _with_text(column: Column, cells: "pl.Series | Floats") -> Column:
    """A model may need the text again, to read it as its training data were read."""
    if isinstance(cells, np.ndarray):
        return column
    import polars as pl

    from regviz.data.reading.values.words import LazyLevels

    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    return replace(column, written=LazyLevels(cells.cast(pl.String).fill_null("")))


def _columns(data: object, name: str) -> tuple[list[str], Sequence["pl.Series | Floats"]]:
    import polars as pl

    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return data.columns, data.get_columns()
    if not isinstance(data, Mapping) and not (hasattr(data, "columns") and hasattr(data, "items")):
        raise RegvizError(
            f"{name} cannot be a {type(data).__name__}. Give a table, a dict of arrays, "
            "or a pandas or polars frame."
        )
    names, given = [], []
    for key, cells in data.items():
        names.append(" ".join(map(str, key)) if isinstance(key, tuple) else str(key))
        given.append(cells)
    plain = _plain_floats(given)
    columns = [
        plain[i] if i in plain else _series(names[i], cells) for i, cells in enumerate(given)
    ]
    for label, column in zip(names, columns, strict=True):
        if len(column) != len(columns[0]):
            raise RegvizError(
                f"The columns of {name} differ in length: “{names[0]}” has {len(columns[0]):,} "
                f"values and “{label}” has {len(column):,}."
            )
    return names, columns


def _plain_floats(columns: Sequence[Any]) -> dict[int, Floats]:
    """By position, copies of the arrays that need no more reading. They are made all at once."""
    arrays = {i: a for i, a in enumerate(columns) if type(a) is np.ndarray and a.dtype == float}
    if len(shapes := {array.shape for array in arrays.values()}) != 1 or len(shapes.pop()) != 1:
        return {}
    values = np.array(list(arrays.values()))
    return {} if np.isinf(values).any() else dict(zip(arrays, values, strict=True))


def _series(name: str, cells: Any) -> "pl.Series":
    import polars as pl

    if isinstance(cells, pl.Series):
        return cells
    if str(getattr(cells, "dtype", "")) == "category":
        declared = [str(level) for level in cells.dtype.categories]
        codes = pl.Series(np.asarray(getattr(cells, "cat", cells).codes)).replace(-1, None)
        return pl.Series(declared, dtype=pl.Enum(list(dict.fromkeys(declared)))).gather(codes)
    array = _array(name, cells)
    if array.dtype.kind in _WIDEST:
        return pl.Series(array.astype(_WIDEST[array.dtype.kind]))
    if array.dtype.kind == "c":
        raise RegvizError(f"“{name}” holds complex numbers. Give its real or imaginary part.")
    values = [_plain(value) for value in array.tolist()]
    if len({type(value) for value in values if value is not None}) == 1:
        series = pl.Series(values, strict=False)
        if series.dtype != pl.Object and series.null_count() == values.count(None):
            return series
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _array(name: str, cells: Any) -> np.ndarray[Any, Any]:
    if hasattr(cells, "isna"):
        # pandas has missing values of its own, which NumPy would keep as opaque objects.
        native = isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O"
        array = np.asarray(cells if native else cells.to_numpy(dtype=object, na_value=None))
    elif isinstance(cells, np.ma.MaskedArray):
        times = cells.dtype.kind in "Mm"
        cells = cells.astype(_WIDEST[cells.dtype.kind]) if times else cells
        array = np.array(cells.tolist(), dtype=object)
    else:
        array = np.asarray(cells, dtype=None if hasattr(cells, "__array__") else object)
    if array.ndim != 1:
        raise RegvizError(
            f"“{name}” must be a one-dimensional array or list, but its shape is {array.shape}."
        )
    return array


def _plain(value: object) -> object:
    """One cell as a type that polars knows, with integers and floats made alike."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        # In nanoseconds, `item` would give a bare count.
        value = value.astype(_WIDEST[value.dtype.kind])
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, int) and not isinstance(value, bool):
        # Left as digits, a 64-bit integer that a float may round gets its note.
        return str(value) if 2**53 < abs(value) < 2**64 else float(value)
    return value
