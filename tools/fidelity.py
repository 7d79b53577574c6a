"""The tables of docs/measurements/fidelity.md, and its picture. NIBBLEMI_DATA names the folder of public data sets."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from matplotlib.axes import Axes
from suites import SETS, markdown, public_set

from nibblemi import NibblemiWarning, compare
from nibblemi.cli.output import progress_bar
from nibblemi.options import Options
from nibblemi.quantiser.encoding import Coded
from nibblemi.ranking import shape_of
from nibblemi.study.agreement import floors
from nibblemi.study.problem import Problem, prepare_problem
from nibblemi.study.report import plots
from nibblemi.study.setting import Setting
from nibblemi.study.validation import Method, Trial, at_random, few_bit, first_picks, reference_of
from nibblemi.support import progress
from nibblemi.support.saving import save

RULES = ("halve-cell", "halve", "paper", "rescale", "rescale+16", "compact", "sample")
WIDTHS = (4, 6, 8, 12, 16)
RESERVOIRS = (32, 64, 128, 256, 512, 1024, 2048)
METHOD = Method("knn", balanced=False, seeds=20, capped=True, n_jobs=None)
PICTURE = Path(__file__).parent.parent / "docs/measurements/fidelity.svg"
LONG_STREAM = 1_000_000
# As legible on white as on near black.
GREY = "#787f89"


@cache
def problem(name: str, preset: str | None = "textbook") -> Problem:
    with warnings.catch_warnings(action="ignore", category=NibblemiWarning):
        return prepare_problem(*public_set(name), Options(k=10, preset=preset), None, 5, False, max_rows=0)


def setting(coded: Coded, rule: str, bits: int) -> Setting:
    """`sample` gets the RAM that pairs take at that width."""
    fitted = partial(Setting.fitted, shape_of(coded), coded.options, bits=bits)
    if rule == "sample":
        return fitted(rule, ram=fitted("rescale", layout="pairs").job.ram_bytes)
    return fitted(rule, layout="compact" if rule == "compact" else "pairs")


def keeping(coded: Coded, rows: int) -> Setting:
    largest = Setting.fitted(shape_of(coded), coded.options, "sample", bits=16)
    return replace(largest, job=replace(largest.job, reservoir=min(rows, largest.job.reservoir)))


def overlap_of(coded: Coded, tried: Setting) -> float:
    reference = reference_of(coded, "mrmr")
    return fmean(compare(tried.rank(coded, seed), reference).overlap for seed in tried.seeds(METHOD.seeds))


@cache
def overlap(name: str, rule: str, bits: int, preset: str | None = "textbook") -> float:
    coded = problem(name, preset).coded
    return overlap_of(coded, setting(coded, rule, bits))


def mean_overlap(rule: str, bits: int, preset: str | None = "textbook") -> float:
    return fmean(overlap(name, rule, bits, preset) for name in SETS)


def ram_growth(name: str) -> float:
    """Of 8-bit pairs, from the textbook's bins to the default's."""
    textbook, default = (
        setting(problem(name, preset).coded, "rescale", 8).job.ram_bytes for preset in ("textbook", None)
    )
    return default / textbook - 1


def mean_ram(make: Callable[[Coded], Setting]) -> float:
    return geometric_mean(make(problem(name).coded).job.ram_bytes for name in SETS)


@cache
def sample_point(rows: int) -> tuple[float, float]:
    sets = [problem(name).coded for name in SETS]
    return mean_ram(partial(keeping, rows=rows)), fmean(overlap_of(coded, keeping(coded, rows)) for coded in sets)


@cache
def floor(name: str) -> float:
    whole = problem(name).whole
    return floors(whole, {"mrmr": reference_of(whole, "mrmr")}, 0, METHOD)["mrmr"]


def same_picks(coded: Coded, rule: str) -> int:
    """How many picks are in the order of 64 bits, at 16, before the first that is not."""
    at = compare(setting(coded, rule, 16).rank(coded, 0), reference_of(coded, "mrmr")).parts_at
    return coded.k if at is None else at


def claim_one(name: str) -> list[str]:
    coded = problem(name).coded
    top = replace(coded, k=min(50, len(coded.levels)))
    cells = [f"{same_picks(top, rule)} of {top.k}" for rule in ("rescale", "halve", "paper")]
    if len(coded.levels) > 64:
        return [*cells, "", ""]
    # Repeating each row changes no probability and keeps the order, but fills the counters.
    rows = np.repeat(np.arange(len(coded.labels)), LONG_STREAM // len(coded.labels))
    long = replace(coded, codes=np.asfortranarray(coded.codes[rows]), labels=coded.labels[rows])
    return cells + [f"{same_picks(long, rule)} of {long.k}" for rule in ("rescale", "halve")]


CLAIM_TWO = ("64 bits", "paper", "halve-cell", "rescale", "rescale+16", "sample", "random")


def claim_two(name: str) -> list[float]:
    posed = problem(name)
    trials: dict[str, Trial] = {
        rule: partial(few_bit, setting(posed.coded, rule, 4), METHOD.seeds) for rule in CLAIM_TWO[1:-1]
    }
    trials |= {"64 bits": partial(first_picks, "mrmr", [10]), "random": partial(at_random, 10, METHOD.seeds)}
    scores = METHOD.accuracies(posed, trials)
    return [fmean(scores[column]) for column in CLAIM_TWO]


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 2) -> None:
    print(f"{title}\n")
    markdown(headings, ([f"{cell:.{digits}f}" if isinstance(cell, float) else cell for cell in row] for row in rows))


def draw(axes: Axes) -> None:
    labels = {
        "sample": "sample, 32 to 2,048 rows",
        "compact": "compact",
        "rescale+16": "rescale, 16-bit class tables",
        "rescale": "rescale (the default)",
        "halve": "halve",
        "halve-cell": "halve-cell",
    }
    for rule, label in labels.items():
        points = [sample_point(rows) for rows in RESERVOIRS]
        if rule != "sample":
            points = [(mean_ram(partial(setting, rule=rule, bits=bits)), mean_overlap(rule, bits)) for bits in WIDTHS]
        colour, marker = plots.STYLES[rule]
        axes.plot(*zip(*points, strict=True), color=colour, marker=marker, label=label, linewidth=2, markersize=6)
    level = fmean(map(floor, SETS))
    axes.axhline(level, color=GREY, linestyle="--", linewidth=1, zorder=1, label="64 bits on resampled rows")
    plots.ram_axis(axes, [4 * 1024, 64 * 1024])
    widths = axes.secondary_xaxis("top")
    places = [mean_ram(partial(setting, rule="rescale", bits=bits)) for bits in WIDTHS]
    widths.set_xticks(places, [*map(str, WIDTHS[:-1]), f"{WIDTHS[-1]} bits"])
    widths.minorticks_off()
    axes.set(
        ylim=(0.2, 1.03), ylabel="top-10 overlap with 64 bits", xlabel="RAM in KB (geometric mean of 12 data sets)"
    )
    axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5), labelspacing=0.9)


def main() -> None:
    progress.display.set(progress_bar)
    means = ([rule, *(mean_overlap(rule, bits) for bits in WIDTHS)] for rule in RULES)
    print_table("Mean overlap", ["rule", *(f"{bits} bits" for bits in WIDTHS)], means, 3)
    means = ([rule, *(mean_overlap(rule, bits, None) for bits in WIDTHS)] for rule in RULES[3:])
    print_table("Mean overlap, by default", ["rule", *(f"{bits} bits" for bits in WIDTHS)], means, 3)
    print("RAM of pairs, by default:", ", ".join(f"{name} {ram_growth(name):+.1%}" for name in SETS), "\n")
    columns = [(rule, bits) for bits in (4, 8) for rule in ("halve", "rescale", "rescale+16", "sample")]
    by_set = ([name, floor(name), *(overlap(name, *column) for column in columns)] for name in SETS)
    print_table("Overlap by set", ["set", "floor", *(f"{bits}: {rule}" for rule, bits in columns)], by_set)
    print(f"Mean floor: {fmean(map(floor, SETS)):.3f}\n")

    headings = ["set", "rescale", "halve", "paper", "long: rescale", "long: halve"]
    print_table("Picks in the order of 64 bits, at 16 bits", headings, ([name, *claim_one(name)] for name in SETS))
    scores = np.array([claim_two(name) for name in SETS])
    changes = np.vstack([scores, scores.mean(axis=0)])
    rows = (
        [name, f"{row[0]:.3f}", *(f"{change:+.3f}" for change in row[1:] - row[0])]
        for name, row in zip([*SETS, "mean"], changes, strict=True)
    )
    print_table("Accuracy at 64 bits, and its change at 4 bits", ["set", *CLAIM_TWO], rows)

    colours = dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), GREY)
    style = colours | {"grid.color": GREY, "grid.alpha": 0.2, "font.size": 10.5, "svg.fonttype": "path"}
    save(PICTURE, plots.svg(draw, (8.2, 3.8), **style))


if __name__ == "__main__":
    main()
