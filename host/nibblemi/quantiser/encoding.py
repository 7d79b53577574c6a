"""From the caller's X and y to the codes that every kind of ranking counts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, OptionError, notice
from ..options import DEFAULT_K, Options
from ..support.workers import Workers
from .balance import class_sizes
from .binning import readable_bytes
from .columns import Table, find_columns
from .quantiser import Quantiser
from .target import Target, check_weights, target_values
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
    options: Options
    """Those that it was coded for."""
    weights: NDArray[np.uint32] | None = None
    """How many times each row counts. Only the 64-bit selection takes them: for all else, rows are repeated."""

    @property
    def class_rows(self) -> list[int]:
        return class_sizes(self.labels, len(self.classes), self.weights)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Bins and classes, fitted once, for rows that come later or in batches. The fields are as in `Coded`.

    >>> encoder = Encoder.fit([[0.1], [0.3], [0.7], [0.9]], None, Options(bins=2), classes=("ok", "fault"))
    >>> encoder.codes([[0.2], [0.8]]).tolist(), encoder.labels(["ok", "fault"]).tolist()
    ([[0], [1]], [0, 1])
    """

    quantiser: Quantiser
    target: Target
    all_names: list[str]
    """Of every column in X."""
    named: bool
    """Whether X was a data frame. Later frames must then have the same columns."""
    columns: list[int]
    keep: list[int]
    k: int
    options: Options

    @classmethod
    def fit(cls, X: Any, y: Any, options: Options, classes: Iterable[Any] | None = None) -> "Encoder":
        """As `rank` would for these rows. If `classes` lists the labels in order, `y` may lack some, or be None."""
        table = Table.of(X).unless_empty()
        names = table.names()
        columns, keep = choose_columns(names, options)
        k = _number_of_picks(options, len(columns), len(keep))
        labels: NDArray[np.uint8] | None
        if classes is not None:
            target = Target.declared(classes)
            labels = None if y is None else target.labels(_paired_target(table, y))
        elif y is None:
            raise OptionError("Without labels, list the classes to come, such as classes=('ok', 'fault').")
        else:
            target, labels = Target.fit(_paired_target(table, y), options.bins)
        with Workers(options.n_jobs, table.size) as workers:
            quantiser = Quantiser.fit_table(table.view(columns), labels, options, None, workers)
        return cls(quantiser, target, names, table.frame, columns, keep, k, options)

    @property
    def classes(self) -> list[str]:
        return self.target.classes

    @property
    def names(self) -> list[str]:
        return [self.all_names[j] for j in self.columns]

    @property
    def features(self) -> int:
        return len(self.all_names)

    def codes(self, X: Any) -> Any:
        """Of the used features. X has every column that it had for `fit`, dropped ones included."""
        table = Table.of(X)
        if table.width != self.features:
            raise DataError(f"X has {table.width:,} columns, but the bins were made for {self.features:,}.")
        if self.named and table.frame:
            for found, fitted in zip(table.names(), self.all_names, strict=True):
                if found != fitted:
                    raise DataError(f"X has the column {found!r} where the bins were made for {fitted!r}.")
        if not table.rows:
            return np.empty((0, len(self.columns)), np.uint8)
        with Workers(self.options.n_jobs, table.size) as workers:
            return self.quantiser.transform(table.view(self.columns), workers)

    def labels(self, y: Any, rows: int | None = None) -> NDArray[np.uint8]:
        """Class numbers. Given `rows`, there must be that many."""
        if rows is None:
            rows = (np.shape(y) or (0,))[0]
        return self.target.labels(target_values(y, rows))

    def coded(self, codes: Any, labels: NDArray[np.uint8]) -> Coded:
        """What `rank` takes in place of X, with None for y."""
        if codes.shape != (len(labels), len(self.columns)):
            raise DataError(f"The codes have shape {codes.shape}, for {len(labels):,} labels.")
        return Coded(
            codes=codes,
            levels=self.quantiser.levels,
            labels=labels,
            classes=self.classes,
            names=self.names,
            columns=self.columns,
            features=self.features,
            keep=self.keep,
            k=self.k,
            quantiser=self.quantiser,
            options=self.options,
        )


def encode(X: Any, y: Any, options: Options, sample_weight: Any = None) -> Coded:
    """X may be `Coded` already, with the same bins and columns. It then has its own labels."""
    shuffles = options.noise_floor or options.k == "auto"
    if shuffles and options.binning == "mdl":
        raise OptionError("mdl fits its bins to the labels, so noise would beat shuffled labels: use another binning.")
    if isinstance(X, Coded):
        if y is not None or sample_weight is not None:
            raise OptionError("Coded data has its own labels and weights: give None for y, and no sample_weight.")
        return _for_options(X, options)
    table = Table(X).unless_empty()
    names = table.names()
    columns, keep = choose_columns(names, options)
    k = _number_of_picks(options, len(columns), len(keep))
    used, (values,), weights = weighted_rows(
        table.view(columns), [_paired_target(table, y)], sample_weight, shuffles or not options.exact
    )
    target, labels = Target.fit(values, options.bins, weights)
    with Workers(options.n_jobs, used.size) as workers:
        quantiser, codes = quantise(used, labels, options, weights, workers)
    return Coded(
        codes=codes,
        levels=quantiser.levels,
        labels=labels,
        classes=target.classes,
        names=names if len(columns) == table.width else [names[j] for j in columns],
        columns=columns,
        features=table.width,
        keep=keep,
        k=k,
        quantiser=quantiser,
        options=options,
        weights=weights,
    )


def _for_options(coded: Coded, options: Options) -> Coded:
    for name in ("bins", "binning", "keep", "only", "drop"):
        wanted, used = getattr(options, name), getattr(coded.options, name)
        if wanted != used:
            raise OptionError(f"The data was coded with {name}={used!r}, so it cannot be ranked with {wanted!r}.")
    return replace(coded, k=_number_of_picks(options, len(coded.columns), len(coded.keep)), options=options)


def _paired_target(table: Table, y: Any) -> NDArray:
    if table.pandas and is_a(y, "pandas", "Series") and _reordered(table.data.index, y.index):
        notice("X and y have the same index in different orders, but rows are paired by position: use y.loc[X.index].")
    return target_values(y, table.rows)


def _reordered(index: Any, other: Any) -> bool:
    return len(index) == len(other) and not index.equals(other) and bool(index.isin(other).all())


def quantise(
    table: Table, labels: NDArray | None, options: Options, weights: NDArray | None, workers: Workers
) -> tuple[Quantiser, Any]:
    """Fit and transform. Bytes that are codes already are not copied again."""
    if table.holds_bytes:
        table = Table(readable_bytes(table.data, options.bins, workers))
    codes = None if table.holds_bytes or table.sparse else np.empty((table.rows, table.width), np.uint8, order="F")
    quantiser = Quantiser.fit_table(table, labels, options, weights, workers, codes)
    if codes is not None:
        return quantiser, codes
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
    if options.k == "all":
        return columns
    if options.k is None:
        return columns if options.threshold is not None else min(max(DEFAULT_K, kept), columns)
    if options.k < kept:
        raise OptionError(f"k is {options.k}, but keep names {kept} features, and they count in k.")
    if options.k > columns:
        notice(f"k is {options.k:,}, but there are only {columns:,} features: all are ranked.")
    return min(options.k, columns)
