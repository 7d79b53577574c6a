"""One column of the caller's, whatever holds it, as numbers or as text."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError

# What pandas calls a column of Python objects that are all numbers.
_NUMBERS = ("boolean", "decimal", "empty", "floating", "integer", "mixed-integer-float")
# What a missing value looks like once a column of numbers has been turned into text.
_MISSING_NUMBERS = {"", "na", "n/a", "<na>", "none", "null"}
MAX_CATEGORIES = 32


class Text(NamedTuple):
    """Each row's place among the sorted `names`. A missing value has the place after the last."""

    places: NDArray
    names: list[str]
    categorical: bool = False
    """Whether the column's type says that its values are categories."""

    def numbers(self) -> NDArray[np.float64] | None:
        """The number that each row spells, or None if there is other text."""
        try:
            spelled = [np.nan if name.strip().lower() in _MISSING_NUMBERS else float(name) for name in self.names]
        except ValueError:
            return None
        return np.array([*spelled, np.nan])[self.places]

    def as_meant(self) -> "NDArray | Text":
        """Numbers held as text are numbers. A few whole ones may be the names of categories, and stay text."""
        numbers = None if self.categorical else self.numbers()
        if numbers is None or (len(self.names) <= MAX_CATEGORIES and not np.any(numbers > np.floor(numbers))):
            return self
        return numbers


def is_a(X: Any, module: str, *types: str) -> bool:
    """isinstance, without importing a library that the caller has not."""
    return module in sys.modules and isinstance(X, tuple(getattr(sys.modules[module], name) for name in types))


def as_array(X: Any) -> NDArray:
    if type(X) is np.ndarray:
        return X
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.nan if X.dtype.kind in "biuf" else np.array(None), X.data)
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise DataError("The rows differ in length.") from error
    # NumPy turns the numbers in a list that also holds text into text.
    return np.asarray(X, dtype=object) if array.dtype.kind in "US" and not isinstance(X, np.ndarray) else array


def read_column(column: Any, name: Callable[[], str] = lambda: "X") -> NDArray | Text:
    """Numbers have NaN for what is missing. Times are seconds; a categorical is text, whatever its values.

    `name` is for messages."""
    if is_a(column, "polars", "Series"):
        if is_a(column.dtype, "polars", "Categorical", "Enum"):
            return as_text(column.to_numpy())._replace(categorical=True)
        column = _from_polars(column)
    if is_a(column, "pandas", "Series", "Index", "Categorical") and not isinstance(column.dtype, np.dtype):
        if is_a(column.dtype, "pandas", "PeriodDtype"):
            return read_column(column.array.to_timestamp().to_numpy())
        if column.dtype.kind in "biuf":
            return column.to_numpy(dtype=np.float64, na_value=np.nan)
        if is_a(column.dtype, "pandas", "CategoricalDtype"):
            return as_text(column)._replace(categorical=True)
        if column.dtype.type is str:
            return as_text(column)
        column = column.to_numpy(dtype=f"{column.dtype.kind}8[us]" if column.dtype.kind in "mM" else object)
    values = np.asarray(column)
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind == "c":
        raise DataError("Complex data not supported: rank the real and imaginary parts, or the magnitudes.")
    if values.dtype.kind in "mM":
        return np.where(np.isnat(values), np.nan, values.astype(f"{values.dtype.kind}8[us]").astype(np.int64) / 1e6)
    import pandas as pd

    values = values.astype(object)
    kind = pd.api.types.infer_dtype(values)
    if kind == "string":
        return as_text(values)
    absent = pd.isna(values)
    kind = pd.api.types.infer_dtype(values[~absent])
    if kind in ("date", "datetime"):
        return read_column(pd.to_datetime(values, utc=True))
    if kind in ("time", "timedelta"):
        return read_column(pd.to_timedelta(np.where(absent, np.array(None), values.astype(str))))
    if kind in _NUMBERS:
        return np.where(absent, np.nan, values).astype(np.float64)
    if 2 * sum(map(_holds_several, values)) > np.count_nonzero(~absent):
        raise DataError(
            f"The cells of {name()} hold lists or other collections, and each must hold one value. Give each item a "
            "column of its own; for windows of a signal, use nibblemi.window_features."
        )
    return as_text(np.where(absent, np.array(None), np.frompyfunc(str, 1, 1)(values)))


def _from_polars(column: Any) -> NDArray:
    """Without pyarrow, which `to_pandas` needs."""
    if is_a(column.dtype, "polars", "Time"):
        return (column.to_physical() / 1e9).to_numpy()
    if column.dtype.is_nested():
        return np.fromiter(column.to_list(), object, len(column))
    return column.to_numpy()


def _holds_several(cell: Any) -> bool:
    """A tuple of words or whole numbers can name a category."""
    if isinstance(cell, tuple):
        return any(isinstance(item, float | np.floating) for item in cell)
    return isinstance(cell, list | set | dict | np.ndarray)


def as_text(values: Any) -> Text:
    import pandas as pd

    places, distinct = pd.factorize(values)
    names, order = np.unique(np.array([*map(str, distinct.tolist())], object), return_inverse=True)
    return Text(np.append(order, len(names)).astype(np.min_scalar_type(len(names)))[places], names.tolist())


def spelled_out(values: NDArray | Text) -> NDArray:
    """Text becomes an object array, with None for what is missing."""
    return np.array([*values.names, None], object)[values.places] if isinstance(values, Text) else values
