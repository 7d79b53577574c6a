import numpy as np
from numpy.typing import NDArray

MAX_LENGTH: int
FRACTION_BITS: int

def features(
    samples: NDArray[np.int16], lengths: NDArray[np.uint16], with_spectrum: bool, out: NDArray[np.int32], /
) -> None: ...
def correlations(
    first: NDArray[np.int16], second: NDArray[np.int16], lengths: NDArray[np.uint16], out: NDArray[np.int32], /
) -> None: ...
def columns() -> dict[str, int]: ...
def framing(length: int, /) -> tuple[int, int, int]: ...
def inputs(
    values: NDArray[np.int32], centres: NDArray[np.int32], shifts: NDArray[np.uint8], out: NDArray[np.int16], /
) -> None: ...
def linear(
    inputs: NDArray[np.int16],
    count: int,
    weights: NDArray[np.int16],
    biases: NDArray[np.int32],
    out: NDArray[np.uint8],
    /,
) -> None: ...
def tree(inputs: NDArray[np.int16], count: int, tests: NDArray[np.int16], out: NDArray[np.uint8], /) -> None: ...
def grow_tree(
    values: NDArray[np.int16], order: NDArray[np.intp], labels: NDArray[np.uint8], nodes: NDArray[np.void], /
) -> int: ...
