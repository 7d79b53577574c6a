"""Naive Bayes from the class tables of the picks."""

from .criteria import B
from .portable import TYPE_CHECKING
from .tables import Tables

if TYPE_CHECKING:
    from collections.abc import Iterable

MARGIN_UNIT = 1024
"""One bit."""


def predict(tables: Tables, codes: "Iterable[tuple[int, int]]") -> "tuple[int, int]":
    """The likeliest class and its margin, from pairs of a pick and its code. There must be rows."""
    logarithm = tables.job.logarithm

    def cost(count: int, total: int) -> int:
        return ((logarithm.log(total) - logarithm.log(count)) & 0xFFFFFFFF) >> 17

    labels = [label for label in range(tables.classes) if tables.rows_of(label)]
    costs = {label: cost(tables.rows_of(label), tables.rows) for label in labels}
    for feature, code in codes:
        levels = tables.levels[feature]
        table = tables.table(feature) if 0 <= code < levels else None
        if table is None:
            continue
        for label, total in enumerate(table.margin(B)):
            if label in costs:
                costs[label] += cost(2 * table[code * table.sides[1] + label] + 1, 2 * total + levels)
    ranked = sorted((costs[label], label) for label in labels)
    return ranked[0][1], ranked[1][0] - ranked[0][0] if len(ranked) > 1 else 0
