"""How the search converged, and which features lead."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..support.text import printable
from .search import Checkpoint
from .selection import leaders

SHOWN = 20
NAME_LENGTH = 28


def convergence(
    history: Sequence[Checkpoint], names: list[str], relevance: NDArray, columns: NDArray, threshold: float, method: str
) -> Figure:
    """`names` and `relevance` are of all columns, and `columns` are those that were searched."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    progress, bars = figure.subplots(1, 2, width_ratios=(3, 2))

    iterations, kept, _ = zip(*history, strict=True)
    progress.plot(iterations, kept, drawstyle="steps-post")
    halvings = [before.iterations for before, after in pairwise(history) if after.pool < before.pool]
    if halvings:
        progress.vlines(halvings, 0, max(kept) + 1, colors="0.5", linestyles=":", label="weaker half dropped")
        progress.legend(loc="lower right")
    progress.set(xlabel="iterations", ylabel="features kept", xlim=(0, None), ylim=(0, max(kept) + 1))
    progress.yaxis.set_major_locator(MaxNLocator(integer=True))

    shown = leaders(relevance, columns)[:SHOWN]
    best = relevance[shown]
    rows = np.arange(len(best))
    bars.barh(rows, best, color=np.where(best > threshold, "C0", "0.75"))
    labels = [printable(names[j])[:NAME_LENGTH] for j in shown]
    bars.set_yticks(rows, labels, parse_math=False, fontsize="small")
    bars.axvline(threshold, color="black", linewidth=1)
    bars.invert_yaxis()
    bars.locator_params(axis="x", nbins=5)
    bars.set_xlabel("z-score against the dummies" if method == "paper" else "lead over the best dummy")
    return figure
