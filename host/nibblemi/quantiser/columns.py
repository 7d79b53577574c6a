"""Arrays, data frames and sparse matrices, read a few columns at a time."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import groupby, pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from .._core import MAX_ROWS
from ..errors import DataError, OptionError
from ..support.text import positional_names, quoted
from ..support.workers import ALONE, PART, Workers
from .values import Text, as_array, is_a, read_column, spelled_out

SMALL_FRAME = 2**17
SMALL_MATRIX = 2**12
_WIDE_NUMBERS = set(map(np.dtype, ("f4", "f8", "i4", "i8")))
_FLATTEN = "if its cells hold lists, X.reshape(len(X), -1) makes a feature of each item."


def by_columns(codes: NDArray[np.uint8], workers: Workers = ALONE) -> NDArray[np.uint8]:
    """The same matrix of bytes with contiguous columns: itself, if it has them."""
    if codes.strides[0] == 1:
        return codes
    if codes.strides[1] != 1 or codes.size <= SMALL_MATRIX:
        return np.asfortranarray(codes)
    result = np.empty(codes.shape, np.uint8, order="F")
    workers.map(lambda rows: _kernels.transpose(codes[rows], result[rows]), workers.parts(*codes.shape))
    return result


class Table:
    """The caller's features, left where they are."""

    def __init__(self, X: Any) -> None:
        self.sparse = self.pandas = self.frame = False
        if not isinstance(X, np.ndarray):
            if is_a(X, "polars", "LazyFrame"):
                raise DataError("X is a Polars LazyFrame: pass X.collect().")
            self.sparse = is_a(X, "scipy.sparse", "sparray", "spmatrix")
            self.pandas = is_a(X, "pandas", "DataFrame")
            self.frame = self.pandas or is_a(X, "polars", "DataFrame")
        if not (self.sparse or self.frame):
            given, X = X, as_array(X)
            if not X.ndim:
                raise DataError(
                    f"X must be an array, a data frame or a sparse matrix, not {type(given).__name__}. For a file, "
                    "data = nibblemi.read(path) gives data.X and data.y."
                )
            X = X.view(np.uint8) if X.dtype.kind == "b" else X
        if len(X.shape) != 2:
            raise DataError(
                f"X must have a row per sample and a column per feature, but its shape is {X.shape}. "
                f"Reshape your data: {_FLATTEN if len(X.shape) > 2 else 'X.reshape(-1, 1) makes a single feature.'}"
            )
        self.rows, self.width = X.shape
        if self.rows > MAX_ROWS:
            raise DataError(f"X has {self.rows:,} rows, and the limit is {MAX_ROWS:,}.")
        self.data = _as_csc(X) if self.sparse else X
        self.holds_bytes = not (self.sparse or self.frame) and X.dtype.char == "B"
        self._dtypes = list(X.dtypes) if self.frame else []
        self._remembered: dict[tuple[int, int], NDArray | Text] = {}

    @classmethod
    def of(cls, X: Any) -> "Table":
        return X if isinstance(X, Table) else cls(X)

    def unless_empty(self) -> "Table":
        if not self.rows or not self.width:
            raise DataError(
                f"There is nothing to rank: the data has {self.rows} rows and {self.width} feature columns."
            )
        return self

    @property
    def size(self) -> int:
        return self.data.nnz if self.sparse else self.rows * self.width

    @property
    def whole_rows(self) -> bool:
        """Whether reading all columns at once copies nothing, and gives wide numbers stored by rows."""
        return isinstance(self.data, np.ndarray) and self.data.dtype in _WIDE_NUMBERS and self.data.flags.carray

    def names(self) -> list[str]:
        return [str(name) for name in list(self.data.columns)] if self.frame else positional_names(self.width)

    def column(self, j: int) -> NDArray:
        return self.block(slice(j, j + 1))[:, 0]

    def take(self, columns: Sequence[int]) -> "Table":
        return self if len(columns) == self.width else Table(self._cells[:, columns])

    def view(self, columns: Sequence[int]) -> "Table":
        """Like `take` for ascending columns, but only to be quantised: wide numbers are not copied."""
        if len(columns) == self.width:
            return self
        wide = isinstance(self.data, np.ndarray) and self._is_plain(self.data.dtype) and not self.holds_bytes
        return _Chosen(self.data, columns) if wide else self.take(columns)

    def take_rows(self, rows: NDArray[np.intp]) -> "Table":
        return Table(self._cells[rows, :])

    @property
    def _cells(self) -> Any:
        return self.data.iloc if self.pandas else self.data

    def parts(self, workers: Workers, values: int = PART) -> list[slice]:
        """Runs of columns for `block`, of about so many values. What is not plainly a number has a run to itself."""
        if self.sparse:
            by_size = np.searchsorted(self.data.indptr, np.arange(0, self.size, values // 8))
            ends = np.unique([*by_size, *range(0, self.width, 2**16), self.width]).tolist()
            return [slice(*pair) for pair in pairwise(ends)]
        runs = [(self._is_plain(self.data.dtype), self.width)] if not self.frame else []
        if self.frame:
            runs = [(plain, len(list(run))) for plain, run in groupby(self._dtypes, self._is_plain)]
        parts, first = [], 0
        for plain, length in runs:
            parts += [
                slice(first + part.start, first + part.stop)
                for part in workers.parts(length, self.rows, values if plain else 1)
            ]
            first += length
        return parts

    def _is_plain(self, dtype: Any) -> bool:
        if self.frame and not self.pandas:
            return dtype.is_integer() or dtype.is_float()
        return dtype.kind in "biuf"

    def block(self, part: slice) -> NDArray:
        """`values`, with text spelled out."""
        return spelled_out(self.values(part)).reshape(self.rows, part.stop - part.start)

    def values(self, part: slice) -> NDArray | Text:
        """`read`, with numbers that are held as text made numbers."""
        values = self.read(part)
        if isinstance(values, Text) and not isinstance(meant := values.as_meant(), Text):
            return meant[:, None]
        return values

    def read(self, part: slice) -> NDArray | Text:
        """Rows by columns, dense, in a type that the kernels read; or one column of text."""
        if (part.start, part.stop) in self._remembered:
            return self._remembered[part.start, part.stop]
        values: NDArray | Text
        if self.sparse:
            values = self.data[:, part].toarray()
        elif part.stop - part.start == 1:
            values = read_column(self._cells[:, part.start], lambda: repr(self.names()[part.start]))
        elif self.pandas:
            values = _frame_numbers(self.data.iloc[:, part], set(self._dtypes[part]))
        else:
            values = self.data[:, part].to_numpy() if self.frame else self.data[:, part]
        if not isinstance(values, Text):
            values = _readable(values[:, None] if values.ndim == 1 else values)
        # Fitting and coding each read every part. Text is slow to read and small to keep; so is a small frame.
        if isinstance(values, Text) or (self.frame and self.size <= SMALL_FRAME):
            self._remembered[part.start, part.stop] = values
        return values


class _Chosen(Table):
    """Some columns of an array of numbers, each copied only while it is read."""

    def __init__(self, array: NDArray, columns: Sequence[int]) -> None:
        super().__init__(array)
        self.columns, self.width = np.asarray(columns), len(columns)

    @property
    def whole_rows(self) -> bool:
        return False

    def take_rows(self, rows: NDArray[np.intp]) -> Table:
        return Table(self.data[np.ix_(rows, self.columns)])

    def read(self, part: slice) -> NDArray | Text:
        columns = self.columns[part]
        if columns[-1] - columns[0] < len(columns):
            return super().read(slice(columns[0], columns[-1] + 1))
        return _readable(self.data.take(columns, axis=1) if self.data.flags.c_contiguous else self.data[:, columns])


def _frame_numbers(frame: Any, dtypes: set[Any]) -> NDArray:
    """pandas' own types of number have a mark for what is missing, which becomes NaN."""
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return frame.to_numpy(np.result_type(*dtypes))
    return frame.to_numpy(np.float64, na_value=np.nan)


def _readable(values: NDArray) -> NDArray:
    if values.dtype.kind == "b":
        return values.astype(np.uint8)
    as_it_is = values.dtype.char in "Bbhilqfd" and values.dtype.isnative and values.flags.aligned
    return values if as_it_is else values.astype(np.float64)


def _as_csc(X: Any) -> Any:
    matrix = X.tocsc()
    read_column(matrix.data[:0])  # refuses complex numbers
    if not matrix.has_canonical_format:
        matrix = matrix.copy() if matrix is X else matrix
        matrix.sum_duplicates()
    return matrix


def find_columns(option: str, wanted: Sequence[str | int], names: list[str]) -> list[int]:
    """Positions in the order asked, each once. An exact name goes before a comma-separated list or a glob."""

    def matches(item: str | int) -> list[int]:
        if isinstance(item, Integral) and not isinstance(item, bool):
            if not 0 <= int(item) < len(names):
                raise OptionError(f"{option} asks for column {item}, but they run from 0 to {len(names) - 1}.")
            return [int(item)]
        if not isinstance(item, str):
            raise OptionError(f"{option} takes column names, globs or positions, not {item!r}.")
        if item in exact:
            return exact[item]
        if "," in item:
            return [j for part in item.split(",") for j in matches(part.strip())]
        if found := [j for j, name in enumerate(names) if fnmatchcase(name, item)]:
            return found
        if item.isdecimal():
            return matches(int(item))
        raise OptionError(f"{option}: no feature column matches {item!r}. The columns are {quoted(names, 8)}.")

    exact: dict[str, list[int]] = {}
    for j, name in enumerate(names if wanted else ()):
        exact.setdefault(name, []).append(j)
    return list(dict.fromkeys(j for item in wanted for j in matches(item)))
