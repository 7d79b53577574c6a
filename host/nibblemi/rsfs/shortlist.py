"""The fewest of the leading features that classify about as well as any number of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from .pool import columns
from .scoring import Scorer

# How far below the best cross-validated score the shortlist's may be.
SLACK = 0.005
ROUNDING = 1e-9
# Differences that small need more rows than an iteration of the search does: this many times `max_rows`.
MORE_ROWS = 4
# Every length up to this is tried, and then each is this much above the last.
EVERY_LENGTH = 8
STEP = 1.3


def shortlist(
    pool: Any, leaders: NDArray[np.intp], scorers: Sequence[Scorer], rng: np.random.Generator, parallel: Parallel
) -> tuple[int, dict[int, float]]:
    """How many of `leaders`, which are columns of the pool, to take; and the score of each length that was tried."""
    if not len(leaders):
        return 0, {}
    ordered, seeds = columns(pool, leaders), rng.integers(2**32, size=len(scorers))
    scores: dict[int, float] = {}

    def score(lengths: Iterable[int]) -> None:
        wanted = list(lengths)
        folds = parallel(delayed(_scores)(ordered, one, wanted, seed) for one, seed in zip(scorers, seeds, strict=True))
        scores.update(zip(wanted, np.mean(list(folds), axis=0).tolist(), strict=True))

    def shortest() -> int:
        return min(length for length in scores if scores[length] + ROUNDING >= max(scores.values()) - SLACK)

    score(_coarse_lengths(len(leaders)))
    while (tried_below := max((length for length in scores if length < shortest()), default=0)) + 1 < shortest():
        score([(tried_below + shortest()) // 2])
    return shortest(), dict(sorted(scores.items()))


def _coarse_lengths(most: int) -> Iterable[int]:
    length = 1
    while length < most:
        yield length
        length = length + 1 if length < EVERY_LENGTH else round(length * STEP)
    yield most


def _scores(ordered: Any, scorer: Scorer, lengths: list[int], seed: int) -> list[float]:
    """One seed gives every length the same rows."""
    rows = scorer.draw(ordered, np.random.default_rng(seed))
    return [scorer.recalls_on(rows, np.arange(length)[None], np.random.default_rng(seed))[0] for length in lengths]
