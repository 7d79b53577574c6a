"""Random samples of rows, in which no class is lost."""

import numpy as np
from numpy.typing import NDArray

from .folds import Rows


class RowSampler:
    """Draws about `limit` of `rows`, or all of them if there are no more. `labels` are class numbers, by row number.

    Classes keep their proportions, but each keeps at least `least` rows. If `balanced`, the commonest classes give up
    rows first, which suits a score in which every class has the same weight.

    >>> labels = np.array([0] * 90 + [1] * 10)
    >>> RowSampler(np.arange(100), labels, 20).quotas, RowSampler(np.arange(100), labels, 20, balanced=True).quotas
    ([18, 2], [10, 10])
    """

    def __init__(
        self, rows: Rows, labels: NDArray[np.integer], limit: int, *, balanced: bool = False, least: int = 1
    ) -> None:
        own_labels = labels[rows]
        self.rows = rows
        self.classes = [rows[own_labels == label] for label in np.flatnonzero(np.bincount(own_labels))]
        sizes = np.array([len(members) for members in self.classes])
        wanted = _equal_quota(sizes, limit) if balanced else np.ceil(sizes * limit / len(rows))
        self.quotas: list[int] = np.minimum(sizes, np.maximum(wanted, least)).astype(int).tolist()

    def draw(self, rng: np.random.Generator) -> Rows:
        """In random order, so that no class wins the ties between equally near rows."""
        if sum(self.quotas) == len(self.rows):
            return rng.permutation(self.rows)
        drawn = [rng.choice(rows, quota, replace=False) for rows, quota in zip(self.classes, self.quotas, strict=True)]
        return rng.permutation(np.concatenate(drawn))


def _equal_quota(sizes: NDArray[np.intp], limit: int) -> int:
    """The most rows that a class may keep, if smaller classes keep all of theirs."""
    ascending = np.sort(sizes)
    in_smaller_classes = np.cumsum(ascending) - ascending
    classes_left = np.arange(len(sizes), 0, -1)
    return int(((limit - in_smaller_classes) // classes_left).max())
