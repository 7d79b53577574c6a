"""How the search converged, and which features lead."""

from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..evaluation.fitting import feature_names
from ..support.text import printable
from .selector import RSFS

SHOWN = 20
NAME_LENGTH = 28


def convergence(selector: RSFS) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    progress, leaders = figure.subplots(1, 2, width_ratios=(3, 2))

    iterations, kept, _ = zip(*selector.history_, strict=True)
    progress.plot(iterations, kept, drawstyle="steps-post")
    halvings = [before.iterations for before, after in pairwise(selector.history_) if after.pool < before.pool]
    if halvings:
        progress.vlines(halvings, 0, max(kept) + 1, colors="0.5", linestyles=":", label="weaker half dropped")
        progress.legend(loc="lower right")
    progress.set(xlabel="iterations", ylabel="features kept", xlim=(0, None), ylim=(0, max(kept) + 1))
    progress.yaxis.set_major_locator(MaxNLocator(integer=True))

    best, names = selector._leaders()[:SHOWN], feature_names(selector)
    rows = np.arange(len(best))
    leaders.barh(rows, selector.relevance_[best], color=np.where(selector.get_support()[best], "C0", "0.75"))
    leaders.set_yticks(rows, [printable(names[j])[:NAME_LENGTH] for j in best], parse_math=False, fontsize="small")
    leaders.axvline(selector.threshold_, color="black", linewidth=1)
    leaders.invert_yaxis()
    leaders.locator_params(axis="x", nbins=5)
    leaders.set_xlabel("z-score against the dummies" if selector.method == "paper" else "lead over the best dummy")
    return figure
