"""What balanced binning takes from the labels."""

import numpy as np
from numpy.typing import NDArray


def class_sizes(labels: NDArray[np.uint8], classes: int, weights: NDArray | None = None) -> list[int]:
    # On many rows, bincount takes longer to widen the labels than it takes to compare them all a few times.
    if weights is None and classes <= 16 and len(labels) > 2000:
        return [int(np.count_nonzero(labels == label)) for label in range(classes)]
    return np.bincount(labels, weights, classes).astype(np.int64).tolist()
