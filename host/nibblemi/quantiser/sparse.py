"""The codes of a sparse matrix, which is never made dense as a whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class SparseCodes:
    """Indexing by rows, `codes[10:20]`, gives those rows as a dense array."""

    listed: Any
    """A CSC array of uint8: the codes of the stored values."""
    usual: NDArray[np.uint8]
    """Each column's code for 0, which all other rows have."""

    @classmethod
    def of(cls, matrix: Any, stored: NDArray[np.uint8], usual: NDArray[np.uint8]) -> "SparseCodes":
        """From a CSC matrix and the codes of its stored values."""
        return cls(type(matrix)((stored, matrix.indices, matrix.indptr), matrix.shape), usual)

    @property
    def shape(self) -> tuple[int, int]:
        return self.listed.shape

    @property
    def size(self) -> int:
        return self.listed.nnz

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def _by_rows(self) -> Any:
        return self.listed.tocsr()

    def __getitem__(self, rows: Any) -> NDArray[np.uint8]:
        return _dense(self._by_rows[rows], self.usual)

    def columns(self, which: Any) -> NDArray[np.uint8]:
        return _dense(self.listed[:, which], self.usual[which])


def _dense(listed: Any, usual: NDArray[np.uint8]) -> NDArray[np.uint8]:
    entries = listed.tocoo()
    codes = np.tile(usual, (listed.shape[0], 1))
    codes[entries.row, entries.col] = entries.data
    return codes
