"""Cross-validation, with binning and selection inside each fold, through joblib."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import nullcontext
from contextvars import Context
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..evaluation.folds import Split
from ..evaluation.scores import accuracy
from ..options import Options
from ..quantiser.encoding import Coded
from ..ranking import rank_coded
from ..result import Ranking
from ..support import progress
from .classifier import FoldClassifier
from .problem import Problem
from .setting import Setting

Subsets = Sequence[Sequence[int]]
Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")

ACCURACY, BALANCED_ACCURACY, R_SQUARED = "accuracy", "balanced accuracy", "R²"
SCORES = {
    ACCURACY: "The score is the share of the held-out rows that are classified correctly.",
    BALANCED_ACCURACY: "The score is balanced accuracy: the mean recall of the classes, on held-out rows.",
    R_SQUARED: "The score is R²: the share of the target's variance that is explained, on held-out rows.",
}
# The baseline of random features decides whether anything is recommended, so it must not rest on one draw.
FEWEST_DRAWS = 3


def reference_of(coded: Coded, criterion: str) -> Ranking:
    return rank_coded(coded, Options(k=coded.k, criterion=criterion, preset=coded.options.preset))


def exact_picks(coded: Coded, criterion: str, k: int | None = None) -> list[int]:
    """The 64-bit picks, numbered as the problem numbers its features."""
    return reference_of(coded if k is None else replace(coded, k=k), criterion).indices


class Fold:
    """What a trial may see: the training rows."""

    def __init__(self, problem: Problem, split: Split, number: int) -> None:
        self.problem, self.train, self.number = problem, split[0], number

    @cached_property
    def coded(self) -> Coded:
        return self.problem.part(self.train)


# A trial chooses some sets of features in a fold. These are partials of plain functions, which any backend can pickle.
Trial = Callable[[Fold], Subsets]


def few_bit(setting: Setting, seeds: int, fold: Fold) -> Subsets:
    return [setting.picks(fold.coded, seed).positions for seed in setting.seeds(seeds)]


def first_picks(criterion: str, counts: Sequence[int], fold: Fold) -> Subsets:
    picks = exact_picks(fold.coded, criterion, max(counts))
    return [picks[:count] for count in counts]


def picks_among(criteria: Sequence[str], features: Sequence[int], counts: Sequence[int], fold: Fold) -> Subsets:
    """For each count, those of each criterion."""
    coded = fold.problem.part(fold.train, features) if features else None
    rankings = [exact_picks(coded, criterion, max(counts)) if coded else [] for criterion in criteria]
    return [picks[:count] for count in counts for picks in rankings]


def at_random(count: int, draws: int, fold: Fold) -> Subsets:
    random = np.random.default_rng([fold.problem.options.seed, fold.number])
    return [random.permutation(fold.problem.table.width)[:count].tolist() for _ in range(draws)]


def given(subsets: Subsets, fold: Fold) -> Subsets:
    return subsets


class Scores(NamedTuple):
    """Of one trial."""

    pooled: list[float]
    """For each of its sets of features, over the test rows of all folds."""
    by_fold: list[float]
    """The mean over its sets."""

    @property
    def spread(self) -> float:
        """The standard deviation over the folds."""
        return float(np.std(self.by_fold, ddof=1)) if len(self.by_fold) > 1 else 0.0


@dataclass(frozen=True)
class Method:
    """How a study measures."""

    estimator: Any
    balanced: bool
    seeds: int
    capped: bool
    """The classifier takes a limited number of each fold's rows."""
    n_jobs: int | None
    regression: bool = False

    @property
    def score_name(self) -> str:
        if self.regression:
            return R_SQUARED
        return BALANCED_ACCURACY if self.balanced else ACCURACY

    @property
    def draws(self) -> int:
        """Of random features, in each fold."""
        return max(self.seeds, FEWEST_DRAWS)

    def run(self, description: str, tasks: Sequence[Callable[[], Result]]) -> list[Result]:
        results = []
        parallel = Parallel(self.n_jobs, prefer="threads", return_as="generator")
        with progress.task(description, len(tasks)) as advance:
            for result in parallel(delayed(_quietly)(task) for task in tasks):
                results.append(result)
                advance(1)
        return results

    def scores(self, problem: Problem, trials: Mapping[Key, Trial]) -> dict[Key, Scores]:
        tasks = [partial(_points, problem, number, list(trials.values()), self) for number in range(len(problem.folds))]
        # Other estimators start threads of their own, which only fight with those of the folds.
        with nullcontext() if self.estimator == "knn" else threadpool_limits(1):
            folds = self.run("Cross-validating", tasks)
        possible = np.array([points for points, _ in folds])

        def scores_of(won: NDArray) -> Scores:
            """`won` is folds by sets by classes."""
            pooled = accuracy(won.sum(axis=0), possible.sum(axis=0), self.balanced)
            return Scores(pooled.tolist(), accuracy(won.mean(axis=1), possible, self.balanced).tolist())

        return {key: scores_of(np.array([won[at] for _, won in folds])) for at, key in enumerate(trials)}

    def accuracies(self, problem: Problem, trials: Mapping[Key, Trial]) -> dict[Key, list[float]]:
        """The pooled scores alone."""
        return {key: scores.pooled for key, scores in self.scores(problem, trials).items()}


def _quietly(task: Callable[[], Result]) -> Result:
    """In a fresh context, hundreds of short rankings show no progress bars of their own."""
    return Context().run(task)


def _points(problem: Problem, number: int, trials: list[Trial], method: Method) -> tuple[NDArray, list[NDArray]]:
    """By class: the points possible in a fold, and those that each set of features of each trial wins."""
    split = problem.folds[number]
    fold = Fold(problem, split, number)
    model = FoldClassifier(problem, split, method.estimator, method.balanced, method.capped)
    return model.possible, [np.array([model.points(features) for features in trial(fold)]) for trial in trials]
