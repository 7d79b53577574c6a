"""A binary decision tree as a model in integers."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from .. import _windows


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
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        learner = DecisionTreeClassifier(max_leaf_nodes=most_leaves, min_samples_leaf=2, random_state=0)
        with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            weights = 1 / np.bincount(labels)[labels]
            learner.fit(np.asfortranarray(inputs, np.float32), labels, sample_weight=weights, check_input=False)
        tree = learner.tree_
        self.importances: NDArray[np.float64] = tree.compute_feature_importances()
        self._below, self._above = tree.children_left.tolist(), tree.children_right.tolist()
        self._columns, self._thresholds = tree.feature.tolist(), np.floor(tree.threshold).astype(int).tolist()
        self._labels = learner.classes_[tree.value[:, 0].argmax(axis=1)].tolist()
        self._rows = tree.n_node_samples

    def model(self, leaves: int) -> tuple[list[int], TreeModel] | None:
        """The columns that a tree of at most so many leaves tests, and the tree; None if it tests nothing."""
        # Nodes are numbered as they were made. A place is a node that is a test, or -1 - class.
        nodes = min(2 * leaves - 1, len(self._labels))
        places = [-1 - label for label in self._labels[:nodes]]
        for node in reversed(range(nodes)):
            below, above = self._below[node], self._above[node]
            if 0 < below < nodes:
                places[node] = node if places[below] != places[above] else places[below]
        kept = [node for node in range(nodes) if places[node] >= 0]
        if not kept:
            return None
        number_of = {node: number for number, node in enumerate(kept)}
        columns = sorted({self._columns[node] for node in kept})
        tests = [
            [
                columns.index(self._columns[node]),
                self._thresholds[node],
                *(number_of.get(child, places[child]) for child in (self._below[node], self._above[node])),
            ]
            for node in kept
        ]
        return columns, TreeModel(np.array(tests, np.int16), float(self._rows[kept].sum() / self._rows[0]))
