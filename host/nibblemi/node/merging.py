"""Pools the counts of many nodes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..errors import DataError, OptionError
from ..fewbit import saved
from ..fewbit.fixed import Block
from ..fewbit.job import Job
from .counts import Counts, Format
from .differences import difference
from .node import Node

Nodes = Iterable[Node | bytes] | Mapping[str, Node | bytes]


def merge(nodes: Nodes, *, same_size: bool = False) -> Node:
    """One node with the counts of all these, or of their saved states. They must have the same edges and classes.

    The result is exact as long as no counter has been rescaled. It has 16-bit counters, and a reservoir as large as
    the nodes' rows allow; with `same_size` it has the first node's, so that a board with that job can resume from it.
    Errors name a node by its position, or by its key if `nodes` is a mapping.

    >>> first, second = (Node.from_data([[0], [1]], ["off", "on"]) for _ in range(2))
    >>> merge([first.push([[0], [1]], ["off", "on"]), second.push([[1]], ["on"])]).class_rows
    {'off': 1, 'on': 2}
    """
    named = alike(nodes)
    fleet, schema = list(named.values()), named[best_named(named)].schema
    rows = [node.rows for node in fleet]
    if sum(rows) > _core.MAX_ROWS:
        raise DataError(f"These nodes have counted {sum(rows):,} rows, and a node holds at most {_core.MAX_ROWS:,}.")
    first = saved.opened(fleet[0].save()).job
    wide = replace(first, bits=16, relevance_bits=16)
    totals = cells = np.zeros(1, np.uint64)
    stuck, reservoirs, unfinished = [], [], []
    for node in fleet:
        counts = _counts_in(node.save())
        totals, cells = totals + counts.totals, cells + counts.cells
        stuck += [counts.stuck] if node.rows else []
        reservoirs.append(counts.reservoir)
        unfinished.append(counts.unfinished)
    rest = _counted(wide, np.concatenate(unfinished))

    job = first if same_size else replace(wide, reservoir=_even_size(first, rows, reservoirs))
    job = replace(job, shape=job.shape._replace(rows=sum(rows)))
    if job.ram_bytes > _core.MAX_RAM:
        raise DataError("The pooled tables would be too large with 16-bit counters: merge with same_size.")
    stuck = stuck or [counts.stuck]
    pooled = Counts(
        np.where((np.array(stuck) == stuck[0]).all(axis=0), stuck[0], _core.VARIES).astype(np.uint8),
        totals,
        # Rounding can make a node's cell stand for more rows than there were.
        np.minimum(cells + rest.cells, sum(rows) - len(rest.unfinished)),
        _drawn(job, rows, reservoirs),
        rest.unfinished,
    )
    return Node.load(saved.with_counts(job, Format(job).written(pooled) + schema.written()))


def alike(nodes: Nodes) -> dict[str, Node]:
    """The nodes by name, if their counts mean the same."""
    if isinstance(nodes, bytes | str) or not isinstance(nodes, Iterable):
        raise OptionError("Give a list of nodes or of saved states, such as [first, second].")
    given = nodes.items() if isinstance(nodes, Mapping) else ((f"Node {at}", node) for at, node in enumerate(nodes))
    fleet: dict[str, Node] = {}
    for name, node in given:
        try:
            fleet[str(name)] = node if isinstance(node, Node) else Node.load(node)
        except DataError as error:
            raise DataError(f"{name}: {error}") from error
    if not fleet:
        raise DataError("There are no nodes to merge.")
    first_name = best_named(fleet)
    first = fleet[first_name]
    for name, node in fleet.items():
        if node.calibrating:
            raise DataError(f"{name} is still learning its edges, and has no counts.")
        if fault := difference(first.job, node.job, first.names) or first.schema.difference(node.schema):
            raise DataError(f"{name} cannot be merged with {first_name}: {fault}. Give all nodes one exported job.")
    return fleet


def best_named(fleet: dict[str, Node]) -> str:
    """The first node that knows most. Pulled state lacks the categories, and what a board saved itself all names."""
    schemas = {name: node.schema for name, node in fleet.items()}
    known = {name: (schema.named, schema.classes_named, bool(schema.categories)) for name, schema in schemas.items()}
    return max(known, key=known.__getitem__)


def _counts_in(state: bytes) -> Counts:
    job, _, contents = saved.opened(state)
    return Format(job).read(contents, job.shape.rows)


def _counted(job: Job, rows: NDArray[np.uint8]) -> Counts:
    """The nodes' unfinished blocks make whole ones together."""
    block = Block(replace(job, calibration_rows=0))
    block.push(rows[:, :-1], rows[:, -1])
    return _counts_in(_core.save(block.memory, 0))


def _even_size(job: Job, rows: list[int], reservoirs: list[NDArray[np.uint8]]) -> int:
    """The largest reservoir in which every row of every node is equally likely."""
    if not job.reservoir:
        return 0
    sizes = [len(held) * sum(rows) // seen for held, seen in zip(reservoirs, rows, strict=True) if len(held) < seen]
    words = min(sizes) // 32 if sizes else math.ceil(max(sum(rows), job.reservoir) / 32)
    return min(32 * words, _core.MAX_RESERVOIR)


def _drawn(job: Job, rows: list[int], reservoirs: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """From each node in proportion to the rows that it has seen."""
    if not job.reservoir or not sum(rows):
        return reservoirs[0]
    size = min(job.reservoir, sum(rows))
    shares = np.diff([0, *(seen * size // sum(rows) for seen in np.cumsum(rows).tolist())])
    random = np.random.default_rng(job.seed)
    # A node with a smaller reservoir than the first may have to give some rows twice.
    drawn = [
        held if share == len(held) else held[random.choice(len(held), share, replace=share > len(held))]
        for held, share in zip(reservoirs, shares, strict=True)
    ]
    return np.concatenate(drawn)
