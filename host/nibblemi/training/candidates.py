"""Fits every candidate model to one set of training rows.

A candidate is known by its recipe, and not by its features: those are chosen anew for each set of rows. So the rows
that score a recipe have had no say in its features."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.windows.catalogue import STATISTICS, channels_of
from ..evaluation.sampling import RowSampler
from ..options import Options
from ..quantiser.encoding import encode
from ..ranking import rank
from .linear import Discriminant
from .model import Classifier
from .problem import Examples
from .sampling import Rows
from .tree import GrownTree

# Cost goes by what is computed, and features of one family share it. So models are sought within each of these.
TIERS = {
    "light": {"basic", "steps", "segments"},
    "unbuffered": {"basic", "steps", "segments", "shape", "correlation"},
    "spectrum": {"spectrum"},
    "all": {row.family for row in STATISTICS.values()},
}
TREE_TIERS = ("light", "all")

SHORTLIST = 96
LINEAR_SIZES = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64)
TREE_SHORTLIST = 16
TREE_SIZES = (1, 2, 4, 8)
LEAVES_PER_CLASS = (1, 2, 4, 8, 16, 64)
MOST_LEAVES = 512
ROWS_PER_LEAF = 12
SENSOR_COUNTS = (2, 3, 4, 6, 9, 16)
# Up to this many sensors are each tried alone; of more, the most useful half as many.
SINGLE_SENSORS = 6
BINS = 8
MOST_ROWS = 20_000
# Trees are the slow part. Between them they get this many rows, and each at least the second figure.
TREE_ROWS, FEWEST_TREE_ROWS = 30_000, 1_500

Columns = tuple[int, ...]


class Pool(NamedTuple):
    """The features that a model may choose among."""

    tier: str
    offsets: bool
    sensors: tuple[str, int]
    """`all`; `only` this one; the one at this `place` by usefulness; or the `best` so many."""


class Recipe(NamedTuple):
    pool: Pool
    kind: str
    features: int
    leaves_per_class: int = 0


@dataclass(frozen=True, eq=False)
class Fitted:
    columns: list[int]
    classifier: Classifier


class Candidates:
    def __init__(self, examples: Examples, rows: NDArray[np.intp], sensor_of: list[int], classes: int, seed: int):
        self.random = np.random.default_rng(seed)
        rows = RowSampler(rows, examples.labels, MOST_ROWS, balanced=True).draw(self.random) if len(rows) else rows
        rows = rows[examples.labels[rows].argsort(kind="stable")]
        self.inputs, self.labels, self.classes = examples.inputs_at(rows), examples.labels[rows], classes
        self.sampling, self.features = examples.sampling, list(examples.features.values())
        self.sensors = [frozenset(sensor_of[c] for c in channels_of(feature)) for feature in self.features]
        # Pools often have the same columns.
        self._linear_models, self._trees = cache(self._fit_linear), cache(self._grow_trees)
        self._rankings: dict[Columns, list[int]] = {}

    def fit(self) -> dict[Recipe, Fitted]:
        """Recipes that come to the same model share one object."""
        if len(np.unique(self.labels)) < 2 or not (varying := np.flatnonzero(np.ptp(self.inputs, axis=0)).tolist()):
            return {}
        self._codes = encode(self.inputs, self.labels, Options(bins=BINS, k=1)).codes
        pools = dict(self._pools(varying))
        for_trees = {columns for pool, columns in pools.items() if pool.tier in TREE_TIERS}
        limit = max(TREE_ROWS // len(for_trees), FEWEST_TREE_ROWS, 8 * self.classes)
        sampler = RowSampler(np.arange(len(self.labels)), self.labels, limit, balanced=True)
        self._tree_rows = np.sort(sampler.draw(self.random))
        tree_shortlist = TREE_SHORTLIST * (3 if len(for_trees) == 1 else 1)

        found: dict[Recipe, Fitted] = {}
        for pool, columns in pools.items():
            found |= {Recipe(pool, "linear", size): fitted for size, fitted in self._linear_models(columns).items()}
            if pool.tier in TREE_TIERS:
                trees = self._tree_models(self._shortlist(columns, tree_shortlist))
                found |= {Recipe(pool, "tree", *sizes): fitted for sizes, fitted in trees.items()}
        return found

    def _pools(self, varying: list[int]) -> Iterator[tuple[Pool, Columns]]:
        is_table = isinstance(self.sampling, Rows)
        for tier in ["all"] if is_table else TIERS:
            in_tier = [j for j in varying if is_table or STATISTICS[self.features[j][1]].family in TIERS[tier]]
            for offsets in (False, True):
                columns = tuple(j for j in in_tier if offsets or not self.sampling.depends_on_offset(self.features[j]))
                for name, sensors in self._sensor_sets(columns).items() if columns else ():
                    if own := tuple(j for j in columns if self.sensors[j] <= sensors):
                        yield Pool(tier, offsets, name), own

    def _sensor_sets(self, columns: Columns) -> dict[tuple[str, int], frozenset[int]]:
        every = frozenset().union(*self.sensors)
        sets = {("all", 0): every}
        if len(every) == 1:
            return sets
        picks = self._linear_models(columns)[LINEAR_SIZES[-1]].columns
        useful = list(dict.fromkeys(sensor for j in picks for sensor in sorted(self.sensors[j])))
        if len(every) <= SINGLE_SENSORS:
            sets |= {("only", sensor): frozenset([sensor]) for sensor in sorted(every)}
        else:
            sets |= {("place", at): frozenset([sensor]) for at, sensor in enumerate(useful[: SINGLE_SENSORS // 2])}
        return sets | {("best", count): frozenset(useful[:count]) for count in SENSOR_COUNTS if count < len(every)}

    def _shortlist(self, columns: Columns, size: int) -> Columns:
        """The first `size` by joint mutual information, in their own order."""
        if len(columns) <= size:
            return columns
        if len(self._rankings.get(columns, ())) < size:
            ranking = rank(self._codes[:, columns], self.labels, criterion="jmi", bins=BINS, k=size)
            self._rankings[columns] = ranking.indices
        return tuple(columns[place] for place in sorted(self._rankings[columns][:size]))

    def _fit_linear(self, columns: Columns) -> dict[int, Fitted]:
        """A model of each size."""
        shortlist = self._shortlist(columns, SHORTLIST)
        discriminant = Discriminant(self.inputs[:, shortlist], self.labels, self.classes)
        picks = discriminant.forward_selection(LINEAR_SIZES[-1])
        sizes = sorted({min(size, len(picks)) for size in LINEAR_SIZES})
        models = {
            size: Fitted([shortlist[pick] for pick in picks[:size]], model)
            for size, model in zip(sizes, discriminant.models(picks, sizes), strict=True)
        }
        return {size: models[min(size, len(picks))] for size in LINEAR_SIZES}

    def _tree_models(self, shortlist: Columns) -> dict[tuple[int, int], Fitted]:
        """A tree on the shortlist, and then trees on the features that were of most use to it."""
        useful, fitted = self._trees(shortlist)
        models = {(0, count): one for count, one in fitted.items()}
        for size in reversed(TREE_SIZES):
            if size < len(useful):
                useful, fitted = self._trees(tuple(sorted(useful[:size])))
            models |= {(size, count): one for count, one in fitted.items()}
        return models

    def _grow_trees(self, columns: Columns) -> tuple[list[int], dict[int, Fitted]]:
        """The columns by their use to the tree, and a model for each number of leaves per class."""
        rows = self._tree_rows
        most = min(max(len(rows) // ROWS_PER_LEAF, self.classes), MOST_LEAVES)
        grown = GrownTree(self.inputs.T[list(columns)].take(rows, axis=1).T, self.labels[rows], most)
        leaves = {count: min(count * self.classes, most) for count in LEAVES_PER_CLASS}
        trees = {size: grown.model(size) for size in set(leaves.values())}
        fitted = {size: Fitted([columns[j] for j in tree[0]], tree[1]) for size, tree in trees.items() if tree}
        useful = [columns[j] for j in np.argsort(-grown.importances, kind="stable")]
        return useful, {count: fitted[size] for count, size in leaves.items() if size in fitted}
