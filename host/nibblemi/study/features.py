"""How many features to keep, and which parts of the board they need."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from ..errors import OptionError
from ..options import Options
from ..quantiser.columns import find_columns
from .problem import Problem
from .validation import Method, Trial, at_random, exact_picks, first_picks, picks_among

COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200)
RANDOM_DRAWS = 2


@dataclass(frozen=True)
class Curve:
    """Accuracy against the number of features. The lists are parallel."""

    k: list[int]
    picked: dict[str, list[float]]
    """At 64 bits, by criterion."""
    random: list[float]


@dataclass(frozen=True)
class Part:
    """A sensor, and the accuracy of up to k features picked at 64 bits without its columns, or from them alone."""

    name: str
    columns: list[str]
    picks: list[str]
    """Its columns among the picks from all features."""
    without: float
    alone: float


def curve_of(problem: Problem, criteria: list[str], method: Method) -> Curve:
    k, fewest = problem.coded.k, max(1, len(problem.coded.keep))
    most = min(problem.table.width, max(3 * k, 30))
    counts = sorted({fewest, k, most, *(count for count in COUNTS if fewest < count < most)})
    trials: dict[int | str, Trial] = {criterion: partial(first_picks, criterion, counts) for criterion in criteria}
    trials |= {count: partial(at_random, count, method.seeds if count == k else RANDOM_DRAWS) for count in counts}
    scores = method.accuracies(problem, trials)
    picked = {criterion: scores[criterion] for criterion in criteria}
    return Curve(counts, picked, [fmean(scores[count]) for count in counts])


def find_parts(sensors: Mapping[str, Any], names: list[str]) -> dict[str, list[int]]:
    if not isinstance(sensors, Mapping):
        raise OptionError(f"sensors must map each part's name to its columns, as in {{'gyro': 'g*'}}, not {sensors!r}.")
    return {
        str(name): sorted(find_columns(f"sensor {name}", Options(only=wanted).only, names))
        for name, wanted in sensors.items()
    }


def study_parts(problem: Problem, parts: dict[str, list[int]], criterion: str, method: Method) -> list[Part]:
    names, picks = problem.coded.names, exact_picks(problem.whole, criterion)
    trials: dict[tuple[str, str], Trial] = {}
    for name, own in parts.items():
        trials[name, "without"] = partial(picks_among, criterion, sorted(set(range(len(names))) - set(own)))
        trials[name, "alone"] = partial(picks_among, criterion, own)
    scores = method.accuracies(problem, trials)
    return [
        Part(
            name=name,
            columns=[names[feature] for feature in own],
            picks=[names[feature] for feature in picks if feature in own],
            without=scores[name, "without"][0],
            alone=scores[name, "alone"][0],
        )
        for name, own in parts.items()
    ]
