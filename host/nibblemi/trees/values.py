"""Probabilistic value selection on codes (Njoo, Zheng, Hsu and Peng, 2020)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._learners import UNKNOWN
from ..quantiser.columns import by_columns
from ..support.workers import ALONE
from .bins import Codes, by_rows

CODES = 256
BLOCK = 2**15


def _entropy(counts: NDArray) -> NDArray[np.float64]:
    """Along the last axis, in base "number of classes": from 0 to 1."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=-1) / np.log(max(counts.shape[-1], 2))


def _blocks(codes: Codes, cells_each: int) -> list[slice]:
    """Runs of features, each with so many `cells_each` besides its rows, that stay in the cache."""
    return ALONE.parts(codes.shape[1], len(codes) + cells_each, BLOCK)


def _cells(codes: Codes, block: slice, width: int) -> NDArray[np.intp]:
    """Features by rows: each code's place in a table of features by `width`. Unknown codes take the last column."""
    own = np.minimum(codes[:, block].T, width - 1, order="C")
    return own + width * np.arange(len(own))[:, None]


def weakness(codes: Codes, levels: Codes, labels: Codes, metric: str) -> NDArray[np.float64]:
    """Features by levels: the entropy of the class given each value, or 1 less its normalised gain. NaN if unseen."""
    present, numbered = np.unique(labels, return_inverse=True)
    classes, width = len(present), int(levels.max()) + 1
    entropy = np.empty((len(levels), width - 1))
    for block in _blocks(codes, width * classes):
        cells = _cells(codes, block, width) * classes + numbered
        counts = np.bincount(cells.ravel(), minlength=len(cells) * width * classes).reshape(-1, width, classes)[:, :-1]
        entropy[block] = np.where(counts.any(axis=2), _entropy(counts), np.nan)
    if metric == "entropy":
        return entropy
    gain = np.maximum(_entropy(np.bincount(numbered)) - entropy, 0)
    return 1 - gain / np.nanmax(gain, initial=1e-12)


@dataclass(frozen=True, eq=False)
class Selection:
    """One draw of the random numbers, which serves every eps: a smaller eps then removes all that a larger one does."""

    codes: Codes
    weakness: NDArray[np.float64]
    grid: Sequence[float]
    """The values of eps that may be asked for, in descending order."""
    survived: NDArray[np.uint8]
    """Per cell, at how many of them it stays; 0 if it was missing already."""
    tolerance: NDArray[np.float64]
    """Per row, the share of missing cells at which it goes."""

    @classmethod
    def draw(
        cls, codes: Codes, levels: Codes, labels: Codes, each_cell: bool, metric: str, seed: int, grid: Sequence[float]
    ) -> "Selection":
        rng = np.random.default_rng(seed)
        columns = by_columns(codes)
        weak = weakness(columns, levels, labels, metric)
        # A cell goes when a uniform number is below weakness / eps, that is, when eps is below weakness / number.
        survived = np.empty(codes.shape, np.uint8, order="F")
        thresholds = np.minimum(grid, np.finfo(np.float32).max).astype(np.float32)[:, None, None]
        with_unknown = np.pad(weak, [(0, 0), (0, 1)], constant_values=np.nan)
        width = with_unknown.shape[1]
        for block in _blocks(codes, CODES):
            cells = _cells(columns, block, width)
            if each_cell:
                critical_eps = with_unknown[block].take(cells) / (1 - rng.random(cells.shape))
            else:
                critical_eps = (with_unknown[block] / (1 - rng.random((len(cells), CODES))[:, :width])).take(cells)
            survived[:, block] = (critical_eps.astype(np.float32) <= thresholds).sum(axis=0, dtype=np.uint8).T
        tolerance = 1 - rng.random(len(codes)) if each_cell else np.ones(len(codes))
        return cls(codes, weak, grid, by_rows(survived), tolerance)

    def at(self, eps: float) -> tuple[NDArray[np.intp], Codes]:
        """The rows that stay, and their codes with removed values UNKNOWN. An infinite eps removes nothing."""
        if eps == np.inf:
            return np.arange(len(self.codes)), self.codes
        stays = (self.survived > self.grid.index(eps)).view(np.uint8)
        rows = np.flatnonzero(1 - stays.sum(axis=1, dtype=np.uint32) / stays.shape[1] < self.tolerance)
        return rows, np.maximum(self.codes[rows], (1 - stays[rows]) * np.uint8(UNKNOWN))
