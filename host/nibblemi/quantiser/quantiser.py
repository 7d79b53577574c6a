"""Values to codes: bins for numbers, categories for text, and a last level for what is missing."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _kernels
from ..errors import DataError, OptionError, notice
from ..options import MAX_LEVELS, Options
from ..support.workers import ALONE, Workers
from .balance import Balance
from .binning import FEW_VALUES, Bins, code_stored, column_runs, cut_block, cut_by_class, cut_sparse
from .categories import fit_categories
from .columns import SMALL_MATRIX, Table, by_columns
from .sparse import SparseCodes
from .values import Text, as_text

# As a byte, so that NumPy converts nothing: on small data that takes longer than the work.
_ONE = np.array(1, np.uint8)


@dataclass(frozen=True, eq=False)
class Quantiser:
    """A value's code is the number of its column's edges below it, so a value equal to an edge falls below it.

    >>> quantiser = Quantiser.fit([[0.1], [0.3], [0.7], [0.9]], bins=2)
    >>> quantiser.edges[0].tolist(), quantiser.transform([[0.5], [0.6]]).tolist()
    ([0.5], [[0], [1]])
    """

    levels: NDArray[np.uint8]
    has_missing: NDArray[np.bool_]
    """Whether a column's last level is for missing values. Without one, they fall in level 0."""
    categories: list[list[str] | None]
    """A text column's values in the order of their codes; None for numbers. Any others take the next level, where
    the column has one for rare or missing values, and else level 0."""
    all_edges: NDArray[np.float64]
    starts: NDArray[np.int64]
    """Column j's edges run from starts[j] to starts[j + 1]."""
    fitted_on_codes: bool = False
    """Whether each value that `fit` saw was a byte equal to its own code."""

    @classmethod
    def fit(
        cls,
        X: Any,
        labels: NDArray | None = None,
        bins: int = Options.bins,
        binning: str | None = None,
        weights: NDArray | None = None,
        workers: Workers = ALONE,
    ) -> "Quantiser":
        """`mdl` needs the `labels`; without them, `balanced` is `frequency`. `weights` are whole numbers above 0."""
        return cls.fit_table(Table.of(X), labels, Options.of(bins=bins, binning=binning), weights, workers)

    @classmethod
    def fit_table(
        cls,
        table: Table,
        labels: NDArray | None,
        options: Options,
        weights: NDArray | None,
        workers: Workers,
        codes: NDArray[np.uint8] | None = None,
    ) -> "Quantiser":
        """`codes`, stored by columns, is filled with what `transform` would give for a dense table."""
        fitter = _Fitter(table, labels, options, weights, codes)
        parts = workers.map(fitter.fit, column_runs(table, workers), "Binning")
        for _, message in sorted(fitter.notices.items()):
            notice(message)
        edges, starts, levels, has_missing, are_codes = parts[0] if len(parts) == 1 else _joined(parts)
        quantiser = cls(levels, has_missing, fitter.categories, edges, starts, all(are_codes.tolist()))
        if codes is not None:
            for j in compress(range(table.width), fitter.categories):
                quantiser._code_part(table, codes, slice(j, j + 1))
        return quantiser

    @cached_property
    def edges(self) -> list[NDArray[np.float64]]:
        """For each column; none for text."""
        return [self.all_edges[first:last] for first, last in pairwise(self.starts.tolist())]

    @property
    def pools_text(self) -> NDArray[np.bool_]:
        """For each column, whether it has a level that its rarer categories share."""
        present = (self.levels - self.has_missing).tolist()
        return np.array([0 < len(kept or ()) < count for kept, count in zip(self.categories, present, strict=True)])

    @cached_property
    def numbered(self) -> "Quantiser":
        """For firmware, where a text column's sample is the number of its category."""
        present = (self.levels - self.has_missing).tolist()
        edges = [
            np.arange(count - 1) + 0.5 if categories else numeric
            for numeric, categories, count in zip(self.edges, self.categories, present, strict=True)
        ]
        starts = np.cumsum([0, *map(len, edges)])
        return Quantiser(self.levels, self.has_missing, [None] * len(edges), np.concatenate(edges), starts)

    @cached_property
    def _missing_codes(self) -> NDArray[np.uint8]:
        return (self.levels - _ONE) * self.has_missing

    def transform(self, X: Any, workers: Workers = ALONE) -> Any:
        """Rows by columns of uint8, stored by columns; for a sparse matrix, `SparseCodes`."""
        table = Table.of(X)
        if table.width != len(self.levels):
            raise DataError(f"X has {table.width:,} columns, but the bins were made for {len(self.levels):,}.")
        if table.sparse:
            stored, usual = code_stored(table.data, self.all_edges, self.starts, self._missing_codes)
            return SparseCodes.of(table.data, stored, usual)
        codes = np.empty((table.rows, table.width), np.uint8, order="F")

        if table.whole_rows and not any(self.categories):
            every_column, batches = slice(0, table.width), workers.parts(table.rows, table.width)
            workers.map(lambda rows: self._code_part(table, codes, every_column, rows), batches, "Coding")
        else:
            workers.map(lambda part: self._code_part(table, codes, part), column_runs(table, workers), "Coding")
        return codes

    def _code_part(self, table: Table, codes: NDArray[np.uint8], part: slice, rows: slice = slice(None)) -> None:
        block, text = table.read(part), any(self.categories[part])
        if isinstance(block, Text) and not text:
            if (spelled := block.numbers()) is None:
                raise DataError(f"Column {part.start} held numbers when its bins were made, but now holds text.")
            block = spelled[:, None]
        if isinstance(block, Text):
            codes[:, part.start] = self._code_text(block, part.start)
        elif not text:
            numbers = by_columns(block[rows]) if block.dtype == np.uint8 else block[rows]
            starts, missing = self.starts[part.start :], self._missing_codes[part]
            _kernels.code(numbers, self.all_edges, starts, missing, codes[rows, part])
        elif block.shape[1] == 1:
            codes[:, part.start] = self._code_text(as_text(block[:, 0]), part.start)
        else:
            for j in range(part.start, part.stop):
                self._code_part(table, codes, slice(j, j + 1))

    def _code_text(self, text: Text, j: int) -> NDArray[np.uint8]:
        known = self.categories[j] or []
        code_of = {name: code for code, name in enumerate(known)}
        other = len(known) if len(known) < self.levels[j] else 0
        by_place = [*(code_of.get(name, other) for name in text.names), self._missing_codes[j]]
        return np.array(by_place, np.uint8)[text.places]

    def device_edges(self, dtype: DTypeLike) -> NDArray:
        """The flat array that nmi_quantise_float or nmi_quantise_int16 takes.

        Edges are rounded down into the type, which leaves every sample of that type on the same side."""
        if np.dtype(dtype) not in (np.float32, np.int16):
            raise OptionError(f"Raw samples are float32 or int16, not {np.dtype(dtype)}.")
        if any(self.categories):
            raise DataError("A text column cannot be sent as raw samples: send codes, or drop it.")
        marked = self.starts[1:][self.has_missing]
        if np.dtype(dtype) == np.float32:
            with np.errstate(over="ignore"):
                near = self.all_edges.astype(np.float32)
                return np.insert(np.where(near > self.all_edges, np.nextafter(near, -np.inf), near), marked, np.nan)
        limits = np.iinfo(np.int16)
        if np.any((self.all_edges < limits.min) | (self.all_edges >= limits.max)):
            raise DataError("Some bins lie outside the range of int16 samples: use float32.")
        return np.insert(np.floor(self.all_edges).astype(np.int16), marked, limits.max)


class _Fitted(NamedTuple):
    """A run of columns. The edges are laid end to end."""

    edges: NDArray[np.float64]
    starts: NDArray[np.int64]
    levels: NDArray[np.uint8]
    has_missing: NDArray[np.bool_]
    are_codes: NDArray[np.bool_]


def _joined(parts: list[_Fitted]) -> _Fitted:
    joined = _Fitted(*map(np.concatenate, zip(*parts, strict=True)))
    edge_counts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    return joined._replace(starts=edge_counts.cumsum(dtype=np.int64))


class _Fitter:
    """Fits runs of columns, in any thread."""

    def __init__(self, table: Table, labels: Any, options: Options, weights: NDArray | None, codes: Any) -> None:
        self.table, self.bins, self.binning, self.weights = table, options.bins, options.binning, weights
        if self.binning == "mdl" and labels is None:
            raise OptionError("mdl binning needs the labels.")
        self.labels = _class_numbers(labels) if self.binning == "mdl" else None
        balanced = self.binning == "balanced" and labels is not None and not _plainly_fit(table, self.bins)
        self.balance = Balance.of(_class_numbers(labels), weights) if balanced else None
        self.categories: list[list[str] | None] = [None] * table.width
        self.codes = codes
        self.notices: dict[int, str] = {}

    def fit(self, part: slice) -> _Fitted:
        block = self.table.data[:, part] if self.table.sparse else self.table.values(part)
        if isinstance(block, Text):
            return self._fit_text(block, part.start)
        codes = None if self.codes is None else self.codes[:, part]
        if self.balance:
            found = self.balance.cut(block, self.bins, codes)
        elif self.table.sparse:
            found = cut_sparse(block, self.weights, self.bins, self.binning == "width")
        else:
            found = cut_block(block, self.weights, self.bins, self.binning == "width", codes)
        if block.dtype.kind in "iu" and block.dtype.itemsize == 8 and not self.table.sparse:
            self._refuse_merged_integers(block, found, part.start)
        if self.labels is not None:
            cut_by_class(block, found, self.labels, self.weights)
        levels = np.maximum(found.counts, _ONE) + found.has_missing
        return _Fitted(*found.packed_edges(), levels, found.has_missing, found.are_codes)

    @cached_property
    def _names(self) -> list[str]:
        return self.table.names()

    def _fit_text(self, text: Text, column: int) -> _Fitted:
        name = self._names[column]
        found = fit_categories(text, name, self.weights, self.bins, self.balance)
        self.categories[column] = found.kept
        if found.looks_like_id:
            self.notices[column] = (
                f"{name!r} has {len(text.names):,} categories, and most rows share one level. If it is an ID, drop it."
            )
        levels = np.array([found.levels + found.has_missing], np.uint8)
        return _Fitted(np.empty(0), np.zeros(2, np.int64), levels, np.array([found.has_missing]), np.zeros(1, bool))

    def _refuse_merged_integers(self, block: NDArray, found: Bins, first: int) -> None:
        """Edges are float64. That matters only if a column is left with few values, and they were more."""
        for at, value in enumerate(block[0].tolist()):
            if abs(value) >= 2**53 and found.distinct[at] < min(FEW_VALUES, len(np.unique(block[:, at]))):
                raise DataError(
                    f"{self._names[first + at]!r} holds integers, such as {value}, that differ by less than float64 "
                    "can show: subtract their offset first."
                )


def _plainly_fit(table: Table, bins: int) -> bool:
    """Whether a glance shows that every value gets a bin of its own, so that the classes need not be weighed."""
    return table.holds_bytes and table.size <= SMALL_MATRIX and int(table.data.max(initial=0)) < bins


def _class_numbers(labels: Any) -> NDArray[np.uint8]:
    labels = np.asarray(labels)
    if labels.dtype == np.uint8:
        return labels
    distinct, numbers = np.unique(labels, return_inverse=True)
    if len(distinct) > MAX_LEVELS:
        raise DataError(f"The labels have {len(distinct):,} classes, and the limit is {MAX_LEVELS}.")
    return numbers.astype(np.uint8)
