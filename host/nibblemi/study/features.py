"""How many features to keep, and which parts of the board they need."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np

from ..errors import OptionError
from ..options import Options
from ..quantiser.columns import find_columns
from .problem import Problem
from .validation import Method, Trial, at_random, exact_picks, first_picks, picks_among

COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200)
RANDOM_DRAWS = 2


@dataclass(frozen=True)
class Curve:
    """The score against the number of features. The lists are parallel."""

    k: list[int]
    picked: dict[str, list[float]]
    """At 64 bits, by criterion."""
    random: list[float]


@dataclass(frozen=True)
class Part:
    """A sensor, and the best score of 64-bit picks without its columns, or from them alone.

    Each is the best over the criteria and the numbers of features, which is given beside it."""

    name: str
    columns: list[str]
    """Without those that drift."""
    picks: list[str]
    """Its columns among the picks from all features."""
    without: float
    without_k: int
    alone: float
    alone_k: int
    alone_picks: list[str]


def _counts(problem: Problem) -> list[int]:
    k, fewest = problem.coded.k, max(1, len(problem.coded.keep))
    most = min(problem.table.width, max(3 * k, 30))
    return sorted({fewest, k, most, *(count for count in COUNTS if fewest < count < most)})


def curve_of(problem: Problem, criteria: list[str], method: Method) -> Curve:
    k, counts = problem.coded.k, _counts(problem)
    trials: dict[int | str, Trial] = {criterion: partial(first_picks, criterion, counts) for criterion in criteria}
    trials |= {count: partial(at_random, count, method.draws if count == k else RANDOM_DRAWS) for count in counts}
    scores = method.accuracies(problem, trials)
    picked = {criterion: scores[criterion] for criterion in criteria}
    return Curve(counts, picked, [fmean(scores[count]) for count in counts])


def find_parts(sensors: Mapping[str, Any], names: list[str], used: list[int]) -> dict[str, set[int]]:
    """Where each part's used columns are in X. `names` are those of all its columns."""
    if not isinstance(sensors, Mapping):
        raise OptionError(f"sensors must map each part's name to its columns, as in {{'gyro': 'g*'}}, not {sensors!r}.")
    parts = {}
    for part, wanted in sensors.items():
        columns = set(find_columns(f"sensor {part}", Options(keep=wanted).keep, names)).intersection(used)
        if not columns:
            raise OptionError(f"sensor {part} names no column that only and drop leave in the study.")
        parts[str(part)] = columns
    return parts


def study_parts(
    problem: Problem, parts: dict[str, set[int]], criteria: list[str], lead: str, method: Method
) -> list[Part]:
    """`lead` is the criterion of `Part.picks`."""
    if not parts:
        return []
    names = problem.coded.names
    own = {part: tuple(j for j, column in enumerate(problem.columns) if column in parts[part]) for part in parts}
    others = {part: tuple(j for j, column in enumerate(problem.columns) if column not in parts[part]) for part in parts}
    counts = {features: _counts_among(problem, features) for features in (*own.values(), *others.values())}
    trials = {features: partial(picks_among, criteria, features, counts[features]) for features in counts}
    scores = method.accuracies(problem, trials)
    picks = exact_picks(problem.whole, lead)

    def best(features: tuple[int, ...]) -> tuple[float, int, str]:
        """A tie goes to fewer features."""
        k, criterion = list(product(counts[features], criteria))[np.argmax(scores[features])]
        return max(scores[features]), k, criterion

    def part_of(part: str) -> Part:
        without, without_k, _ = best(others[part])
        alone, alone_k, criterion = best(own[part])
        everything = np.arange(problem.table.rows)
        alone_picks = exact_picks(problem.part(everything, own[part]), criterion, alone_k) if alone_k else []
        return Part(
            name=part,
            columns=[names[j] for j in own[part]],
            picks=[names[j] for j in picks if j in own[part]],
            without=without,
            without_k=without_k,
            alone=alone,
            alone_k=alone_k,
            alone_picks=[names[j] for j in alone_picks],
        )

    return list(map(part_of, parts))


def _counts_among(problem: Problem, features: tuple[int, ...]) -> list[int]:
    fewest = max(1, len(set(problem.coded.keep) & set(features)))
    most = _counts(problem)[-1]
    counts = (min(max(count, fewest), most, len(features)) for count in (*COUNTS, problem.coded.k))
    return sorted(set(counts))
