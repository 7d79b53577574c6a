"""The report's plots, as SVG whose text stays text."""

import math
from collections.abc import Iterable, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from ...support.plots import FAINT, GRID, INK, PALETTE, svg
from ...support.text import printable
from ..defaults import RULES
from ..measurement import Measured
from ..outcome import Outcome
from .wording import no_features

STYLES = dict(zip(RULES, PALETTE, strict=False))
LONGEST_NAME = 18
MOST_RANKS = 15


def ram_axis(axes: Axes, sizes: Sequence[float]) -> None:
    low, high = math.floor(math.log2(min(sizes))), math.ceil(math.log2(max(sizes)))
    axes.set_xscale("log", base=2)
    axes.set_xticks([2**power for power in range(low, high + 1, math.ceil((high - low + 1) / 7))])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size / 1024:,g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("RAM (KB)")


def _level(axes: Axes, levels: Iterable[tuple[str, float | None, str]]) -> None:
    for label, value, dashes in levels:
        if value is not None:
            axes.axhline(value, color=FAINT, linestyle=dashes, linewidth=1.1, zorder=1.5, label=f"{label}: {value:.3f}")
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_")]
    axes.legend(handles=lines, loc="lower left", bbox_to_anchor=(-0.02, 1), ncols=2, fontsize=8.5, borderaxespad=0.2)


def against(study: Outcome, results: list[Measured], measure: str, cost: str) -> str:
    """`overlap` or `accuracy`, against `bits` or `ram_bytes`. The bands reach down to the worst seed."""
    criterion, base = results[0].setting.job.criterion, study.baselines

    def draw(axes: Axes) -> None:
        for rule, (colour, marker) in STYLES.items():
            points = [result.to_dict() for result in results if result.setting.rule == rule]
            x, y, least = ([point[key] for point in points] for key in (cost, measure, f"least_{measure}"))
            axes.plot(x, y, color=colour, marker=marker)
            axes.fill_between(x, least, y, color=colour, alpha=0.13, linewidth=0)
        if study.beats_baselines and study.recommended in results:
            best = study.recommended.to_dict()
            axes.plot(best[cost], best[measure], "o", markersize=14, fillstyle="none", color=INK)
        costs = sorted({result.to_dict()[cost] for result in results})
        if cost == "bits":
            axes.set(xticks=costs, xlabel="bits in a counter")
        else:
            ram_axis(axes, costs)
        if measure == "overlap":
            axes.set(ylim=(-0.03, 1.06), ylabel="overlap with 64 bits")
            _level(axes, [("64 bits on resampled rows", base.floor[criterion], "--")])
        else:
            axes.set_ylabel(study.score_name)
            _level(axes, [("64 bits", base.exact[criterion], "--"), ("random features", base.random_features, ":")])
            # A scale that magnifies thousandths would make noise look like a finding.
            low, high = axes.get_ylim()
            axes.set_ylim(min(low, high - 0.05), high + (high - low) * 0.03)

    return svg(draw)


def accuracy_against_k(study: Outcome) -> str:
    curve, base = study.curve, study.baselines

    def draw(axes: Axes) -> None:
        for (criterion, scores), (colour, marker) in zip(curve.picked.items(), PALETTE, strict=False):
            axes.plot(curve.k, scores, color=colour, marker=marker, label=f"{criterion} at 64 bits")
        axes.plot(curve.k, curve.random, color=FAINT, marker=".", label="random features")
        enough = curve.picked[study.criterion][curve.k.index(study.enough_features)]
        axes.plot(study.enough_features, enough, "o", markersize=14, fillstyle="none", color=INK)
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.set(xlabel="features kept", ylabel=study.score_name)
        guess = no_features(study.score_name).removeprefix("the ")
        _level(axes, [("all features", base.all_features, "--"), (guess, base.commonest_class, ":")])

    return svg(draw, (4.4, 3.4))


def rank_moves(study: Outcome, results: list[Measured]) -> str:
    """A line for each 64-bit pick, through the settings of one rule."""
    names = study.references[results[0].setting.job.criterion].names[:MOST_RANKS]
    count, sampled = len(names), RULES[results[0].setting.rule].by_ram
    steps = [f"{one.setting.job.reservoir if sampled else one.setting.job.bits:,}" for one in results]

    def draw(axes: Axes) -> None:
        colours = matplotlib.colormaps["tab10"]
        for at, name in enumerate(map(printable, names)):
            ranks = [min(result.agreement.ranks[at] or math.inf, count + 1.5) for result in results]
            axes.plot([*ranks, at + 1], color=colours(at % 10), marker="o")
            label = name if len(name) <= LONGEST_NAME else f"{name[:9]}…{name[-8:]}"
            axes.annotate(label, (len(steps), at + 1), (8, 0), textcoords="offset points", va="center", color=INK)
        axes.axhspan(count + 0.75, count + 2.2, color=GRID, linewidth=0, zorder=0)
        axes.set_yticks([*range(1, count + 1), count + 1.5], [*map(str, range(1, count + 1)), "later"])
        axes.set_xticks(range(len(steps) + 1), [*steps, "exact"], rotation=45 if sampled else 0)
        axes.set(ylim=(count + 2.2, 0.4), ylabel="rank", xlabel="rows sampled" if sampled else "bits in a counter")
        axes.grid(False)

    return svg(draw, (4.4, max(2.4, 1.1 + 0.23 * count)))
