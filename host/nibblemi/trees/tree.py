"""A fitted tree, in the integers that an exported header holds too. Voting is in host/native/learners."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _learners
from .._learners import LEAF
from .bins import Codes


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are in breadth-first order. Shares and votes are fractions of 2**SHARE_BITS."""

    levels: Codes
    feature: NDArray[np.int32]
    """What each node tests, or LEAF."""
    first: NDArray[np.int32]
    """Each test's first child. The others follow it: one for each level, or one more in a binary tree."""
    share: NDArray[np.uint16]
    """Each node's part of its parent's training rows."""
    votes: NDArray[np.uint16]
    """Nodes by classes: the classes of its training rows, or of its parent's if it had none."""
    depth: int
    ranges: Codes | None = None
    """Only in a binary tree. For each test, the lowest and the highest level that go to its second child."""

    @property
    def leaves(self) -> int:
        return int(np.count_nonzero(self.feature == LEAF))

    @property
    def tested(self) -> NDArray[np.int32]:
        """The features that the tree needs, in ascending order."""
        return np.unique(self.feature[self.feature != LEAF])

    def edges_used(self, feature: int) -> NDArray[np.intp]:
        """Those that the tree compares a feature with. Edge i lies between levels i and i + 1."""
        edges = np.arange(int(self.levels[feature]) - 1)
        if self.ranges is None:
            return edges
        low, high = self.ranges[self.feature == feature].astype(np.intp).T
        return edges[np.isin(edges, [low - 1, high])]

    def totals(self, codes: Codes) -> NDArray[np.uint32]:
        """The votes for each row and class. An unknown value is spread over all the branches of its test."""
        totals = np.zeros((len(codes), self.votes.shape[1]), np.uint32)
        ranges = b"" if self.ranges is None else self.ranges
        _learners.tree_votes(codes, self.levels, self.feature, self.first, ranges, self.share, self.votes, totals)
        return totals

    def predict(self, codes: Codes) -> NDArray[np.intp]:
        return self.totals(codes).argmax(axis=1)
