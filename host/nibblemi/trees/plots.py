"""What each setting of each method keeps and removes."""

from itertools import groupby
from operator import itemgetter

import numpy as np
from matplotlib.figure import Figure

from .defaults import METHODS
from .trials import harmonic_mean


def against_eps(curve: list[tuple[float, float, float]], used: float) -> Figure:
    eps, mr, ar = zip(*curve, strict=True)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(eps, ar, "o-", markersize=4, label="AR: accuracy kept")
    axes.plot(eps, mr, "s-", markersize=4, label="MR: leaves removed")
    axes.plot(eps, list(map(harmonic_mean, mr, ar)), "--", color="0.4", label="harmonic mean")
    if used < np.inf:
        axes.axvline(used, color="black", linewidth=1, linestyle=":", label=f"eps used: {used:g}")
    axes.set(xscale="log", xlabel="eps (smaller removes more values)", ylabel="on held-out rows")
    ticks = [tick for tick in (0.5, 1, 2, 3, 5, 8, 12) if min(eps) <= tick <= max(eps)]
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.set_ylim(bottom=min(0, *mr) - 0.02)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize="small")
    return figure


def against_leaves(points: list[tuple[str, float, float]], leaves: int) -> Figure:
    """`points` are (method, leaves, AR), and `leaves` are those of the model."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for method, own in groupby(points, key=itemgetter(0)):
        _, sizes, ratios = zip(*own, strict=True)
        axes.plot(sizes, ratios, "o-", markersize=4, label=METHODS[method].phrase)
    axes.axvline(leaves, color="black", linewidth=1, linestyle=":", label=f"the model: {leaves:,}")
    axes.set(xscale="log", xlabel="leaves", ylabel="AR: accuracy kept, on held-out rows")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize="small")
    return figure
