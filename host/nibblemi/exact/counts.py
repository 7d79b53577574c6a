"""Codes in the counting kernels' store, and the entropies of their exact tables."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from ..quantiser.binning import BYTES_AT_ONCE, by_rows
from ..quantiser.columns import by_columns
from ..quantiser.sparse import SparseCodes
from ..support import progress
from ..support.workers import ALONE, PART, Workers


class Counts:
    """The columns are the features, then the class, then a spare one of `spare_levels` levels.

    Entropies are integers, so that they add up exactly; `bits` converts a sum of them."""

    def __init__(
        self,
        codes: Any,
        levels: NDArray[np.uint8],
        labels: NDArray[np.uint8],
        classes: int,
        *,
        weights: NDArray[np.uint32] | None = None,
        by_class: bool = False,
        spare_levels: int = 1,
        workers: Workers = ALONE,
    ) -> None:
        self.rows, self.features = codes.shape
        self.class_column, self.spare_column = self.features, self.features + 1
        self.by_class, self.workers = by_class, workers
        every_level = np.asarray(levels, np.uint8).tobytes() + bytes((classes, spare_levels))
        labels = np.ascontiguousarray(labels, np.uint8)
        listed = _listed(codes) if isinstance(codes, SparseCodes) else ()
        self.store, most_levels = _kernels.store(every_level, labels, weights, by_class, *listed)
        self.table_cost = codes.size // self.features + most_levels**2 * (classes if by_class else 1)
        """About the most work that one table takes, in rows."""
        _kernels.fill(self.store, self.class_column, labels)
        if not listed:
            self._fill(codes)

    def _fill(self, codes: NDArray[np.uint8]) -> None:
        columns, unit = (codes, BYTES_AT_ONCE) if by_rows(codes) else (by_columns(codes, self.workers), 1)
        parts = self.workers.parts(self.features, self.rows, 8 * PART, unit)
        self.workers.map(lambda part: _kernels.fill(self.store, part.start, columns[:, part]), parts)

    def set_spare(self, codes: NDArray[np.uint8]) -> None:
        _kernels.fill(self.store, self.spare_column, np.ascontiguousarray(codes, np.uint8))

    def hold(self, feature: int, held: bool = True) -> None:
        """A feature must be held while it is a partner."""
        _kernels.hold(self.store, feature, held)

    @cached_property
    def logarithms(self) -> tuple[object, float]:
        return _kernels.logarithms(self.store)

    def bits(self, information: Any) -> NDArray[np.float64]:
        return np.maximum(information, 0) * self.logarithms[1]

    @cached_property
    def own(self) -> NDArray[np.int64]:
        """A row for each feature X and then the class: H(X), H(X, class), and how many levels of X have rows."""
        columns = self.features + 1
        own = np.empty((columns, 3), np.int64)
        logarithms = self.logarithms[0]
        self.workers.map(
            lambda part: _kernels.own_entropies(self.store, logarithms, part.start, part.stop, own),
            self.workers.parts(columns, self.table_cost, 16 * PART),
        )
        return own

    def relevance(self) -> NDArray[np.float64]:
        plain, with_class, _ = self.own.T
        return self.bits(plain + plain[-1] - with_class)[:-1]

    def information(self, partner: int, first: int = 0) -> NDArray[np.float64]:
        """I(X; partner) for each feature from `first` on; given the class, if the store is `by_class`."""
        plain, with_class, _ = self.own.T
        joint = np.zeros((self.features + 1, 2), np.int64)
        with self.workers.round() as crew:
            crew.map(lambda batcher: _kernels.entropies(batcher, partner, first, joint), self._batchers)
        if self.by_class:
            return self.bits(with_class + joint[-1, 0] - joint[:, 1] - plain[-1])[first:-1]
        # Without a table by class, the spare column is a shuffle of the class, and has its entropy.
        return self.bits(plain + plain[min(partner, self.class_column)] - joint[:, 0])[first:-1]

    def matrix(self) -> NDArray[np.float64]:
        """`information` for every pair of features."""
        matrix = np.empty((self.features, self.features))
        with progress.task("Counting pairs", self.features) as advance:
            for j in range(self.features):
                self.hold(j)
                matrix[j, j:] = matrix[j:, j] = self.information(j, j)
                self.hold(j, False)
                advance(1)
        return matrix

    @cached_property
    def _batchers(self) -> list[object]:
        """The features and the class are dealt out among them."""
        columns = np.arange(self.features + 1, dtype=np.uint32)
        count = len(self.workers.parts(len(columns), self.table_cost, 16 * PART))
        return [_kernels.batcher(self.store, self.logarithms[0], columns[at::count].copy()) for at in range(count)]


def _listed(codes: SparseCodes) -> tuple[NDArray, ...]:
    listed = codes.listed
    return listed.indptr.astype(np.int64), listed.indices.astype(np.uint32), listed.data, codes.usual
