"""The shared quantiser as C4.5 needs it: what is missing is unknown, and not a level of its own."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .._learners import UNKNOWN
from ..errors import DataError
from ..quantiser import Quantiser
from ..quantiser.columns import Table, by_columns

Codes = NDArray[np.uint8]
MAX_SPARSE_CELLS = 200_000_000


def by_rows(codes: Codes) -> Codes:
    """The same matrix with contiguous rows."""
    return np.ascontiguousarray(by_columns(codes.T).T)


@dataclass(frozen=True, eq=False)
class Bins:
    quantiser: Quantiser

    @classmethod
    def fit(cls, table: Table, labels: Codes, bins: int, binning: str) -> "Bins":
        if table.sparse and table.rows * table.width > MAX_SPARSE_CELLS:
            raise DataError(
                f"A tree takes a byte for each cell of a sparse matrix, up to {MAX_SPARSE_CELLS:,}, and this one is "
                f"{table.rows:,} by {table.width:,}. Thin its columns with rank() first."
            )
        return cls(Quantiser.fit(table, labels, bins, binning))

    @property
    def levels(self) -> Codes:
        return (self.quantiser.levels - self.quantiser.has_missing).astype(np.uint8)

    def codes(self, table: Table) -> Codes:
        """Row-major. A gap or a category never seen is UNKNOWN, even in a column that was complete when fitted."""
        levels = self.levels
        with_gaps = replace(self.quantiser, levels=levels + 1, has_missing=np.ones(len(levels), bool))
        codes = with_gaps.transform(table)[:]
        np.copyto(codes, UNKNOWN, where=codes == levels)
        return by_rows(codes)

    def device_edges(self, feature: int, wanted: NDArray[np.intp], dtype: str) -> NDArray:
        """Some edges of one feature, since those that a tree never tests need not fit the type."""
        edges = self.quantiser.numbered.edges[feature][wanted]
        alone = Quantiser(
            np.array([len(edges) + 1], np.uint8), np.array([False]), [None], edges, np.array([0, len(edges)])
        )
        return alone.device_edges(dtype)
