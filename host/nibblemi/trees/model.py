"""A fitted tree with all that predicting and exporting need, free of scikit-learn."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..quantiser.columns import Table
from ..quantiser.samples import sample_fault
from ..traits import RAW_SAMPLE_TYPES
from .bins import Bins
from .tree import Tree


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree
    bins: Bins
    columns: NDArray[np.intp]
    """Where each feature of the tree and the bins is among all the columns."""
    names: list[str]
    """Of all the columns."""
    classes: NDArray
    sample_faults: dict[str, str | None]
    """For each type of sample, why a chip could not use it."""

    @classmethod
    def of(cls, tree: Tree, bins: Bins, table: Table, columns: Sequence[int], classes: NDArray) -> "Model":
        numeric = [j for j in tree.tested if bins.quantiser.categories[j] is None]
        edges = {columns[j]: bins.quantiser.edges[j][tree.edges_used(j)] for j in numeric}
        faults = {samples: first_fault(table, edges, samples) for samples in RAW_SAMPLE_TYPES}
        return cls(tree, bins, np.array(columns), table.names(), classes, faults)


def first_fault(table: Table, edges: Mapping[int, Iterable[float]], samples: str) -> str | None:
    """Why one of the columns, each given with its edges, cannot be samples of that type."""
    names, data = table.names(), table.data
    for j, own in edges.items():
        values = data.data[data.indptr[j] : data.indptr[j + 1]] if table.sparse else table.read(slice(j, j + 1))
        if not isinstance(values, np.ndarray):
            continue
        # The header always takes INT16_MIN for a gap, so each column is judged as if it had one.
        if fault := sample_fault(np.append(values, np.nan), names[j], samples, own):
            return fault
    return None
