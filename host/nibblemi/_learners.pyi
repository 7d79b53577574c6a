import numpy as np
from numpy.typing import NDArray

UNKNOWN: int
LEAF: int
SHARE_BITS: int

def nearest_rows(
    train: NDArray[np.float32],
    test: NDArray[np.float32],
    subsets: NDArray[np.int32],
    nearest: NDArray[np.int32],
    columns: int,
    size: int,
    k: int,
    /,
) -> None: ...
def vote(
    nearest: NDArray[np.int32],
    labels: NDArray[np.int32],
    divisors: NDArray[np.int64],
    predictions: NDArray[np.int32],
    /,
) -> None: ...
def grow_tree(
    codes: NDArray[np.uint8],
    levels: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    ordered: NDArray[np.bool_] | bytes,
    classes: int,
    min_rows: float,
    min_errors: float,
    confidence: float,
    deviate: float,
    /,
) -> tuple[bytes, bytes]: ...
def tree_votes(
    codes: NDArray[np.uint8],
    levels: NDArray[np.uint8],
    feature: NDArray[np.int32],
    first: NDArray[np.int32],
    ranges: NDArray[np.uint8] | bytes,
    share: NDArray[np.uint16],
    votes: NDArray[np.uint16],
    totals: NDArray[np.uint32],
    /,
) -> None: ...
