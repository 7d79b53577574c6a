"""What chance reaches: the floor under relevance, and which picks are informative. Always from exact counts."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..options import Options
from ..quantiser.balance import has_rare_class
from ..quantiser.encoding import Coded
from ..quantiser.sparse import SparseCodes
from ..result import Picks
from ..support import progress
from ..support.workers import ALONE, Workers
from .counts import Counts
from .reference import TIE
from .runs import Stretches, rotated, shuffled_runs, stretches_of

# On pure noise, the true labels beat this many shuffles once in 100.
SHUFFLES = 99
FALSE_ALARMS = 1 / (SHUFFLES + 1)
# The p-value that a test of conditional information must reach.
SIGNIFICANCE = 0.001
# The search ends once picks of noise outnumber the informative ones since the last cut by this many.
PATIENCE = 5

Shuffle = Callable[[NDArray[np.uint8], np.random.Generator], NDArray[np.uint8]]
Column = tuple[NDArray[np.uint8], int]
"""Codes, and the number of levels."""


class Verdict(NamedTuple):
    places: list[int]
    """Of the picks to keep, from 0."""
    is_final: bool
    """Whether further picks would change nothing."""


class GTest(NamedTuple):
    """For each feature: the G statistic, which is 2 N ln 2 times an information, and its degrees of freedom."""

    g: NDArray[np.float64]
    df: NDArray[np.float64]

    def p_values(self, design_effects: Any = 1) -> NDArray[np.float64]:
        from scipy.special import chdtrc

        return chdtrc(self.df, self.g / design_effects)


class Noise:
    """Each part is found when first asked for, and then kept."""

    def __init__(self, coded: Coded, options: Options) -> None:
        self.coded, self.options = coded, options
        self.classes = len(coded.classes)

    @cached_property
    def floors(self) -> NDArray[np.float64]:
        """For each feature, the relevance that it must beat.

        Drift is allowed for in three ways, which all err on the high side, so the lowest serves. A design effect is too
        large for a slow trend. Moved labels still resemble the true ones, and so catch a part of any real relevance."""
        if not self.drifts:
            return self._shuffled_floors
        # Edges that were chosen for the few runs of a rare class fit them better than they fit any rotation.
        moves = [shuffled_runs] if has_rare_class(self.coded.class_rows) else [shuffled_runs, rotated]
        by_runs = min(self._highest_and_mean("Moving labels", move)[0].max() for move in moves)
        return np.maximum(self._shuffled_floors, np.minimum(self._shuffled_floors * self._design_effects, by_runs))

    @property
    def drifts(self) -> bool:
        """Whether the floor of any feature allows for drift."""
        return bool(np.any(self._design_effects != 1))

    @cached_property
    def too_few_runs(self) -> bool:
        """Whether features drift, and the classes come in too few runs for the floors to allow for it fully."""
        if not (self._stretches and self._stretches.too_few_runs):
            return False
        return bool(self._drift.p_values().min() * len(self.coded.levels) < FALSE_ALARMS)

    def is_settled(self, picks: Picks) -> bool:
        """Whether `judge` would give the same for any picks that follow these."""
        # Counting the picks below their floors is much quicker than judging them.
        below = int(np.count_nonzero(np.array(picks.relevance) <= self.floors[picks.positions]))
        return below >= PATIENCE and self.judge(picks.positions).is_final

    def judge(self, positions: list[int]) -> Verdict:
        """Which of these picks to keep, kept features included.

        A pick is informative if it beats its floor and adds more than shuffling would, given each earlier pick; or if
        it is below its floor and adds that much given one of them, like the second input of an XOR. A pick above its
        floor that adds nothing is a near copy. The rest are noise. Criteria interleave the three kinds, so the cut
        comes where informative picks lead noise by most. Noise that only drift or many levels brought forward is
        passed over, since it may come before any number of informative picks."""
        coded, kept = self.coded, len(self.coded.keep)
        codes = coded.codes.columns(positions) if isinstance(coded.codes, SparseCodes) else coded.codes[:, positions]
        codes, levels = np.asfortranarray(codes), coded.levels[positions]
        floors = self.floors[positions]
        effects = floors / np.maximum(self._shuffled_floors[positions], TIE)
        relevant = Counts(codes, levels, coded.labels, self.classes).relevance() > floors + TIE
        flattered = floors > self._shuffled_floors.min()
        rng = np.random.default_rng(self.options.seed)
        largest_p, least_p = np.zeros(len(positions)), np.ones(len(positions))
        places: list[int] = []
        count, lead = kept, 0
        with progress.task("Testing picks", len(positions)) as advance:
            for at in range(len(positions)):
                advance(1)
                # For one that is not relevant alone: a Bonferroni correction over the features and the earlier picks.
                p_value = largest_p[at] if relevant[at] else least_p[at] * len(coded.levels) * max(len(places), 1)
                informative = p_value < SIGNIFICANCE
                is_noise = at >= kept and not (informative or relevant[at])
                if is_noise and flattered[at]:
                    continue
                places.append(at)
                if is_noise:
                    lead -= 1
                elif informative and at >= kept:
                    lead += 1
                if lead > 0:
                    count, lead = len(places), 0
                if lead <= -PATIENCE:
                    return Verdict(places[:count], True)
                if at < kept or informative:
                    given = codes[:, at], int(levels[at])
                    test = _conditional_test(codes[:, at:], levels[at:], (coded.labels, self.classes), given, rng)
                    p_values = test.p_values(np.maximum(effects[at:], 1))
                    largest_p[at:] = np.maximum(largest_p[at:], p_values)
                    least_p[at:] = np.minimum(least_p[at:], p_values)
        return Verdict(places[:count], False)

    @cached_property
    def _shuffled_floors(self) -> NDArray[np.float64]:
        """The highest relevance in any shuffle of the labels. Text of many categories, and any feature with more
        levels than the bins give, reach more by chance, and do not count in the floors of features with fewer."""
        coded = self.coded
        highest, mean = self._highest_and_mean("Shuffling labels", lambda labels, rng: rng.permutation(labels))
        usual_levels = self.options.bins + 1
        if np.any(wide := coded.levels > usual_levels):
            from scipy.special import chdtri

            # The labels chose which features stay wide, from among them all: hence a Bonferroni correction.
            scale = _g_per_bit(len(coded.labels))
            corrected = chdtri(np.maximum(scale * mean[wide], 1), FALSE_ALARMS / len(wide)) / scale
            highest[wide] = np.maximum(highest[wide], corrected)
        groups = np.maximum(coded.levels, usual_levels + coded.quantiser.pools_text)
        by_group = np.zeros(int(groups.max()) + 1)
        np.maximum.at(by_group, groups, highest)
        return np.maximum.accumulate(by_group)[groups]

    @cached_property
    def _design_effects(self) -> NDArray[np.float64]:
        """For each feature, how many rows are worth one independent row: Rao and Scott's correction of a G-test.

        It is above 1 where the labels come in runs and the feature differs between stretches of one class."""
        if not self._stretches:
            return np.ones(len(self.coded.levels))
        drift = self._drift
        # An upper estimate, by two standard errors.
        excess = (drift.g / drift.df - 1) * (1 + 2 * np.sqrt(2 / drift.df))
        return np.where(drift.p_values() < FALSE_ALARMS, 1 + excess * self._stretches.unevenness, 1)

    @cached_property
    def _stretches(self) -> Stretches | None:
        return stretches_of(self.coded.labels, self.coded.class_rows, np.random.default_rng(self.options.seed))

    @cached_property
    def _drift(self) -> GTest:
        assert self._stretches
        coded, rng = self.coded, np.random.default_rng(self.options.seed)
        groups = self._stretches.groups, int(self._stretches.groups.max()) + 1
        with self._workers() as workers:
            return _conditional_test(coded.codes, coded.levels, groups, (coded.labels, self.classes), rng, workers)

    def _highest_and_mean(self, task: str, shuffle: Shuffle) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Of each feature's relevance, over many shuffles."""
        coded, rng = self.coded, np.random.default_rng(self.options.seed)
        highest, mean = np.zeros((2, len(coded.levels)))
        with self._workers() as workers, progress.task(task, SHUFFLES) as advance:
            counts = Counts(
                coded.codes, coded.levels, coded.labels, self.classes, spare_levels=self.classes, workers=workers
            )
            for _ in range(SHUFFLES):
                counts.set_spare(shuffle(coded.labels, rng))
                relevance = counts.information(counts.spare_column)
                highest, mean = np.maximum(highest, relevance), mean + relevance / SHUFFLES
                advance(1)
        return highest, mean

    def _workers(self) -> Workers:
        return Workers(self.options.n_jobs, self.coded.codes.size)


def _conditional_test(
    codes: Any,
    levels: NDArray[np.uint8],
    other: Column,
    given: Column,
    rng: np.random.Generator,
    workers: Workers = ALONE,
) -> GTest:
    """Of I(X; other | given), for each column X.

    A few shuffles of `other` within the levels of `given` yield the degrees of freedom, which are fewer than the
    table's where cells are empty. The tail is too far out to reach by shuffling alone."""
    (values, value_levels), (strata, stratum_count) = other, given
    counts = Counts(codes, levels, strata, stratum_count, by_class=True, spare_levels=value_levels, workers=workers)

    def statistic(spare: NDArray[np.uint8]) -> NDArray[np.float64]:
        counts.set_spare(spare)
        return _g_per_bit(len(values)) * counts.information(counts.spare_column)

    shuffles = min(max(10**6 // len(values), 3), 20)
    mean = np.mean([statistic(shuffled) for shuffled in _shuffles_within(strata, values, shuffles, rng)], axis=0)
    return GTest(statistic(values), np.maximum(mean + np.sqrt(2 * mean / shuffles), 1))


def _shuffles_within(
    strata: NDArray[np.uint8], values: NDArray[np.uint8], count: int, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """A row for each shuffle. The rows of a stratum are put in a random order once. In the nth shuffle, each then
    takes the value from n places back, which is far quicker than a new order and serves as well."""
    shuffles = np.empty((count, len(values)), np.uint8)
    for level in range(int(strata.max()) + 1):
        rows = rng.permutation(np.flatnonzero(strata == level))
        in_that_order = values[rows]
        for places, shuffle in enumerate(shuffles, 1):
            shuffle[rows] = np.roll(in_that_order, places)
    return shuffles


def _g_per_bit(rows: int) -> float:
    return 2 * rows * float(np.log(2))
