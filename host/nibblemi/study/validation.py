"""Cross-validation, with binning and selection inside each fold, through joblib."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..evaluation.folds import Split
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


def reference_of(coded: Coded, criterion: str) -> Ranking:
    return rank_coded(coded, Options(k=coded.k, criterion=criterion))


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
    return [setting.rank(fold.coded, seed).indices for seed in setting.seeds(seeds)]


def first_picks(criterion: str, counts: Sequence[int], fold: Fold) -> Subsets:
    picks = exact_picks(fold.coded, criterion, max(counts))
    return [picks[:count] for count in counts]


def picks_among(criterion: str, features: Sequence[int], fold: Fold) -> Subsets:
    return [exact_picks(fold.problem.part(fold.train, features), criterion) if features else []]


def at_random(count: int, draws: int, fold: Fold) -> Subsets:
    random = np.random.default_rng([fold.problem.options.seed, fold.number])
    return [random.permutation(fold.problem.table.width)[:count].tolist() for _ in range(draws)]


def given(subsets: Subsets, fold: Fold) -> Subsets:
    return subsets


@dataclass(frozen=True)
class Method:
    """How a study measures."""

    estimator: Any
    balanced: bool
    seeds: int
    capped: bool
    """The classifier takes a limited number of each fold's rows."""
    n_jobs: int | None

    def run(self, description: str, tasks: Sequence[Callable[[], Result]]) -> list[Result]:
        results = []
        parallel = Parallel(self.n_jobs, prefer="threads", return_as="generator")
        with threadpool_limits(1), progress.task(description, len(tasks)) as advance:
            for result in parallel(delayed(_quietly)(task) for task in tasks):
                results.append(result)
                advance(1)
        return results

    def accuracies(self, problem: Problem, trials: Mapping[Key, Trial]) -> dict[Key, list[float]]:
        """For each trial, the accuracy of each of its sets of features, over the test rows of all folds."""
        tasks = [partial(_hits, problem, number, list(trials.values()), self) for number in range(len(problem.folds))]
        folds = self.run("Cross-validating", tasks)
        rows = np.sum([tested for tested, _ in folds], axis=0)

        def score(hits: NDArray) -> NDArray:
            return (hits[:, rows > 0] / rows[rows > 0]).mean(axis=1) if self.balanced else hits.sum(axis=1) / rows.sum()

        return {key: score(np.sum([hits[at] for _, hits in folds], axis=0)).tolist() for at, key in enumerate(trials)}


def _quietly(task: Callable[[], Result]) -> Result:
    """In a fresh context, hundreds of short rankings show no progress bars of their own."""
    return Context().run(task)


def _hits(problem: Problem, number: int, trials: list[Trial], method: Method) -> tuple[NDArray, list[NDArray]]:
    """By class: a fold's test rows, and those that each set of features of each trial gets right."""
    split, classes = problem.folds[number], len(problem.coded.classes)
    fold = Fold(problem, split, number)
    judge = FoldClassifier(
        problem.table, problem.coded.labels, split, method.estimator, problem.options.seed, method.capped
    )

    def right(features: Sequence[int]) -> NDArray:
        return np.bincount(judge.truth[judge.predict(features) == judge.truth], minlength=classes)

    hits = [np.array([right(features) for features in trial(fold)]) for trial in trials]
    return np.bincount(judge.truth, minlength=classes), hits
