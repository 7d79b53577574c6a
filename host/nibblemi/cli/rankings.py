"""A ranking as the commands show it."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

from ..support.text import byte_size, counted
from .output import print_line, print_table

if TYPE_CHECKING:
    from ..result import Ranking


def summary(ranking: "Ranking") -> str:
    """One line on what was ranked, and how."""
    parts = [counted(ranking.rows, "row"), counted(ranking.features, "feature"), ranking.options.criterion]
    parts.append(f"{ranking.options.bits} bits")
    if ranking.options.preset:
        parts.append(f"{ranking.options.preset} preset")
    if ranking.ram_bytes is not None:
        capacity = ", ".join(f"{name} {size:,}" for name, size in ranking.capacity.items())
        parts += [
            f"{ranking.layout} layout" + (f" ({capacity})" if capacity else ""),
            f"{byte_size(ranking.ram_bytes)} of RAM",
        ]
    if ranking.passes:
        parts.append(counted(ranking.passes, "pass"))
    return ", ".join(parts)


def marks(ranking: "Ranking") -> list[str]:
    """For each pick, what speaks against it, if anything."""
    below = ranking.below_noise_floor or [False] * len(ranking)
    words = ("no better than chance", "below the noise floor")
    return ["; ".join(compress(words, holds)) for holds in zip(ranking.by_chance, below, strict=True)]


def print_ranking(ranking: "Ranking") -> None:
    columns: dict[str, Sequence[object]] = {
        "pick": range(1, len(ranking) + 1),
        "feature": ranking.names,
        "index": ranking.indices,
        "score": _in_bits(ranking.scores),
        "relevance": _in_bits(ranking.relevance),
        "redundancy": _in_bits(ranking.redundancy),
    }
    floors_differ = any(floor != ranking.noise_floor for floor in ranking.noise_floors or ())
    if floors_differ:
        columns["noise floor"] = _in_bits(ranking.noise_floors or [])
    if any(notes := marks(ranking)):
        columns["note"] = notes
    print_line(summary(ranking))
    if ranking.indices:
        print_table(list(columns), zip(*columns.values(), strict=True), left=("feature", "note"))
    else:
        print_line("No feature was picked.")
    if ranking.noise_floor is not None:
        own = " Features that drift less, or have fewer levels, have lower floors." if floors_differ else ""
        print_line(
            f"Noise floor: by chance the best feature reaches a relevance of {ranking.noise_floor:.4f} bit.{own}"
        )
    for note in ranking.notes:
        print_line(note)


def _in_bits(values: list[float]) -> list[str]:
    return [f"{value:.4f}" for value in values]
