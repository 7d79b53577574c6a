"""The data of a study: its used columns, the rows that are measured, and their folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import OptionError, notice
from ..evaluation.folds import Rows, Split, splits
from ..evaluation.sampling import RowSampler
from ..options import DEFAULT_K, Options
from ..quantiser.columns import Table
from ..quantiser.encoding import Coded, encode, quantise
from ..recordings import drift_warning
from ..support.checks import require_count
from ..support.workers import ALONE
from .defaults import MOST_VALUES, POSING_OPTIONS, ROW_BOUNDS

MOST_DENSE_CODES = 2**28


@dataclass(frozen=True, eq=False)
class Problem:
    """Features are numbered among the used ones. But for `whole`, it holds only the rows that are cross-validated."""

    whole: Coded
    """All rows, as `rank` would encode them: how far counters overflow depends on their number."""
    columns: list[int]
    """Where each feature is in X."""
    table: Table
    coded: Coded
    options: Options
    folds: list[Split]
    groups: NDArray[Any] | None

    def part(self, rows: Rows, features: Sequence[int] | None = None) -> Coded:
        """Those rows and features, with bins made from them alone. `columns` gives each feature's number."""
        chosen = list(range(self.table.width) if features is None else features)
        table, labels = self.table.take(chosen).take_rows(rows), self.coded.labels[rows]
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

    def among(self, features: list[int]) -> "Problem":
        """For cross-validation with those features alone."""
        coded = self.part(np.arange(self.table.rows), features)
        return replace(self, table=self.table.take(features), coded=_renumbered(coded))


def _dense_if_small(codes: Any) -> Any:
    """Few-bit rankings of sparse codes are much slower, and a study makes hundreds."""
    small = not isinstance(codes, np.ndarray) and math.prod(codes.shape) <= MOST_DENSE_CODES
    return np.asfortranarray(codes[:]) if small else codes


def _renumbered(coded: Coded) -> Coded:
    return replace(coded, columns=list(range(len(coded.columns))), features=len(coded.columns))


def posing_options(given: dict[str, Any]) -> Options:
    if strangers := sorted(given.keys() - POSING_OPTIONS):
        raise OptionError(f"A study has no option {strangers[0]!r}. Of rank's, it takes {', '.join(POSING_OPTIONS)}.")
    options = Options.of(bits=16, **given).at_64_bits()
    if options.k == "auto":
        raise OptionError("A study needs k as a number. A sweep shows the accuracy for other numbers too.")
    return options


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
    problem = Problem(coded, whole.columns, table, coded, replace(options, k=whole.k), folds, groups)
    if max_rows is None:
        max_rows = int(np.clip(MOST_VALUES // width, *ROW_BOUNDS))
    if 0 < require_count("max_rows", max_rows, 0, 2**32) < total:
        problem = _thinned(problem, max_rows)
        notice(
            f"Accuracy is measured on {len(problem.coded.labels):,} of the {total:,} rows, drawn at random within each "
            "class and kept in order. Set max-rows to 0 to use them all."
        )
    return problem


def _thinned(problem: Problem, count: int) -> Problem:
    everything = np.arange(problem.table.rows)
    sampler = RowSampler(everything, problem.coded.labels, count)
    rows = np.sort(sampler.draw(np.random.default_rng(problem.options.seed)))
    kept = np.isin(everything, rows)
    renumbered = np.cumsum(kept) - 1
    folds = [(renumbered[train[kept[train]]], renumbered[test[kept[test]]]) for train, test in problem.folds]
    folds = [(train, test) for train, test in folds if len(train) and len(test)]
    if not folds:
        raise OptionError(f"max_rows is {count:,}, which leaves no fold with rows to train on and rows to test.")
    groups = None if problem.groups is None else problem.groups[rows]
    return replace(problem, table=problem.table.take_rows(rows), coded=problem.part(rows), folds=folds, groups=groups)
