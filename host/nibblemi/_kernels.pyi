"""Binning and counting in C, and the 64-bit reference's inner loops. Long calls release the GIL.

Arrays are contiguous unless a function takes a matrix. A matrix of codes has contiguous columns."""

from numpy.typing import NDArray

PANEL_SLOTS: int
"""The levels above 0 that one panel holds."""

def instruction_sets(use: str = ..., /) -> tuple[str, ...]:
    """Those that this CPU runs, the default first. Naming one makes later calls use it."""

def transpose(by_rows: NDArray, by_columns: NDArray, /) -> None: ...

# bins, equal_width, int64 weights or None, and then the fields of binning.Bins, which are filled.
_Cutting = tuple[int, bool, NDArray | None, *tuple[NDArray, ...]]
# Compressed columns: int64 starts, uint32 rows and float64 values.
_Sparse = tuple[NDArray, NDArray, NDArray]

def cut(matrix: NDArray, cutting: _Cutting, by_value: _Cutting = ..., /) -> None: ...
def cut_by_class(matrix: NDArray, cutting: _Cutting, labels: NDArray, classes: int, /) -> None: ...
def cut_sparse(matrix: _Sparse, total_weight: int, cutting: _Cutting, /) -> None: ...
def pack_edges(edges: NDArray, counts: NDArray, packed: NDArray, starts: NDArray, /) -> int:
    """Lays the edges that are in use end to end, and returns how many they are."""

def code(matrix: NDArray, edges: NDArray, starts: NDArray, missing: NDArray, codes: NDArray, /) -> None:
    """Column j has the edges from starts[j] to starts[j + 1], and the code missing[j] for NaN."""

def code_sparse(
    matrix: _Sparse, edges: NDArray, starts: NDArray, missing: NDArray, listed: NDArray, usual: NDArray, /
) -> None:
    """Fills the code of each stored value, and each column's code for 0."""

def class_tables(
    codes: NDArray,
    starts: NDArray,
    rows: NDArray | None,
    labels: NDArray,
    weights: NDArray | None,
    classes: int,
    tables: NDArray,
    /,
) -> None:
    """For columns of codes laid end to end, adds each row to tables[column, code * classes + label]."""

def store(
    levels: bytes, labels: NDArray, weights: NDArray | None, by_class: bool, /, *sparse: NDArray
) -> tuple[object, int]:
    """See store.h; also the most levels of any column. The class column must be filled first."""

def fill(store: object, first: int, codes: NDArray, /) -> None: ...
def hold(store: object, feature: int, held: bool, /) -> None: ...
def table_source(store: object, most_cells: int, /) -> object:
    """See table_source.h."""

def logarithms(store: object, /) -> tuple[object, float]:
    """The table of n log n, and the bits in one unit of an entropy."""

def batcher(store: object, logarithms: object, features: NDArray, /) -> object:
    """See batches.h. For one thread at a time."""

def entropies(batcher: object, partner: int, first: int, out: NDArray, /) -> None:
    """Sets out[X] to H(X, partner) and H(X, partner, class), for the batcher's features from `first` on."""

def own_entropies(store: object, logarithms: object, first: int, last: int, own: NDArray, /) -> None:
    """Fills the rows of Counts.own from first to last."""

def criteria() -> list[tuple[str, int, int, int]]:
    """The name, number, `paired` and `by_class` of each row in criteria.c."""

def chance_limit(df: int, /) -> int:
    """See tiers.h."""

def tiers(store: object, logarithms: object, own: NDArray, /) -> bytes:
    """The tier of each feature."""

def search(
    store: object, logarithms: object, own: NDArray, criterion: int, beta: float, k: int, features: NDArray, /
) -> object:
    """See search.h. The features are intp."""

# A feature, with its score, relevance and redundancy.
_Pick = tuple[int, float, float, float]

def step(search: object, picks: NDArray, made: int, tables: int, /) -> _Pick | tuple[()] | None:
    """The best feature; () if none is left; None if it needs another call."""

def look_ahead(searches: list[object], picked: int, /) -> None:
    """Between steps: gives each search the likeliest next picks of them all."""

def run(search: object, picks: NDArray, made: int, tables: int, threshold: float, /) -> list[_Pick]:
    """Makes picks, adds them to `picks` and holds them. It stops after about so many tables, or a score below the
    threshold."""
