"""Balanced binning: quantiles with every class weighing the same, and other levels where they tell clearly more."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .binning import FEW_VALUES, Bins, class_tables, cut_block, cut_sparse, cut_with_values
from .evidence import CERTAIN, LIKELY, Evidence, best_cuts, chi_squared

# A class of fewer rows weighs less than the others, in proportion.
ROWS_FOR_FULL_WEIGHT = 10
# The largest class over the smallest: up to the first they count as equal, and from the second one is rare.
EQUAL_CLASSES = 1.2
RARE_CLASS = 8
# What all the rows of a class weigh together. 255 classes fit an int64, with room to multiply by the bins.
CLASS_WEIGHT = 2**44
# Other edges must add this share to the relevance, and more levels must add this share of the class's entropy.
GAIN_FROM_EDGES = 0.1
GAIN_FROM_LEVELS = 0.01
# Bounds the memory of one step.
MOST_CELLS = 2**19
FEW_ROWS = 2000
# So few values are read twice in less time than it takes to prepare for reading them once.
SMALL_BLOCK = 2**12


def class_sizes(labels: NDArray[np.uint8], classes: int = 0, weights: NDArray | None = None) -> list[int]:
    """The rows of each label, up to the largest, or of so many `classes`."""
    if weights is not None:
        return np.bincount(labels, weights, classes).astype(np.int64).tolist()
    if len(labels) <= FEW_ROWS:
        return np.bincount(labels, None, classes).tolist()
    # bincount widens every label first. That takes longer than a few comparisons, and eight times the memory.
    classes = classes or int(labels.max()) + 1
    if classes <= 16:
        return [int(np.count_nonzero(labels == label)) for label in range(classes)]
    batches = np.array_split(labels, 1 + len(labels) // MOST_CELLS)
    return np.sum([np.bincount(batch, None, classes) for batch in batches], axis=0).tolist()


def has_rare_class(sizes: list[int]) -> bool:
    return max(sizes) >= RARE_CLASS * min(filter(None, sizes))


@dataclass(frozen=True, eq=False)
class Balance:
    """The labels that balanced bins are fitted to."""

    labels: NDArray[np.uint8]
    weights: NDArray | None
    """How many times each row counts."""
    sizes: list[int]
    """The rows of each class."""
    has_rare_class: bool
    row_weights: NDArray | None
    """What each row weighs in a quantile."""

    @classmethod
    def of(cls, labels: NDArray[np.uint8], weights: NDArray | None) -> "Balance | None":
        """None if there is only one class."""
        sizes = class_sizes(labels, weights=weights)
        seen = [size for size in sizes if size]
        if len(seen) < 2:
            return None
        row_weights = weights
        if max(seen) > EQUAL_CLASSES * max(min(seen), ROWS_FOR_FULL_WEIGHT):
            row_weights = np.array([CLASS_WEIGHT // max(size, ROWS_FOR_FULL_WEIGHT) for size in sizes]).take(labels)
            if weights is not None:
                row_weights *= weights
        return cls(labels, weights, sizes, has_rare_class(seen), row_weights)

    def cut(self, block: Any, bins: int, codes: NDArray[np.uint8] | None = None) -> Bins:
        """`block` is an array of numbers or a CSC matrix. A column may get more than `bins` bins. `codes` is as in
        `cut_block`."""
        if bins >= FEW_VALUES:
            return self._quantiles(block, bins, codes)
        if codes is not None and not self.has_rare_class and block.size > SMALL_BLOCK and _repeats_values(block):
            found, by_value = cut_with_values(block, self.row_weights, bins, codes)
        else:
            found, by_value = self._quantiles(block, bins, codes), None
        # FEW_VALUES + 1 stands for a continuous column, whose edges may move only for a rare class.
        most_values = FEW_VALUES + self.has_rare_class
        candidates = [column for column, values in enumerate(found.distinct.tolist()) if bins < values <= most_values]
        if not candidates:
            return found
        columns = np.array(candidates)
        if not (self.has_rare_class or isinstance(block, np.ndarray)):
            columns = columns[self._may_gain_from_levels(np.diff(block.indptr)[columns])]
        step = max(1, MOST_CELLS // (FEW_VALUES * len(self.sizes)))
        better: dict[int, NDArray[np.float64]] = {}
        for first in range(0, len(columns), step):
            better |= self._better_edges(block, found, by_value, columns[first : first + step])
        return _with_edges(block, found, better) if better else found

    def needs_every_level(self, codes: NDArray, pooled: NDArray) -> bool:
        """Whether a column's codes tell more than they do when code i becomes `pooled[i]`."""
        classes = len(self.sizes)
        cells = np.bincount(codes.astype(np.intp) * classes + self.labels, self.weights, len(pooled) * classes)
        table = cells.reshape(1, -1, classes)
        pooled_table = np.zeros_like(table)
        np.add.at(pooled_table[0], pooled, table[0])
        return bool(Evidence.of(table).exceeds(Evidence.of(pooled_table), LIKELY)[0])

    def _quantiles(self, block: Any, bins: int, codes: NDArray[np.uint8] | None = None) -> Bins:
        if isinstance(block, np.ndarray):
            return cut_block(block, self.row_weights, bins, False, codes)
        return cut_sparse(block, self.row_weights, bins, False)

    def _tables(self, block: Any, found: Bins) -> NDArray[np.int64]:
        return class_tables(block, found, self.labels, len(self.sizes), self.weights)

    def _may_gain_from_levels(self, stored: NDArray) -> NDArray[np.bool_]:
        """For sparse columns with so many stored values. A stored row adds at most 2 ln(rows / the smallest class) to
        G in its own level, and at most 2 by its absence from the level of 0."""
        heaviest = 1 if self.weights is None else int(self.weights.max())
        most_each = 2 * heaviest * (1 + np.log(sum(self.sizes) / min(filter(None, self.sizes))))
        return stored * most_each > GAIN_FROM_LEVELS * self._most_g

    def _fine_bins(self, block: Any) -> Bins:
        # Codes that are made while cutting save reading wide numbers again for the tables.
        is_wide = isinstance(block, np.ndarray) and block.dtype != np.uint8
        return self._quantiles(block, FEW_VALUES, np.empty(block.shape, np.uint8, order="F") if is_wide else None)

    def _better_edges(
        self, block: Any, found: Bins, by_value: Bins | None, columns: NDArray[np.intp]
    ) -> dict[int, NDArray[np.float64]]:
        """For those of the columns that gain from a choice among 32 bins, or from a level for each value."""
        bins, is_discrete = found.edges.shape[1] + 1, found.distinct <= FEW_VALUES
        coarse = Evidence.of(self._tables(*_part(block, found, columns)))
        may_move = np.zeros(len(columns), bool)
        if self.has_rare_class:
            # A search among edges would flatter noise, so it is only for columns that are already known to matter.
            may_move = coarse.g > chi_squared(coarse.df, LIKELY)
            wanted = may_move | is_discrete[columns]
            if not wanted.any():
                return {}
            columns, coarse, may_move = columns[wanted], coarse.take(wanted), may_move[wanted]
        if by_value is None:
            block = _take(block, columns)
            fine_bins = self._fine_bins(block)
        else:
            block, fine_bins = _part(block, by_value, columns)
        tables = self._tables(block, fine_bins)
        fine = Evidence.of(tables)

        better = {}
        if may_move.any():
            to_beat = coarse.g + np.maximum(GAIN_FROM_EDGES * coarse.g, chi_squared(coarse.df, CERTAIN))
            hopeful = np.flatnonzero(may_move & (fine.g > to_beat))
            # The last row, which is for missing values, stays as it is.
            for at, cuts, loss in zip(hopeful.tolist(), *best_cuts(tables[hopeful, :-1], bins), strict=True):
                if fine.g[at] - loss > to_beat[at]:
                    better[int(columns[at])] = fine_bins.edges[at, np.unique(cuts[cuts < fine_bins.counts[at]]) - 1]
                    coarse.g[at] = fine.g[at] - loss
        for at in (is_discrete[columns] & self._worth_more_levels(fine, coarse)).nonzero()[0].tolist():
            better[int(columns[at])] = fine_bins.edges[at, : fine_bins.counts[at] - 1]
        return better

    def _worth_more_levels(self, fine: Evidence, coarse: Evidence) -> NDArray[np.bool_]:
        """Tables grow with the square of the levels, so the relevance must grow with their square root at least."""
        unbiased = fine.g - (fine.df - coarse.df)
        in_proportion = unbiased > coarse.g * np.sqrt(fine.levels / coarse.levels)
        if not in_proportion.any():
            return in_proportion
        return in_proportion & fine.exceeds(coarse, CERTAIN) & (unbiased > GAIN_FROM_LEVELS * self._most_g)

    @cached_property
    def _most_g(self) -> float:
        """That of a column that gives the class exactly."""
        return float(Evidence.of(np.diag(self.sizes)[None]).g[0])


def _repeats_values(block: NDArray) -> bool:
    """A guess at whether any column is discrete, so that continuous data takes no memory for a second set of codes."""
    return bool((block[1 : 8 * FEW_VALUES] == block[0]).any())


def _take(block: Any, columns: NDArray[np.intp]) -> Any:
    return block if len(columns) == block.shape[1] else block[:, columns]


def _part(block: Any, found: Bins, columns: NDArray[np.intp]) -> tuple[Any, Bins]:
    """Some columns, for their tables. Codes stand in for the values where there are any, which saves a copy."""
    if len(columns) == block.shape[1]:
        return block, found
    part = found.take(columns)
    return part.codes.T if part.codes.size else block[:, columns], part


def _with_edges(block: Any, found: Bins, better: dict[int, NDArray[np.float64]]) -> Bins:
    edges = np.empty((len(found.edges), FEW_VALUES - 1))
    edges[:, : found.edges.shape[1]] = found.edges
    found = found._replace(edges=edges)
    for column, chosen in better.items():
        edges[column, : len(chosen)] = chosen
        found.counts[column] = len(chosen) + 1
        found.recode(block, slice(column, column + 1))
    return found
