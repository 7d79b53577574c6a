"""Finds the nodes whose sensors behave unlike the others'."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .merging import Nodes, alike, best_named

# A node disagrees if this share of its rows would have to change bins, beyond what chance explains.
TOLERANCE = 0.2


@dataclass(frozen=True)
class Disagreement:
    """One node against the rest."""

    node: str
    feature: str
    """Where it differs most."""
    distance: float
    """The share of its rows that would have to change bins for each class to look as on the other nodes."""
    disagrees: bool


def disagreements(nodes: Nodes) -> list[Disagreement]:
    """For each of the nodes that `merge` would take. Of two nodes that differ, neither is taken to be the odd one.

    Classes are compared one by one, so a site that merely has more faults does not disagree."""
    fleet = alike(nodes)
    names, feature_names = list(fleet), fleet[best_named(fleet)].names
    by_feature = [[node.class_table(feature) for node in fleet.values()] for feature in range(len(feature_names))]
    trusted, found = np.ones(len(names), bool), {}
    # An odd node makes the others look odd too, so it leaves the pool before they are judged.
    while True:
        distances, chance = np.array([_distances(tables, trusted) for tables in by_feature]).transpose(1, 2, 0)
        excess = distances - chance
        for at in np.flatnonzero(trusted).tolist():
            feature = excess[at].argmax()
            found[at] = Disagreement(names[at], feature_names[feature], float(distances[at, feature]), False)
        worst = int(np.where(trusted, excess.max(axis=1), -1).argmax())
        if trusted.sum() <= 2 or excess[worst].max() <= TOLERANCE:
            return [found[at] for at in range(len(names))]
        trusted[worst] = False
        found[worst] = Disagreement(names[worst], found[worst].feature, found[worst].distance, True)


def _distances(tables: list[tuple[NDArray, int]], trusted: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """For one feature and each node: its total variation from the trusted others, and about what chance would give."""
    cells = np.array([table for table, _ in tables], float)  # node, level, class
    rows = cells * 2.0 ** np.array([exponent for _, exponent in tables])[:, None, None]
    others = rows[trusted].sum(axis=0) - rows * trusted[:, None, None]
    own_rows, other_rows = rows.sum(axis=1), others.sum(axis=1)
    weights = own_rows * (other_rows > 0) / np.maximum(own_rows.sum(axis=1, keepdims=True), 1)
    gaps = np.abs(rows / np.maximum(own_rows, 1)[:, None] - others / np.maximum(other_rows, 1)[:, None])
    # A rescaled table is as noisy as its counters are small, however many rows it stands for.
    fewest = np.maximum(np.minimum(cells.sum(axis=1), other_rows), 1)
    chance = np.sqrt(cells.shape[1] / fewest) / 2
    return (weights * gaps.sum(axis=1) / 2).sum(axis=1), (weights * chance).sum(axis=1)
