"""Growing a tree, in host/native/learners, and pruning it to a number of leaves."""

from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .. import _learners
from .._learners import LEAF, SHARE_BITS
from .bins import Bins, Codes
from .defaults import CONFIDENCE, MIN_ROWS
from .tree import Tree

# Where every class has the same weight, one with fewer rows counts as if it had this many: they may be wrong labels.
SMALLEST_CLASS = 20


@dataclass(frozen=True, eq=False)
class Grown:
    """A tree's nodes, as in `Tree`, with the training rows that reached them."""

    levels: Codes
    feature: NDArray[np.int32]
    first: NDArray[np.int32]
    ranges: Codes | None
    counts: NDArray[np.float64]
    """Nodes by classes."""
    min_errors: float
    """Nodes with fewer training errors were not split."""
    depth: int = 0

    def tree(self, max_leaves: int | None = None) -> Tree:
        """With `max_leaves`, the largest tree within it that cost-complexity pruning gives."""
        nodes = self if max_leaves is None else self._pruned(max_leaves)
        parent, rows = _parents(nodes._branches()), nodes.counts.sum(axis=1)
        own_or_parent = np.where(rows > 0, np.arange(len(rows)), parent)
        share = _fraction(rows, rows[parent])
        votes = _fraction(nodes.counts[own_or_parent], rows[own_or_parent, None])
        return Tree(self.levels, nodes.feature, nodes.first, share, votes, nodes.depth, nodes.ranges)

    def leaves_within(self, max_leaves: int) -> int:
        """Those of `tree(max_leaves)`."""
        return max(size for size in self._pruning[1] if size <= max_leaves)

    def is_grown_for(self, max_leaves: int) -> bool:
        """Whether `tree(max_leaves)` would be the same without `min_errors`. No test saves more than its node costs."""
        if not self.min_errors:
            return True
        price = self._pruning[1][self.leaves_within(max_leaves)]
        return bool(price > (self.min_errors + 1) * _error_costs(self.counts[0]).max())

    def reachable(self) -> "Grown":
        """In breadth-first order, without the nodes that pruning cut off."""
        branches = self._branches()
        generations = [np.zeros(1, np.intp)]
        while (count := branches[generations[-1]]).any():
            starts = self.first[generations[-1]] - (np.cumsum(count) - count)
            generations.append(np.repeat(starts, count) + np.arange(count.sum()))
        order = np.concatenate(generations)
        first = (1 + np.cumsum(branches[order]) - branches[order]).astype(np.int32)
        ranges = None if self.ranges is None else self.ranges[order]
        depth = len(generations) - 1
        return Grown(self.levels, self.feature[order], first, ranges, self.counts[order], self.min_errors, depth)

    def _branches(self) -> NDArray[np.intp]:
        of_a_test = self.levels[self.feature].astype(np.intp) if self.ranges is None else 2
        return np.where(self.feature == LEAF, 0, of_a_test)

    def _pruned(self, max_leaves: int) -> "Grown":
        worth, prices = self._pruning
        price = prices[self.leaves_within(max_leaves)]
        return replace(self, feature=np.where(worth > price, self.feature, LEAF)).reachable()

    @cached_property
    def _pruning(self) -> tuple[NDArray[np.float64], dict[int, float]]:
        """Each node's worth; and for each size that pruning can give, from 1 leaf up, the price of a leaf that does."""
        branches = self._branches()
        worth = _worth(_costs(self.counts), branches)
        # Tests of equal worth pay only together, so they go together.
        prices, step = np.unique(worth[branches > 0], return_inverse=True)
        added = np.bincount(step, branches[branches > 0] - 1).astype(np.intp)
        sizes = np.cumsum([1, *added[::-1]])
        return worth, dict(zip(sizes.tolist(), [*prices[::-1], -np.inf], strict=True))


def grow(
    codes: Codes,
    bins: Bins,
    labels: Codes,
    classes: int,
    *,
    binary: bool = False,
    min_rows: float = MIN_ROWS,
    min_errors: float = 0,
    confidence: float | None = CONFIDENCE,
) -> Grown:
    """`codes` are row-major, as `bins` gives them. With no rows, the tree is one leaf that votes evenly."""
    deviate = -NormalDist().inv_cdf(confidence) if confidence else 0
    raw_nodes, raw_counts = _learners.grow_tree(
        codes,
        bins.levels,
        labels,
        np.array([categories is None for categories in bins.quantiser.categories]) if binary else b"",
        classes,
        min_rows,
        min_errors,
        confidence or 0,
        deviate,
    )
    nodes = np.frombuffer(raw_nodes, np.int32).reshape(-1, 4)
    counts = np.frombuffer(raw_counts).reshape(-1, classes) if len(codes) else np.ones((1, classes))
    ranges = nodes[:, 2:].astype(np.uint8) if binary else None
    return Grown(bins.levels, nodes[:, 0], nodes[:, 1], ranges, counts, min_errors).reachable()


def _error_costs(class_rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """For a row of each class: a plain error plus a class-balanced one, so that a rare class is not pruned first."""
    return 1 + class_rows.mean() / np.maximum(class_rows, SMALLEST_CLASS)


def _costs(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each node's errors as a leaf."""
    wrong = np.arange(counts.shape[1]) != counts.argmax(axis=1)[:, None]
    return (counts * wrong * _error_costs(counts[0])).sum(axis=1)


def _worth(costs: NDArray[np.float64], branches: NDArray[np.intp]) -> NDArray[np.float64]:
    """The price of a leaf at which each test is pruned: Breiman's weakest link, for all prices at once.

    A test forms a block with those below it that save more for each leaf than it does, and is worth their mean."""
    parents = _parents(branches)
    savings = costs - np.bincount(parents[1:], costs[1:], minlength=len(costs))
    tests = np.flatnonzero(branches).tolist()
    worth = np.zeros(len(costs))
    blocks_below: dict[int, list[tuple[float, float, int]]] = {}  # by node: a heap of (-worth, saving, leaves added)
    for node in reversed(tests):
        blocks = blocks_below.pop(node, [])
        saving, added = float(savings[node]), int(branches[node]) - 1
        while blocks and -blocks[0][0] >= saving / added:
            _, more_saving, more_leaves = heappop(blocks)
            saving += more_saving
            added += more_leaves
        worth[node] = saving / added
        heappush(blocks, (-saving / added, saving, added))
        fewer, more = sorted((blocks, blocks_below.get(parents[node], [])), key=len)
        for block in fewer:
            heappush(more, block)
        blocks_below[parents[node]] = more
    for node in tests:
        worth[node] = min(worth[node], worth[parents[node]])
    return worth


def _parents(branches: NDArray[np.intp]) -> NDArray[np.intp]:
    """Of nodes in breadth-first order. The root is its own."""
    return np.concatenate([[0], np.repeat(np.arange(len(branches)), branches)])


def _fraction(part: NDArray, whole: NDArray) -> NDArray[np.uint16]:
    return np.rint(part / np.where(whole > 0, whole, 1) * 2**SHARE_BITS).astype(np.uint16)
