"""The ways to grow a small tree from one set of training rows."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..errors import OptionError
from ..options import BINNINGS, MAX_LEVELS, Options
from ..quantiser.columns import Table
from ..support.checks import require_choice, require_positive
from .bins import Bins, Codes
from .defaults import METHODS, METRICS, MIN_AR
from .growing import grow
from .tree import Tree
from .values import Selection

EPS_GRID = (0.5, 0.7, 1.0, 1.25, 1.5, 1.8, 2.1, 2.5, 2.9, 3.4, 4.0, 5.0, 6.0, 8.0, 12.0)
# Each limit on the leaves that is tried is this much above the last.
LEAF_STEP = 1.15
# The keywords of C45Classifier for a binary tree. Its thresholds are chosen among the edges of these bins.
BINARY: dict[str, Any] = {"binary": True, "bins": MAX_LEVELS - 1, "binning": "balanced", "confidence": None}
# Most of the work of a binary tree is in small nodes, which pruning then cuts off. So at first it splits only nodes
# with this share of the root's errors. If a larger tree is wanted, the share falls by a step, until it saves no time.
FIRST_ERROR_SHARE = 1 / 512
ERROR_SHARE_STEP = 8
FEWEST_ERRORS = 16


class Recipe(NamedTuple):
    """A method and its setting. With no method, it is the whole tree."""

    method: str | None = None
    eps: float = math.inf
    max_leaves: int | None = None

    @property
    def binary(self) -> bool:
        return self.method is not None and METHODS[self.method].binary


WHOLE = Recipe()


@dataclass(frozen=True)
class Settings:
    methods: tuple[str, ...]
    """At most one of them selects values."""
    metric: str
    eps: Any
    min_ar: float
    bins: int
    binning: str
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, METRICS)
        require_choice("binning", self.binning, BINNINGS)
        require_positive("min_ar", self.min_ar, 2)
        Options(bins=self.bins, seed=self.seed, n_jobs=self.n_jobs)
        if not self.automatic:
            require_positive("eps, unless it is 'auto',", self.eps)
            if self.min_ar != MIN_AR:
                raise OptionError("min_ar guides the search for eps, so it has no effect when eps is a number.")
        if not self.value_method and not (self.automatic and self.metric == METRICS[0]):
            raise OptionError(f"eps and metric apply to value selection, not to the method {self.methods[0]!r}.")

    @property
    def automatic(self) -> bool:
        return isinstance(self.eps, str) and self.eps == "auto"

    @property
    def value_method(self) -> str | None:
        return next((name for name in self.methods if METHODS[name].selects_values), None)

    @property
    def values_alone(self) -> bool:
        return self.methods == (self.value_method,)

    @property
    def eps_grid(self) -> list[float]:
        return sorted({*EPS_GRID} if self.automatic else {*EPS_GRID, float(self.eps)})

    def recipes(self, method: str, whole_leaves: float) -> list[Recipe]:
        """From the smallest tree to the largest."""
        if METHODS[method].selects_values:
            return [Recipe(method, eps=eps) for eps in self.eps_grid]
        steps = range(math.ceil(math.log(whole_leaves, LEAF_STEP)))
        return [Recipe(method, max_leaves=limit) for limit in sorted({round(LEAF_STEP**step) for step in steps})]


class Training:
    """Training rows, prepared so that any recipe of these methods is quick. Bins come from these rows alone."""

    def __init__(self, table: Table, labels: Codes, classes: int, settings: Settings) -> None:
        self.labels, self.classes, self._settings = labels, classes, settings
        # These three are by whether the tree is binary.
        self.bins = {False: Bins.fit(table, labels, settings.bins, settings.binning)}
        self._codes = {False: self.bins[False].codes(table)}
        self._grown = {False: grow(self._codes[False], self.bins[False], labels, classes)}
        self._trees: dict[Recipe, tuple[Tree, int]] = {}
        if any(METHODS[name].binary for name in settings.methods):
            self.bins[True] = Bins.fit(table, labels, BINARY["bins"], BINARY["binning"])
            self._codes[True] = self.bins[True].codes(table)
            self._grow_binary(FIRST_ERROR_SHARE * (len(labels) - np.bincount(labels).max()))

    @cached_property
    def _selection(self) -> Selection:
        return draw_selection(self._codes[False], self.bins[False], self.labels, self._settings)

    def _grow_binary(self, min_errors: float) -> None:
        bins, least = self.bins[True], min_errors if min_errors >= FEWEST_ERRORS else 0
        self._grown[True] = grow(
            self._codes[True], bins, self.labels, self.classes, binary=True, min_errors=least, confidence=None
        )

    def is_grown_for(self, recipe: Recipe) -> bool:
        """Whether pruning alone gives its tree."""
        return recipe.max_leaves is not None and self._grown[recipe.binary].is_grown_for(recipe.max_leaves)

    def tree(self, recipe: Recipe) -> tuple[Tree, int]:
        """The tree, and the number of rows that it was grown from. Many limits on the leaves give the same one."""
        if recipe.max_leaves is not None:
            while not self.is_grown_for(recipe):
                self._grow_binary(self._grown[True].min_errors / ERROR_SHARE_STEP)
            recipe = recipe._replace(max_leaves=self._grown[recipe.binary].leaves_within(recipe.max_leaves))
        if recipe not in self._trees:
            self._trees[recipe] = self._new_tree(recipe)
        return self._trees[recipe]

    def _new_tree(self, recipe: Recipe) -> tuple[Tree, int]:
        if recipe.eps == math.inf:
            return self._grown[recipe.binary].tree(recipe.max_leaves), len(self.labels)
        rows, codes = self._selection.at(recipe.eps)
        return grow(codes, self.bins[False], self.labels[rows], self.classes).tree(), len(rows)


def draw_selection(codes: Codes, bins: Bins, labels: Codes, settings: Settings) -> Selection:
    each_cell = METHODS[settings.value_method or ""].draws_each_cell
    grid = [math.inf, *reversed(settings.eps_grid)]
    return Selection.draw(codes, bins.levels, labels, each_cell, settings.metric, settings.seed, grid)
