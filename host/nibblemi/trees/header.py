"""A fitted tree and its bins as a C header."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._learners import LEAF, SHARE_BITS
from ..errors import DataError, OptionError
from ..support.checks import require_choice
from ..support.templates import render_c
from ..traits import RAW_SAMPLE_TYPES
from .model import Model
from .tree import Tree

if TYPE_CHECKING:
    from ..data import Windowing


def check_samples(samples: str, window: "Windowing | None") -> None:
    require_choice("samples", samples, RAW_SAMPLE_TYPES)
    if window and samples != "float32":
        raise OptionError("Window features are float32 samples.")


def header(model: Model, prefix: str, samples: str, window: "Windowing | None") -> str:
    check_samples(samples, window)
    if fault := model.sample_faults[samples]:
        raise DataError(fault)
    tree, bins, columns, names, classes = model.tree, model.bins, model.columns, model.names, model.classes
    used, is_test = tree.tested.tolist(), tree.feature != LEAF
    edges = [_order(bins.device_edges(feature, tree.edges_used(feature), samples)) for feature in used]
    window_source = None
    if window and used:
        from ..data import window_c

        window_source = window_c(window, [names[j] for j in columns[used]], prefix)
    return render_c(
        __file__,
        "model.h.jinja",
        prefix,
        floats=samples == "float32",
        tree=tree,
        width=len(names),
        classes=classes,
        features=[
            (columns[j], names[columns[j]], bins.quantiser.categories[j] or [], int(tree.levels[j])) for j in used
        ],
        edges=[edge for own in edges for edge in own],
        starts=np.cumsum([0, *map(len, edges)]).tolist(),
        nodes=np.where(is_test, len(classes) + np.cumsum(is_test) - 1, tree.votes.argmax(axis=1)).tolist(),
        tested=np.searchsorted(used, tree.feature[is_test]).tolist(),
        first=tree.first[is_test].tolist(),
        ranges=_ranges(tree),
        share_bits=SHARE_BITS,
        window_source=window_source,
    )


def _ranges(tree: Tree) -> list[int] | None:
    """Each binary test's lowest and highest bin. The header holds only the edges in use, so its bins are wider."""
    if tree.ranges is None:
        return None
    edges = {feature: tree.edges_used(feature) for feature in tree.tested}
    tests = np.flatnonzero(tree.feature != LEAF)
    return [int(end) for node in tests for end in np.searchsorted(edges[tree.feature[node]], tree.ranges[node])]


def _order(edges: NDArray) -> list[int]:
    """Integers that sort as the edges do."""
    if edges.dtype == np.int16:
        return edges.tolist()
    return (np.abs(edges).view(np.int32) * np.where(edges < 0, -1, 1)).tolist()
