"""Small trees tried on held-out rows, and the search for the smallest that is accurate enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..evaluation.folds import Rows, Split
from ..evaluation.sampling import RowSampler
from ..quantiser.columns import Table
from ..support.workers import Workers
from .bins import Codes
from .growing import SMALLEST_CLASS
from .recipes import EPS_GRID, WHOLE, Recipe, Settings, Training
from .tree import Tree

SEARCH_ROWS = 50_000
# How far below min_ar the ratio of balanced accuracies may be.
BALANCED_SLACK = 0.02
# Value selection alone has few settings to be lucky with, and thins small classes by design. So its margin is only the
# standard error above this, which matters on few rows, and it has more slack.
VALUES_ERROR = 0.01
VALUES_BALANCED_SLACK = 0.05


def harmonic_mean(mr: float, ar: float) -> float:
    """0 when the tree is no smaller."""
    return 2 * mr * ar / (mr + ar) if mr > 0 else 0.0


class Trial(NamedTuple):
    """One tree on one fold."""

    leaves: int
    training_rows: int
    tested: NDArray[np.int32]
    """Its features."""
    correct: NDArray[np.intp]
    """By class, the held-out rows that it gets right."""
    both_correct: int
    """Those that the whole tree gets right too."""


@dataclass(frozen=True, eq=False)
class Score:
    """Small trees against the whole trees of the same folds."""

    small: list[Trial]
    whole: list[Trial]
    class_rows: NDArray[np.intp]
    """Held out, over all folds."""

    @property
    def leaves(self) -> float:
        return sum(trial.leaves for trial in self.small) / len(self.small)

    @property
    def mr(self) -> float:
        return 1 - sum(trial.leaves for trial in self.small) / sum(trial.leaves for trial in self.whole)

    @cached_property
    def correct(self) -> NDArray[np.intp]:
        """By class, for the small trees and for the whole ones."""
        return np.array([sum(trial.correct for trial in trials) for trials in (self.small, self.whole)])

    @property
    def ar(self) -> float:
        return _ratio(*self.correct.sum(axis=1))

    @property
    def balanced_ar(self) -> float:
        return _ratio(*(self.correct / np.maximum(self.class_rows, SMALLEST_CLASS)).sum(axis=1))

    @property
    def error_over_rows(self) -> float:
        """The standard error of `ar`, if rows are independent."""
        small, whole = self.correct.sum(axis=1).tolist()
        both = sum(trial.both_correct for trial in self.small)
        # One more row of each kind keeps the error from being 0 on few rows.
        only_small, only_whole = small - both + 1, whole - both + 1
        return math.sqrt(only_small + only_whole * self.ar**2 + both * (1 - self.ar) ** 2) / max(whole, 1)

    @property
    def ar_error(self) -> float:
        """The standard error over rows, or that over folds if it is larger, as when recordings differ."""
        small, whole = (np.array([trial.correct.sum() for trial in trials]) for trials in (self.small, self.whole))
        variance = len(small) * np.var(small - self.ar * whole, ddof=1) if len(small) > 1 else 0
        return max(self.error_over_rows, math.sqrt(variance) / max(int(whole.sum()), 1))

    @property
    def lost_classes(self) -> NDArray[np.intp]:
        """Those of which the small trees find under half as many rows as the whole ones."""
        small, whole = self.correct
        return np.flatnonzero(2 * small < whole)

    def keeps(self, settings: Settings) -> bool:
        """Not by luck, since the first of many trees to pass is often a lucky one; nor at the price of a rare class."""
        margin, slack = self.ar_error, BALANCED_SLACK
        if settings.values_alone:
            margin, slack = max(self.error_over_rows - VALUES_ERROR, 0), VALUES_BALANCED_SLACK
        if self.ar - margin < settings.min_ar or self.balanced_ar < settings.min_ar - slack:
            return False
        return not any(self.correct[1, self.lost_classes] >= SMALLEST_CLASS / 2)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 1.0


def workers_for(table: Table, settings: Settings) -> Workers:
    return Workers(settings.n_jobs, table.rows * table.width * len(EPS_GRID))


def thinned(folds: Sequence[Split], labels: Codes, settings: Settings) -> Sequence[Split]:
    """The same folds; or, for value selection alone on many rows, ones that train on a sample.

    A row with gaps goes down many branches, so a tree's cost outgrows its rows, while the best eps hardly moves."""

    def sample(train: Rows) -> Rows:
        sampler = RowSampler(train, labels, SEARCH_ROWS, least=SMALLEST_CLASS)
        return np.sort(sampler.draw(np.random.default_rng(settings.seed)))

    if not settings.values_alone or all(len(train) <= SEARCH_ROWS for train, _ in folds):
        return folds
    return [(sample(train), test) for train, test in folds]


class _Fold:
    def __init__(self, training: Training, held_out: Table, truth: Codes) -> None:
        self.training, self._truth = training, truth
        self._codes = {binary: bins.codes(held_out) for binary, bins in training.bins.items()}
        self._whole_right = training.tree(WHOLE)[0].predict(self._codes[False]) == truth
        self._done: dict[Tree, Trial] = {}
        self.class_rows = np.bincount(truth, minlength=training.classes)

    def trial(self, recipe: Recipe) -> Trial:
        tree, rows = self.training.tree(recipe)
        if tree not in self._done:
            right = tree.predict(self._codes[recipe.binary]) == self._truth
            correct = np.bincount(self._truth[right], minlength=len(self.class_rows))
            both = int(np.count_nonzero(right & self._whole_right))
            self._done[tree] = Trial(tree.leaves, rows, tree.tested, correct, both)
        return self._done[tree]


class Trials:
    """Cross-validation of any recipe."""

    def __init__(self, folds: list[_Fold], settings: Settings, workers: Workers) -> None:
        self._folds, self._settings, self._workers = folds, settings, workers
        self._whole = [fold.trial(WHOLE) for fold in self._folds]
        self._class_rows = np.sum([fold.class_rows for fold in self._folds], axis=0)
        self.tried: dict[Recipe, Score] = {}

    def by_fold(self, recipes: Sequence[Recipe]) -> Score:
        """With a recipe for each fold."""
        small = self._workers.map(lambda at: self._folds[at].trial(recipes[at]), range(len(recipes)))
        return Score(small, self._whole, self._class_rows)

    def _score(self, recipe: Recipe) -> Score:
        self.tried[recipe] = self.by_fold([recipe] * len(self._folds))
        return self.tried[recipe]

    def _recipes(self, method: str) -> list[Recipe]:
        return self._settings.recipes(method, max(trial.leaves for trial in self._whole))

    def best(self) -> Recipe:
        """The smallest tree that keeps `min_ar`. Each method is tried upwards, until its trees outgrow the best."""
        best, fewest = WHOLE, self.by_fold([WHOLE] * len(self._folds)).leaves
        for method in self._settings.methods:
            for recipe in self._recipes(method):
                score = self._score(recipe)
                if score.leaves < fewest and score.keeps(self._settings):
                    best, fewest = recipe, score.leaves
                elif score.leaves >= fewest and best != WHOLE:
                    break
        return best

    def complete_curves(self) -> None:
        """For the plot, tries the recipes that cost little more; or all, if value selection is the only method."""
        for method in self._settings.methods:
            for recipe in self._recipes(method):
                if self._settings.values_alone or all(fold.training.is_grown_for(recipe) for fold in self._folds):
                    self._score(recipe)


def cross_validations(
    table: Table, labels: Codes, classes: int, plans: Sequence[Sequence[Split]], settings: Settings, workers: Workers
) -> list[Trials]:
    """One for each list of folds. Folds with the same training rows share their trees."""

    def training_on(rows: Rows) -> Training:
        return Training(table.take_rows(rows), labels[rows], classes, settings)

    def fold_of(split: Split) -> _Fold:
        train, test = split
        return _Fold(trainings[train.tobytes()], table.take_rows(test), labels[test])

    distinct = {train.tobytes(): train for folds in plans for train, _ in folds}
    trainings = dict(zip(distinct, workers.map(training_on, list(distinct.values()), "Growing trees"), strict=True))
    return [Trials(workers.map(fold_of, folds), settings, workers) for folds in plans]
