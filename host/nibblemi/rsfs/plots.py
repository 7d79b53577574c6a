"""How the search converged, and which features lead."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..support.text import printable
from .search import Checkpoint

SHOWN = 20
NAME_LENGTH = 28


def convergence(
    history: Sequence[Checkpoint], names: Sequence[str], relevance: NDArray, threshold: float, unit: str
) -> Figure:
    """`names` and `relevance` are those of the features, best first. `unit` says what relevance is."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    progress, leaders = figure.subplots(1, 2, width_ratios=(3, 2))

    iterations, kept, _ = zip(*history, strict=True)
    progress.plot(iterations, kept, drawstyle="steps-post")
    halvings = [before.iterations for before, after in pairwise(history) if after.pool < before.pool]
    if halvings:
        progress.vlines(halvings, 0, max(kept) + 1, colors="0.5", linestyles=":", label="weaker half dropped")
        progress.legend(loc="lower right")
    progress.set(xlabel="iterations", ylabel="features kept", xlim=(0, None), ylim=(0, max(kept) + 1))
    progress.yaxis.set_major_locator(MaxNLocator(integer=True))

    best = relevance[:SHOWN]
    rows = np.arange(len(best))
    leaders.barh(rows, best, color=np.where(best > threshold, "C0", "0.75"))
    labels = [printable(name)[:NAME_LENGTH] for name in names[:SHOWN]]
    leaders.set_yticks(rows, labels, parse_math=False, fontsize="small")
    leaders.axvline(threshold, color="black", linewidth=1)
    leaders.invert_yaxis()
    leaders.locator_params(axis="x", nbins=5)
    leaders.set_xlabel(unit)
    return figure
