"""The data of a study: its used columns, the rows that are measured, and their folds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import OptionError, notice
from ..evaluation.folds import Rows, Split, splits
from ..evaluation.sampling import RowSampler
from ..evaluation.scaling import Scaler
from ..options import DEFAULT_K, Options
from ..quantiser.columns import Table
from ..quantiser.encoding import Coded, encode, quantise
from ..quantiser.target import target_values
from ..recordings import drift_warning
from ..support.checks import require_count
from ..support.workers import ALONE
from .defaults import MOST_VALUES, ROW_BOUNDS, StudyOptions

MOST_DENSE_CODES = 2**28
# A sample keeps this many rows of a rare class, if it has them, and if they are at most this share of the sample.
RARE_CLASS_ROWS = 100
RARE_CLASS_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Problem:
    """Features are numbered among the used ones. But for `whole`, it holds only the rows that are cross-validated."""

    whole: Coded
    """All rows, as `rank` would encode them: how far counters overflow depends on their number."""
    whole_table: Table
    columns: list[int]
    """Where each feature is in X."""
    table: Table
    coded: Coded
    options: Options
    """As given: k may be None, and `coded` has the one in force."""
    folds: list[Split]
    groups: NDArray[Any] | None
    values: NDArray[np.float64] | None
    """A measured target, standardised. The labels are then its bins."""

    def part(self, rows: Rows, features: Sequence[int] | None = None) -> Coded:
        """Those rows and features, with bins made from them alone. `columns` gives each feature's number."""
        chosen = list(range(self.table.width) if features is None else features)
        return self._recoded(self.table.take(chosen).take_rows(rows), self.coded.labels[rows], chosen)

    def dropping(self, names: Sequence[str]) -> "Problem":
        """The problem that adding these names to `drop` would give."""
        left = [feature for feature, name in enumerate(self.coded.names) if name not in names]
        whole_table = self.whole_table.take(left)
        whole = _renumbered(self._recoded(whole_table, self.whole.labels, left))
        if self.options.k is None:
            whole = replace(whole, k=default_k(len(left), len(whole.keep)))
        table, coded = whole_table, whole
        if self.table is not self.whole_table:
            table = self.table.take(left)
            coded = replace(_renumbered(self._recoded(table, self.coded.labels, left)), k=whole.k)
        options = replace(self.options, drop=(*self.options.drop, *names))
        columns = [self.columns[feature] for feature in left]
        return Problem(whole, whole_table, columns, table, coded, options, self.folds, self.groups, self.values)

    def _recoded(self, table: Table, labels: NDArray[np.uint8], chosen: list[int]) -> Coded:
        quantiser, codes = quantise(table, labels, self.options, None, ALONE)
        return replace(
            self.coded,
            codes=_dense_if_small(codes),
            levels=quantiser.levels,
            labels=labels,
            names=[self.coded.names[feature] for feature in chosen],
            columns=chosen,
            keep=[chosen.index(feature) for feature in self.coded.keep if feature in chosen],
            k=min(self.coded.k, len(chosen)),
            quantiser=quantiser,
        )


def _dense_if_small(codes: Any) -> Any:
    """Few-bit rankings of sparse codes are much slower, and a study makes hundreds."""
    small = not isinstance(codes, np.ndarray) and math.prod(codes.shape) <= MOST_DENSE_CODES
    return np.asfortranarray(codes[:]) if small else codes


def _renumbered(coded: Coded) -> Coded:
    return replace(coded, columns=list(range(len(coded.columns))), features=len(coded.columns))


def reference_options(k: Any, criterion: str, given: Mapping[str, Any]) -> Options:
    """Those of a study's 64-bit ranking, checked."""
    known = StudyOptions.__annotations__
    if unknown := sorted(given.keys() - known):
        raise OptionError(f"A study has no option {unknown[0]!r}. Of rank's, it takes {', '.join(known)}.")
    options = Options.of(bits=16, k=k, criterion=criterion, **given)
    if isinstance(options.k, str):
        raise OptionError("A study needs k as a number. A sweep shows the accuracy for other numbers too.")
    if options.paper:
        raise OptionError("A study sets the counters itself: use the preset 'textbook', and sweep's rule 'paper'.")
    return options.at_64_bits()


def default_k(features: int, kept: int = 0) -> int:
    """Picking nearly every feature would make all rankings agree."""
    return max(kept, min(DEFAULT_K, math.ceil(features / 2)))


def prepare_problem(
    X: Any, y: Any, options: Options, groups: Any, cv: Any, shuffle: bool, max_rows: int | None
) -> Problem:
    whole = encode(X, y, options)
    total, width = len(whole.labels), len(whole.columns)
    if options.k is None:
        whole = replace(whole, k=default_k(width, len(whole.keep)))
    groups = None if groups is None else np.ravel(groups)
    folds = splits(np.array(whole.classes, object)[whole.labels], cv, groups, shuffle, options.seed)
    if warning := drift_warning(whole.labels, groups):
        notice(warning)
    coded = _renumbered(replace(whole, codes=_dense_if_small(whole.codes)))
    table = Table(X).take(whole.columns)
    problem = Problem(coded, table, whole.columns, table, coded, options, folds, groups, _measured(y, whole.labels))
    if max_rows is None:
        max_rows = int(np.clip(MOST_VALUES // width, *ROW_BOUNDS))
    if 0 < require_count("max_rows", max_rows, 0, 2**32) < total:
        problem = _thinned(problem, max_rows)
        notice(
            f"Accuracy is measured on {len(problem.coded.labels):,} of the {total:,} rows, drawn at random within each "
            "class and kept in order. Set max-rows to 0 to use them all."
        )
    return problem


def _measured(y: Any, labels: NDArray[np.uint8]) -> NDArray[np.float64] | None:
    """The target's values, if it was cut into bins: one label then stands for several of them."""
    values = target_values(y, len(labels))
    if values.dtype.kind not in "iuf" or len(np.unique(values)) == len(np.unique(labels)):
        return None
    column = values.astype(np.float64)[:, None]
    return Scaler.fit(column).transform(column)[:, 0].astype(np.float64)


def _thinned(problem: Problem, count: int) -> Problem:
    everything = np.arange(problem.table.rows)
    least = min(RARE_CLASS_ROWS, math.ceil(RARE_CLASS_SHARE * count / len(problem.coded.classes)))
    sampler = RowSampler(everything, problem.coded.labels, count, least=least)
    rows = np.sort(sampler.draw(np.random.default_rng(problem.options.seed)))
    kept = np.isin(everything, rows)
    renumbered = np.cumsum(kept) - 1
    folds = [(renumbered[train[kept[train]]], renumbered[test[kept[test]]]) for train, test in problem.folds]
    folds = [(train, test) for train, test in folds if len(train) and len(test)]
    if not folds:
        raise OptionError(f"max_rows is {count:,}, which leaves no fold with rows to train on and rows to test.")
    return replace(
        problem,
        table=problem.table.take_rows(rows),
        coded=problem.part(rows),
        folds=folds,
        groups=None if problem.groups is None else problem.groups[rows],
        values=None if problem.values is None else problem.values[rows],
    )
