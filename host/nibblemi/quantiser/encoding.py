"""From the caller's X and y to the codes that every kind of ranking counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, OptionError, notice
from ..options import DEFAULT_K, Options
from ..support.workers import Workers
from .columns import Table, by_columns, find_columns
from .quantiser import Quantiser
from .target import check_weights, class_sizes, encode_target, one_per_row
from .values import is_a

AUTO_K_LIMIT = 100
MAX_REPEATED_VALUES = 2**28


@dataclass(frozen=True, eq=False)
class Coded:
    """The used features are those that `only` and `drop` leave, in the order of X."""

    codes: NDArray[np.uint8]
    """Rows by used features, in either memory order. For a sparse matrix it is a `SparseCodes`."""
    levels: NDArray[np.uint8]
    labels: NDArray[np.uint8]
    classes: list[str]
    names: list[str]
    columns: list[int]
    """Where each used feature is in X."""
    features: int
    """Columns in X."""
    keep: list[int]
    """Positions among the used features."""
    k: int
    quantiser: Quantiser
    """Of the used features."""
    weights: NDArray[np.uint32] | None = None
    """How many times each row counts. Only the 64-bit selection takes them: for all else, rows are repeated."""

    @property
    def class_rows(self) -> list[int]:
        return class_sizes(self.labels, len(self.classes), self.weights)


def encode(X: Any, y: Any, options: Options, sample_weight: Any = None) -> Coded:
    table = Table(X).unless_empty()
    shuffles = options.noise_floor or options.k == "auto"
    if shuffles and options.binning == "mdl":
        raise OptionError("mdl fits its bins to the labels, so noise would beat shuffled labels: use another binning.")
    names = table.names()
    columns, keep = choose_columns(names, options)
    k = _number_of_picks(options, len(columns), len(keep))
    if table.pandas and is_a(y, "pandas", "Series") and _reordered(X.index, y.index):
        notice("X and y have the same index in different orders, but rows are paired by position: use y.loc[X.index].")
    target = one_per_row("y", y, table.rows)
    used, (target,), weights = weighted_rows(
        table.view(columns), [target], sample_weight, shuffles or not options.exact
    )
    labels, classes = encode_target(target, used.rows, options.bins, weights)
    with Workers(options.n_jobs, used.size) as workers:
        quantiser, codes = quantise(used, labels, options, weights, workers)
    names = names if len(columns) == table.width else [names[j] for j in columns]
    return Coded(codes, quantiser.levels, labels, classes, names, columns, table.width, keep, k, quantiser, weights)


def _reordered(index: Any, other: Any) -> bool:
    return len(index) == len(other) and not index.equals(other) and bool(index.isin(other).all())


def quantise(
    table: Table, labels: NDArray | None, options: Options, weights: NDArray | None, workers: Workers
) -> tuple[Quantiser, Any]:
    """Fit and transform. Bytes that are codes already are not copied again."""
    if table.holds_bytes:
        table = Table(by_columns(table.data, workers))
    quantiser = Quantiser.fit(table, labels, options.bins, options.binning, weights, workers)
    if table.holds_bytes and quantiser.fitted_on_codes:
        return quantiser, table.data
    return quantiser, quantiser.transform(table, workers)


def weighted_rows(
    table: Table, beside: list[NDArray], sample_weight: Any, repeat: bool = False
) -> tuple[Table, list[NDArray], NDArray[np.uint32] | None]:
    """Leaves out rows of weight 0, from the table and the columns `beside` it; or repeats each row by its weight."""
    weights = None if sample_weight is None else check_weights(sample_weight, table.rows)
    if weights is None or (weights.all() and not repeat):
        return table, beside, weights
    rows = _repeated_rows(weights, table) if repeat else np.flatnonzero(weights)
    return table.take_rows(rows), [column[rows] for column in beside], None if repeat else weights[rows]


def _repeated_rows(weights: NDArray[np.uint32], table: Table) -> NDArray[np.intp]:
    total = int(weights.sum())
    if total * (1 + table.size / table.rows) > max(MAX_REPEATED_VALUES, 4 * table.size):
        raise DataError(
            f"Few-bit counters and shuffled labels repeat each row by its weight, and {total:,} rows are too many. "
            "Scale sample_weight down, or rank at 64 bits with a fixed k."
        )
    return np.repeat(np.arange(len(weights)), weights)


def choose_columns(names: list[str], options: Options) -> tuple[list[int], list[int]]:
    """The used columns, and the positions of the kept ones among them. `only` need not repeat `keep`."""
    if not (options.keep or options.only or options.drop):
        return list(range(len(names))), []
    keep, only, drop = (find_columns(name, getattr(options, name), names) for name in ("keep", "only", "drop"))
    if both := set(keep) & set(drop):
        raise OptionError(f"{names[min(both)]!r} is in both keep and drop.")
    columns = sorted(set(only + keep if only else range(len(names))) - set(drop))
    if not columns:
        raise OptionError("drop leaves no feature.")
    return columns, np.searchsorted(columns, keep).tolist()


def _number_of_picks(options: Options, columns: int, kept: int) -> int:
    if options.k == "auto":
        return min(kept + AUTO_K_LIMIT, columns)
    if options.k is None:
        return columns if options.threshold is not None else min(max(DEFAULT_K, kept), columns)
    if options.k < kept:
        raise OptionError(f"k is {options.k}, but keep names {kept} features, and they count in k.")
    if options.k > columns:
        notice(f"k is {options.k:,}, but there are only {columns:,} features: all are ranked.")
    return min(options.k, columns)
