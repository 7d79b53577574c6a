"""A binary decision tree as a model in integers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from .. import _windows

_WHOLE_FIELDS = ("column", "threshold", "child", "parent", "label", "first_row", "rows", "needed_at")
NODE = np.dtype([("gain", np.float64), *((name, np.int32) for name in _WHOLE_FIELDS)])
"""`cart_node` in host/native/windows/cart.h."""


@dataclass(frozen=True, eq=False)
class TreeModel:
    """The table of `nmi_model_tree`."""

    kind: ClassVar[str] = "tree"
    tests: NDArray[np.int16]
    depth: float
    """The mean number of tests that a training row meets."""

    def predict(self, inputs: NDArray[np.int16]) -> NDArray[np.uint8]:
        labels = np.empty(len(inputs), np.uint8)
        _windows.tree(np.ascontiguousarray(inputs), inputs.shape[1], self.tests, labels)
        return labels

    def __str__(self) -> str:
        return f"tree of {len(self.tests) + 1} leaves"


class GrownTree:
    """CART, grown best split first, so that it holds every smaller tree. Every class has the same weight."""

    def __init__(self, inputs: NDArray[np.int16], labels: NDArray[np.uint8], most_leaves: int) -> None:
        values, nodes = np.ascontiguousarray(inputs.T), np.empty(2 * most_leaves - 1, NODE)
        self._nodes = nodes[: _windows.grow_tree(values, values.argsort(kind="stable"), labels, nodes)]
        is_split = self._nodes["child"] > 0
        self.importances = np.bincount(self._nodes["column"], self._nodes["gain"] * is_split, len(values))

    def model(self, leaves: int) -> tuple[list[int], TreeModel] | None:
        """The columns that a tree of at most so many leaves tests, and the tree; None if it tests nothing."""
        nodes = self._nodes
        kept = (nodes["needed_at"] <= leaves).nonzero()[0]
        if not len(kept):
            return None
        places = -1 - nodes["label"]
        places[kept] = np.arange(len(kept))
        tested, children = nodes["column"][kept], nodes["child"][kept]
        columns = np.bincount(tested).nonzero()[0]
        fields = columns.searchsorted(tested), nodes["threshold"][kept], places[children], places[children + 1]
        depth = float(nodes["rows"][kept].sum() / nodes["rows"][0])
        return columns.tolist(), TreeModel(np.array(fields, np.int16).T.copy(), depth)
