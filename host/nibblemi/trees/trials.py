"""Trees grown after value selection at many eps, and judged on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..evaluation.folds import Rows, Split
from ..evaluation.sampling import RowSampler
from ..options import BINNINGS, Options
from ..quantiser.columns import Table
from ..support.checks import require_choice, require_positive
from ..support.progress import Advance
from ..support.workers import Workers
from .bins import Bins, Codes
from .defaults import METHODS, METRICS
from .tree import Tree, grow
from .values import Selection

EPS_GRID = (12, 8, 6, 5, 4, 3.4, 2.9, 2.5, 2.1, 1.8, 1.5, 1.25, 1, 0.7, 0.5)
SEARCH_ROWS = 50_000


def harmonic_mean(mr: float, ar: float) -> float:
    """0 when the tree is no smaller."""
    return 2 * mr * ar / (mr + ar) if mr > 0 else 0.0


@dataclass(frozen=True)
class Settings:
    method: str
    metric: str
    eps: Any
    min_ar: float
    bins: int
    binning: str
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("metric", self.metric, METRICS)
        require_choice("binning", self.binning, BINNINGS)
        if not self.automatic:
            require_positive("eps, unless it is 'auto',", self.eps)
        require_positive("min_ar", self.min_ar, 2)
        Options(bins=self.bins, seed=self.seed, n_jobs=self.n_jobs)

    @property
    def automatic(self) -> bool:
        return isinstance(self.eps, str) and self.eps == "auto"

    @property
    def grid(self) -> list[float]:
        """In descending order, from infinity, which removes nothing."""
        return sorted(map(float, {np.inf, *EPS_GRID, *([] if self.automatic else [self.eps])}), reverse=True)

    def workers(self, table: Table) -> Workers:
        return Workers(self.n_jobs, table.rows * table.width * len(EPS_GRID))


class Training:
    """Training rows, binned, with their random numbers drawn."""

    def __init__(self, table: Table, labels: Codes, classes: int, settings: Settings) -> None:
        self.labels, self.classes = labels, classes
        self.bins = Bins.fit(table, labels, settings.bins, settings.binning)
        codes = self.bins.codes(table)
        self.selection = Selection.draw(
            codes, self.bins.levels, labels, settings.method, settings.metric, settings.seed, settings.grid
        )

    def tree(self, eps: float) -> tuple[Tree, int]:
        """The tree, and the number of rows that it was grown from."""
        rows, codes = self.selection.at(eps)
        return grow(codes, self.bins.levels, self.labels[rows], self.classes), len(rows)


@dataclass(frozen=True, eq=False)
class Curve:
    """Arrays are folds by eps. The first eps removes nothing."""

    leaves: NDArray[np.int64]
    rows: NDArray[np.int64]
    """Training rows left."""
    correct: NDArray[np.int64]
    """Held-out rows, with a last axis for the class."""
    tested: NDArray[np.bool_]
    """With a last axis for the feature."""

    def ratios(self, at: int) -> tuple[float, float]:
        """MR and AR over all folds, at one position among the eps."""
        leaves, correct = self.leaves[:, at].sum(), self.correct[:, at].sum()
        original = self.correct[:, 0].sum()
        return float(1 - leaves / self.leaves[:, 0].sum()), float(correct / original) if original else 1.0

    def best(self, min_ar: float) -> int:
        """The position of the smallest tree that keeps `min_ar` of the accuracy, or 0 if none does."""
        ratios = [self.ratios(at) for at in range(self.leaves.shape[1])]
        return max((at for at, (_, ar) in enumerate(ratios) if at == 0 or ar >= min_ar), key=lambda at: ratios[at][0])


def thinned(folds: Sequence[Split], labels: Codes, seed: int) -> Sequence[Split]:
    """The same folds, or if they are large, ones that train on a sample.

    A row with gaps goes down many branches, so a tree's cost outgrows its rows, while the best eps hardly moves."""

    def sample(train: Rows) -> Rows:
        return np.sort(RowSampler(train, labels, SEARCH_ROWS).draw(np.random.default_rng(seed)))

    if all(len(train) <= SEARCH_ROWS for train, _ in folds):
        return folds
    return [(sample(train), test) for train, test in folds]


class Trials:
    """Cross-validation of any eps. Bins and entropies come from each fold's training rows alone."""

    def __init__(
        self, table: Table, labels: Codes, classes: int, folds: Sequence[Split], settings: Settings, workers: Workers
    ) -> None:
        def prepare(fold: Split) -> tuple[Training, Codes, Codes]:
            train, test = fold
            training = Training(table.take_rows(train), labels[train], classes, settings)
            return training, training.bins.codes(table.take_rows(test)), labels[test]

        self._settings, self._workers, self._folds = settings, workers, workers.map(prepare, folds)
        self._done: dict[tuple[int, float], tuple[Any, ...]] = {}

    def curve(self, grid: list[float], advance: Advance) -> Curve:
        """`advance` is given 1 for each eps not tried before."""
        return self.by_fold([grid] * len(self._folds), advance)

    def by_fold(self, grids: list[list[float]], advance: Advance) -> Curve:
        """Like `curve`, with each fold's own values of eps."""

        def trial(key: tuple[int, float]) -> None:
            training, codes, truth = self._folds[key[0]]
            tree, rows = training.tree(key[1])
            correct = np.bincount(truth[tree.predict(codes) == truth], minlength=training.classes)
            self._done[key] = tree.leaves, rows, correct, np.bincount(tree.tested, minlength=codes.shape[1]) > 0
            advance(1 / len(self._folds))

        keys = [[(fold, eps) for eps in grid] for fold, grid in enumerate(grids)]
        self._workers.map(trial, [key for fold in keys for key in dict.fromkeys(fold) if key not in self._done])
        return Curve(*(np.array([[self._done[key][i] for key in fold] for fold in keys]) for i in range(4)))

    def best_eps(self, advance: Advance) -> float:
        """Trees grow with eps, so this works upwards until they outgrow one that is accurate enough.

        `advance` is given the length of the grid in all."""
        grid = self._settings.grid
        for untried in reversed(range(len(grid) - 1)):
            tried = [np.inf, *grid[1 + untried :]]
            curve = self.curve(tried, advance)
            best = curve.best(self._settings.min_ar)
            if best and curve.ratios(1)[0] < curve.ratios(best)[0]:
                break
        advance(untried)
        return tried[best]
