"""Accuracy, plain or balanced, from counts by class."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The largest class over the smallest, above which plain accuracy hides what happens to the small ones.
UNEQUAL = 1.5


def unequal(class_rows: ArrayLike) -> bool:
    """Whether a score should be balanced accuracy."""
    sizes = np.asarray(class_rows)
    return bool(sizes.max() >= UNEQUAL * sizes[sizes > 0].min())


def accuracy(correct: NDArray, tested: NDArray, balanced: bool = False) -> NDArray[np.float64]:
    """From the rows that were right and the rows tested, with a last axis for the class. Balanced is the mean recall.

    >>> float(accuracy(np.array([90, 0]), np.array([90, 10]), balanced=True))
    0.5
    """
    if not balanced:
        return correct.sum(axis=-1) / tested.sum(axis=-1)
    return (correct / np.maximum(tested, 1)).sum(axis=-1) / np.count_nonzero(tested, axis=-1)
