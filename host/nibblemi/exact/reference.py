"""The 64-bit selection: exact counts and float64. host/native/reference/criteria.c holds the criteria."""

from collections.abc import Iterator
from math import inf

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from ..options import Options
from ..quantiser.encoding import Coded
from ..result import Picks
from ..support import progress
from ..support.workers import PART, Workers
from ..traits import CRITERIA
from .counts import Counts

TIE = 1e-12
PASSING, BY_CHANCE, CONSTANT = range(3)  # as in tiers.h
KEPT = 3

Pick = tuple[int, float, float, float]
"""A feature, with its score, relevance and redundancy."""


def select(coded: Coded, options: Options) -> Picks:
    """Stops after the first pick that scores below `options.threshold`."""
    picks: list[Pick] = []
    with Workers(options.n_jobs, coded.codes.size) as workers, progress.task("Ranking", coded.k) as advance:
        greedy = _Greedy(coded, options, workers)
        for new in greedy.picks():
            picks += new
            advance(len(new))
            if len(picks) == coded.k or (new and len(picks) > len(coded.keep) and picks[-1][1] < greedy.threshold):
                break
    positions, scores, relevance, redundancy = map(list, zip(*picks, strict=True))
    by_chance = [greedy.tiers[feature] != PASSING for feature in positions]
    return Picks(positions, scores, relevance, redundancy, greedy.stuck, by_chance)


class _Greedy:
    def __init__(self, coded: Coded, options: Options, workers: Workers) -> None:
        self.criterion, self.options, self.keep = CRITERIA[options.criterion], options, coded.keep
        self.threshold = -inf if options.threshold is None else options.threshold
        self.counts = counts = Counts(
            coded.codes,
            coded.levels,
            coded.labels,
            len(coded.classes),
            weights=coded.weights,
            by_class=self.criterion.by_class,
            workers=workers,
        )
        self.setup = counts.store, counts.logarithms[0], counts.own
        self.tiers = _kernels.tiers(*self.setup)
        self.stuck = [j for j, tier in enumerate(self.tiers) if tier == CONSTANT] if CONSTANT in self.tiers else []
        self.picked, self.made = np.empty(coded.k, np.uint32), 0
        self.threads = workers.count
        if self.threads > 1 and coded.weights is None:
            # A panel's features are counted together, so threads that divided them would repeat each other's work.
            self.threads = min(self.threads, 1 + int((coded.levels - 1).sum()) // _kernels.PANEL_SLOTS)
        self.tables_a_call = 1 + 16 * PART // counts.table_cost

    def picks(self) -> Iterator[list[Pick]]:
        """A few at a time: kept features, and then one tier after another."""
        tiers = np.frombuffer(self.tiers, np.uint8)
        if self.keep:
            for feature in self.keep:
                constant = self.tiers[feature] == CONSTANT
                yield from self._in_turn([feature]) if constant else self._best_of(np.array([feature], np.intp))
            tiers = tiers.copy()
            tiers[self.keep] = KEPT
        if self.options.chance_last:
            yield from self._best_of((tiers == PASSING).nonzero()[0])
            yield from self._best_of((tiers == BY_CHANCE).nonzero()[0])
        else:
            yield from self._best_of((tiers <= BY_CHANCE).nonzero()[0])
        yield from self._in_turn([feature for feature in self.stuck if feature not in self.keep])

    def _in_turn(self, constants: list[int]) -> Iterator[list[Pick]]:
        return (self._record((feature, 0.0, 0.0, 0.0)) for feature in constants)

    def _best_of(self, features: NDArray[np.intp]) -> Iterator[list[Pick]]:
        """Each thread searches a share of the features. A search that has them all makes its picks by itself."""
        end = self.made + len(features)
        shares = min(self.threads, len(features))
        setup = *self.setup, self.criterion.number, self.options.beta, len(self.picked)
        searches = [_kernels.search(*setup, features[first::shares]) for first in range(shares)]
        while self.made < end:
            if shares == 1:
                new = _kernels.run(searches[0], self.picked, self.made, self.tables_a_call, self.threshold)
                self.made += len(new)
                yield new
            else:
                winner = self._winner(searches)
                _kernels.look_ahead(searches, winner[0])
                yield self._record(winner)

    def _winner(self, searches: list[object]) -> Pick:
        winners: list[Pick] = []
        with self.counts.workers.round() as crew:
            while searches:
                found = crew.map(lambda one: _kernels.step(one, self.picked, self.made, self.tables_a_call), searches)
                winners += [winner for winner in found if winner]
                searches = [search for search, winner in zip(searches, found, strict=True) if winner is None]
        top = max(winner[1] for winner in winners)
        return min(winner for winner in winners if winner[1] >= top - TIE)

    def _record(self, pick: Pick) -> list[Pick]:
        self.picked[self.made] = pick[0]
        self.made += 1
        self.counts.hold(pick[0], self.criterion.paired)
        return [pick]
