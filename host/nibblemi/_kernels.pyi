"""Binning and counting in C, and the 64-bit reference's inner loops. Long calls release the GIL.

Arrays are contiguous unless a function takes a matrix. A matrix of codes has contiguous columns."""

from numpy.typing import NDArray

def instruction_sets(use: str = ..., /) -> tuple[str, ...]:
    """Those that this CPU runs, the default first. Naming one makes later calls use it."""

def transpose(by_rows: NDArray, by_columns: NDArray, /) -> None: ...
def cut_sorted(
    values: NDArray,
    starts: NDArray,
    running_weights: NDArray | None,
    bins: int,
    equal_width: bool,
    edges: NDArray,
    counts: NDArray,
    has_missing: NDArray,
    /,
) -> None:
    """For sorted float columns laid end to end, fills a row of bins - 1 edges each, and the number of bins."""

def cut_bytes(
    matrix: NDArray, bins: int, equal_width: bool, edges: NDArray, counts: NDArray, are_codes: NDArray, /
) -> None: ...
def code(matrix: NDArray, edges: NDArray, starts: NDArray, missing: NDArray, codes: NDArray, /) -> None: ...
def store(levels: NDArray, labels: NDArray, weights: NDArray | None, by_class: bool, /, *sparse: NDArray) -> object:
    """See store.h. The class column must be filled first."""

def fill(store: object, first: int, codes: NDArray, /) -> None: ...
def hold(store: object, feature: int, held: bool, /) -> None: ...
def table_source(store: object, most_cells: int, /) -> object:
    """See table_source.h."""

def logarithms(store: object, /) -> tuple[object, float]:
    """The table of n log n, and the bits in one unit of an entropy."""

def entropies(
    store: object,
    logarithms: object,
    first: int,
    last: int,
    partner: int,
    plain: NDArray,
    with_class: NDArray | None,
    /,
) -> None:
    """Fills H(X, partner) and H(X, partner, class) for columns first to last."""

def own_entropies(
    store: object, logarithms: object, first: int, last: int, plain: NDArray, with_class: NDArray, seen: NDArray, /
) -> None:
    """Fills H(X), H(X, class) and the number of levels that have rows, for columns first to last."""

def criteria() -> list[tuple[str, int, int, int]]:
    """The name, number, `paired` and `by_class` of each row in criteria.c."""

def search(
    store: object,
    logarithms: object,
    criterion: int,
    beta: float,
    own: NDArray,
    with_class: NDArray,
    features: NDArray,
    /,
) -> object: ...
def step(
    search: object, picks: NDArray, made: int, tables: int, /
) -> tuple[int, float, float, float] | tuple[()] | None:
    """The best feature, with score, relevance and redundancy; () if none is left; None if it needs another call."""
