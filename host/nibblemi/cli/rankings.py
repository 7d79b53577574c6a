"""A ranking as the commands show it."""

from typing import TYPE_CHECKING

from ..support.text import byte_size, counted
from .output import print_line, print_table

if TYPE_CHECKING:
    from ..result import Ranking


def summary(ranking: "Ranking") -> str:
    """One line on what was ranked, and how."""
    parts = [counted(ranking.rows, "row"), counted(ranking.features, "feature"), ranking.options.criterion]
    parts.append(f"{ranking.options.bits} bits")
    if ranking.ram_bytes is not None:
        capacity = ", ".join(f"{name} {size:,}" for name, size in ranking.capacity.items())
        parts += [
            f"{ranking.layout} layout" + (f" ({capacity})" if capacity else ""),
            f"{byte_size(ranking.ram_bytes)} of RAM",
        ]
    if ranking.passes:
        parts.append(counted(ranking.passes, "pass"))
    return ", ".join(parts)


def print_ranking(ranking: "Ranking") -> None:
    floor = ranking.noise_floor
    headings = ["pick", "feature", "index", "score", "relevance", "redundancy"]
    rows = []
    for at, values in enumerate(zip(ranking.scores, ranking.relevance, ranking.redundancy, strict=True)):
        rows.append([at + 1, ranking.names[at], ranking.indices[at], *(f"{value:.4f}" for value in values)])
        if floor is not None:
            rows[-1].append("below the noise floor" if ranking.relevance[at] <= floor else "")
    print_line(summary(ranking))
    if rows:
        print_table(headings if floor is None else [*headings, "note"], rows, left=("feature", "note"))
    else:
        print_line("No feature was picked.")
    if floor is not None:
        print_line(f"Noise floor: with shuffled labels the best feature reaches a relevance of {floor:.4f} bit.")
