"""The two searches: the calibrated one, and the paper's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from ..errors import notice
from ..support.progress import task
from .pool import columns, with_dummies
from .scoring import Scorer

FEWEST_DUMMIES = 5
FEWEST_COLUMNS = 12
SWEEPS_PER_TASK = 10
ITERATIONS_PER_TASK = 50
CHECK_EVERY = 1000


class Checkpoint(NamedTuple):
    iterations: int
    kept: int
    """Features that would be kept if the search ended here."""
    pool: int
    """Columns being drawn from."""


@dataclass(frozen=True)
class Outcome:
    relevance: NDArray[np.float64]
    threshold: float
    history: list[Checkpoint]
    agreement: NDArray[np.float64] | None = None


def subset_size(width: int) -> int:
    return round(math.sqrt(width))


def calibrated(
    pool: Any,
    scorers: Sequence[Scorer],
    rng: np.random.Generator,
    parallel: Parallel,
    dummies: int,
    draws: int,
    grouped: bool,
) -> Outcome:
    """Races the features against dummies that take part in the classification, halving the field between rounds."""
    features = pool.shape[1]
    pool = with_dummies(pool, dummies, rng)
    members = np.arange(features + dummies)
    relevance, agreement = np.zeros(features), np.zeros(features)
    history: list[Checkpoint] = []
    sweeps = min(SWEEPS_PER_TASK, math.ceil(draws / len(scorers)))
    cycles = math.ceil(draws / (sweeps * len(scorers)))
    iterations = 0
    with task("Scoring random subsets", 2 * len(members)) as advance:
        while True:
            real, width = members < features, len(members)
            totals = np.zeros((len(scorers), width))
            gains = parallel(
                delayed(_gains)(pool, scorer, sweeps, seed)
                for _ in range(cycles)
                for scorer, seed in zip(scorers, rng.spawn(len(scorers)), strict=True)
            )
            for done, gain in enumerate(gains, 1):
                totals[(done - 1) % len(scorers)] += gain
                iterations += sweeps * math.ceil(width / subset_size(width))
                advance(width / (cycles * len(scorers)))
                if done % len(scorers) == 0:
                    by_fold = totals / (done // len(scorers))
                    score = _cautious_mean(by_fold) if grouped else by_fold.mean(axis=0)
                    lead = score[real] - score[~real].max()
                    history.append(Checkpoint(iterations, int(np.count_nonzero(lead > 0)), width))
            relevance[members[real]] = lead
            agreement[members[real]] = (by_fold[:, real] > by_fold[:, ~real].mean(axis=0).max()).mean(axis=0)

            better = np.sort(np.argsort(-score, kind="stable")[: width // 2])
            if len(better) < FEWEST_COLUMNS or np.sum(~real[better]) < FEWEST_DUMMIES or not real[better].any():
                return Outcome(relevance, 0.0, history, agreement)
            pool, members = columns(pool, better), members[better]


def _cautious_mean(by_fold: NDArray[np.float64]) -> NDArray[np.float64]:
    """The lower 95% confidence limit over folds.

    A channel that drifts has one lucky or unlucky value per recording, where a shuffled dummy has one per row, so its
    mean alone would often beat the dummies."""
    from scipy.special import stdtrit

    folds = len(by_fold)
    if folds == 1:
        return by_fold[0]
    return by_fold.mean(axis=0) - stdtrit(folds - 1, 0.95) * by_fold.std(axis=0, ddof=1) / math.sqrt(folds)


def _gains(pool: Any, scorer: Scorer, sweeps: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Each column's mean gain in recall.

    A sweep deals all the columns into subsets and scores them on the same rows, so the luck of the rows cancels."""
    width = pool.shape[1]
    size = subset_size(width)
    total = np.zeros(width)
    for _ in range(sweeps):
        order = rng.permutation(width)
        recalls = scorer.recalls(pool, np.resize(order, (math.ceil(width / size), size)), rng)
        total[order] += np.repeat(recalls - recalls.mean(), size)[:width]
    return total / sweeps


def paper(
    pool: Any,
    scorer: Scorer,
    rng: np.random.Generator,
    parallel: Parallel,
    dummies: int,
    cutoff: float,
    tol: float,
    max_iter: int,
) -> Outcome:
    """Accumulates gains on one split, and compares them with accumulators that are credited at random."""
    width, threshold = pool.shape[1], NormalDist().inv_cdf(cutoff)
    real, dummy = np.zeros(width), np.zeros(dummies)
    history: list[Checkpoint] = []
    iterations, recall_sum = 0, 0.0
    with task("Scoring random subsets") as advance:
        while iterations < max_iter:
            starts = range(iterations, min(iterations + CHECK_EVERY, max_iter), ITERATIONS_PER_TASK)
            for subsets, recalls in parallel(
                delayed(_scored_subsets)(pool, scorer, min(ITERATIONS_PER_TASK, max_iter - start), seed)
                for start, seed in zip(starts, rng.spawn(len(starts)), strict=True)
            ):
                count = len(recalls)
                gains = recalls - (recall_sum + np.cumsum(recalls)) / np.arange(iterations + 1, iterations + count + 1)
                np.add.at(real, subsets, gains[:, None])
                np.add.at(dummy, _random_subsets(count, dummies, rng), gains[:, None])
                iterations, recall_sum = iterations + count, recall_sum + recalls.sum()
                # When every subset scores the same, the gains are rounding errors.
                z = (real - dummy.mean()) / max(dummy.std(), 1e-6)
                history.append(Checkpoint(iterations, int(np.count_nonzero(z > threshold)), width))
                advance(count)
            kept = [point.kept for point in history[-len(starts) :]]
            if iterations % CHECK_EVERY == 0 and np.std(kept) < tol * np.mean(kept):
                break
        else:
            notice(f"The number of features kept had not settled after {max_iter:,} iterations.")
    return Outcome(z, threshold, history)


def _random_subsets(count: int, width: int, rng: np.random.Generator) -> NDArray[np.intp]:
    size = subset_size(width)
    return np.sort(np.argpartition(rng.random((count, width)), size - 1)[:, :size])


def _scored_subsets(pool: Any, scorer: Scorer, count: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    subsets = _random_subsets(count, pool.shape[1], rng)
    return subsets, scorer.recalls(pool, subsets, rng)
