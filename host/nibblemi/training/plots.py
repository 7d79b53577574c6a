"""Accuracy against cost."""

from functools import partial

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator

from ..support.plots import FAINT, INK, PALETTE, svg
from .findings import Alternative, Findings

COSTS = {"instructions": "instructions", "ram": "bytes of RAM", "flash": "bytes of flash"}


def _value(one: Alternative, cost: str) -> int:
    """A model that fits in registers takes no RAM, and a logarithmic axis has no 0."""
    return max(getattr(one.cost, cost), 1)


def _draw(result: Findings, cost: str, axes: Axes) -> None:
    for (colour, marker), kind in zip(PALETTE, ("linear", "tree"), strict=False):
        if own := [one for one in result.alternatives if one.model.classifier.kind == kind]:
            costs = [_value(one, cost) for one in own]
            axes.plot(costs, [one.balanced_accuracy for one in own], marker, color=colour, label=kind)
    ring = {"markersize": 12, "markerfacecolor": "none", "color": INK}
    axes.plot(_value(result.chosen, cost), result.balanced_accuracy, "o", label="chosen", **ring)  # type: ignore[arg-type]
    if result.at_chance:
        axes.axhline(1 / len(result.classes), color=FAINT, linestyle=":", label="guessing")
    costs = [_value(one, cost) for one in result.alternatives]
    axes.set(xscale="log", xlabel=COSTS[cost], ylabel="held-out balanced accuracy")
    axes.set_xlim(min(costs) / 2, max(costs) * 2)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(costs) < 50 * min(costs) else (1,)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(y=0.1)
    axes.legend()


def figure(result: Findings) -> Figure:
    whole = Figure((12, 3.8), layout="tight")
    for at, cost in enumerate(COSTS, 1):
        _draw(result, cost, whole.add_subplot(1, len(COSTS), at))
    return whole


def report_plots(result: Findings) -> list[tuple[str, Markup]]:
    """Each with its caption."""
    return [(f"Accuracy against {name}", svg(partial(_draw, result, cost))) for cost, name in COSTS.items()]
