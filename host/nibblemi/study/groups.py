"""Whether the picks, and what a classifier learns from them, carry over from one recording to another."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from statistics import fmean

import numpy as np
import pandas as pd

from ..evaluation.folds import Rows, splits
from ..options import DEFAULT_FOLDS
from ..result import Ranking, compare
from .problem import Problem
from .validation import Method, Trial, exact_picks, first_picks, given, reference_of

MOST_SETS = 8
MOST_ROUNDS = 8
# The most relevant features are tried alone for drift, picked or not: a window gives each channel seven.
SCREENED = 30
# A fall in accuracy, from shuffled rows to held-out groups, that is worth a warning.
LEAK = 0.1


@dataclass(frozen=True)
class FeatureAcrossGroups:
    name: str
    ranks: list[int | None]
    """From 1, in each set of rows; None where it was not picked."""
    shuffled: float
    """The score of this feature alone, when every group is on both sides of a fold."""
    held_out: float
    """The same, on groups that were not trained on."""
    drifts: bool
    """It seems informative, but loses over half of that in a new group."""


@dataclass(frozen=True)
class GroupStudy:
    count: int
    sets: list[list[str]]
    """The groups in each set of rows that was ranked on its own. Groups with one class are ranked together."""
    picks: list[list[str]]
    """Those of each set."""
    agreement: float | None
    """The mean overlap between the picks of two sets."""
    shuffled: float
    """The score of the 64-bit picks when every group is on both sides of a fold."""
    held_out: float
    features: list[FeatureAcrossGroups]
    """The picks from all rows; then others that are most relevant, first in a set, picked in most, or drift."""
    criterion: str
    drifting: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    """Those of them that the rest of the study leaves out: all that `keep` does not name, unless none would be left."""
    without_drift: "GroupStudy | None" = None
    """The same study without those. A true signal looks redundant beside drift, and may show only here."""

    @property
    def changed_by_dropping(self) -> "GroupStudy | None":
        """`without_drift`, if it says anything new."""
        clean = self.without_drift
        return clean if clean and (clean.picks, clean.held_out) != (self.picks, self.held_out) else None


def without_drift(problem: Problem, criterion: str, method: Method) -> tuple[Problem, GroupStudy | None]:
    """The problem without the features that drift, and the study of its groups if it has any."""
    if problem.groups is None:
        return problem, None
    first = last = _study(problem, criterion, method)
    kept = {problem.coded.names[feature] for feature in problem.coded.keep}
    drifting, dropped = list(first.drifting), []
    # One drifting feature can hide another, as humidity hides temperature.
    for _ in range(MOST_ROUNDS):
        unwanted = [name for name in last.drifting if name not in kept]
        if not unwanted or set(unwanted) == set(problem.coded.names):
            break
        dropped += unwanted
        problem = problem.dropping(unwanted)
        last = _study(problem, criterion, method)
        drifting += [name for name in last.drifting if name not in drifting]
    return problem, replace(first, drifting=drifting, dropped=dropped, without_drift=last if dropped else None)


def _study(problem: Problem, criterion: str, method: Method) -> GroupStudy:
    coded = problem.coded
    members, names = pd.factorize(np.asarray(problem.groups), use_na_sentinel=False)
    sets = _sets(members, coded.labels)
    tasks = [partial(_rank_rows, problem, criterion, np.flatnonzero(np.isin(members, groups))) for groups in sets]
    rankings = method.run("Ranking each group", tasks)
    picked = [feature for ranking in rankings for feature in ranking.indices]
    favourites = [feature for feature in picked if 2 * picked.count(feature) > len(sets)]
    firsts = [ranking.indices[0] for ranking in rankings]
    shown = list(dict.fromkeys(exact_picks(coded, criterion) + exact_picks(coded, "mim") + firsts + favourites))
    tried = list(dict.fromkeys(shown + exact_picks(coded, "mim", min(max(SCREENED, coded.k), len(coded.names)))))

    trials: dict[str, Trial] = {
        "picks": partial(first_picks, criterion, [coded.k]),
        "alone": partial(given, [[feature] for feature in tried]),
        "none": partial(given, [[]]),
    }
    count = int(np.clip(np.bincount(coded.labels).max(), 2, DEFAULT_FOLDS))
    mixed = replace(problem, folds=splits(coded.labels, count, shuffle=True, seed=problem.options.seed))
    shuffled, held_out = method.accuracies(mixed, trials), method.accuracies(problem, trials)
    chance = shuffled["none"][0]
    features = [
        FeatureAcrossGroups(
            name=coded.names[feature],
            ranks=[one.indices.index(feature) + 1 if feature in one.indices else None for one in rankings],
            shuffled=seen,
            held_out=unseen,
            drifts=min(seen - unseen, seen - chance) > LEAK and seen - unseen > (seen - chance) / 2,
        )
        for feature, seen, unseen in zip(tried, shuffled["alone"], held_out["alone"], strict=True)
    ]
    return GroupStudy(
        count=len(names),
        sets=[[str(names[group]) for group in groups] for groups in sets],
        picks=[ranking.names for ranking in rankings],
        agreement=fmean(compare(*pair).overlap for pair in combinations(rankings, 2)) if len(sets) > 1 else None,
        shuffled=shuffled["picks"][0],
        held_out=held_out["picks"][0],
        criterion=criterion,
        features=[feature for at, feature in enumerate(features) if at < len(shown) or feature.drifts],
        drifting=[feature.name for feature in features if feature.drifts],
    )


def _sets(members: Rows, labels: np.ndarray) -> list[list[int]]:
    """Each group alone, if they are few and each has several classes; else each class's groups dealt out in turn."""
    counts = pd.crosstab(members, labels).to_numpy()
    mixed = np.count_nonzero(counts, axis=1) > 1
    if mixed.all():
        turns, size = np.arange(len(counts)), min(len(counts), MOST_SETS)
    else:
        main_class = pd.Series(np.where(mixed, -1, counts.argmax(axis=1)))
        turns = main_class.groupby(main_class).cumcount().to_numpy()
        size = int(np.clip(main_class.value_counts().min(), 2, MOST_SETS))
    sets = [np.flatnonzero(turns % size == turn) for turn in range(size)]
    return [groups.tolist() for groups in sets if np.count_nonzero(counts[groups].sum(axis=0)) > 1]


def _rank_rows(problem: Problem, criterion: str, rows: Rows) -> Ranking:
    """With the bins of all rows, as on a device that takes exported edges to a new place."""
    whole = problem.coded
    codes = whole.quantiser.transform(problem.table.take_rows(rows))
    return reference_of(replace(whole, codes=codes, labels=whole.labels[rows]), criterion)
