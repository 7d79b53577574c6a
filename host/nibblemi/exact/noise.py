"""What shuffled labels reach: the floor under relevance, and how many picks to keep. Always from exact counts."""

import numpy as np
from numpy.typing import NDArray

from ..errors import notice
from ..options import Options
from ..quantiser.encoding import Coded
from ..quantiser.sparse import SparseCodes
from ..result import Picks
from ..support import progress
from ..support.workers import Workers
from .counts import Counts
from .reference import TIE

# On pure noise, the true labels beat this many shuffles once in 100.
SHUFFLES = 99
# The chance that a test of conditional information passes by luck.
LUCK = 0.001
# The search ends once picks of noise outnumber the informative ones since the last cut by this many.
PATIENCE = 5


def noise_floor(coded: Coded, options: Options) -> float:
    """The highest relevance that any feature reaches in any of 99 shuffles of the labels."""
    rng, labels, classes = np.random.default_rng(options.seed), coded.labels, len(coded.classes)
    floor = 0.0
    with Workers(options.n_jobs, coded.codes.size) as workers, progress.task("Shuffling labels", SHUFFLES) as advance:
        counts = Counts(coded.codes, coded.levels, labels, classes, spare_levels=classes, workers=workers)
        for _ in range(SHUFFLES):
            counts.set_spare(labels[rng.permutation(len(labels))])
            floor = max(floor, float(counts.information(counts.spare_column).max()))
            advance(1)
    return floor


def informative_count(coded: Coded, picks: Picks, options: Options, floor: float | None = None) -> int:
    """How many of the picks to keep, kept features included.

    A pick is informative if it beats the noise floor and adds more than shuffling would, given each earlier pick; or
    if it is below the floor and adds that much given one of them, like the second input of an XOR. A pick above the
    floor that adds nothing is a near copy. The rest are noise. Criteria interleave the three kinds, so the cut comes
    where informative picks lead noise by most."""
    floor = noise_floor(coded, options) if floor is None else floor
    positions, kept = picks.positions, len(coded.keep)
    codes = coded.codes.columns(positions) if isinstance(coded.codes, SparseCodes) else coded.codes[:, positions]
    codes, levels = np.asfortranarray(codes), coded.levels[positions]
    relevant = Counts(codes, levels, coded.labels, len(coded.classes)).relevance() > floor + TIE
    rng = np.random.default_rng(options.seed)
    weakest, strongest = np.zeros(len(positions)), np.ones(len(positions))
    count, lead = kept, 0
    with progress.task("Testing picks", len(positions)) as advance:
        for at in range(len(positions)):
            # One that is not relevant alone is the luckiest of all features, beside the luckiest of the picks.
            informative = weakest[at] < LUCK if relevant[at] else strongest[at] * len(coded.levels) * max(at, 1) < LUCK
            if at >= kept and (informative or not relevant[at]):
                lead += 1 if informative else -1
            if lead > 0:
                count, lead = at + 1, 0
            if lead <= -PATIENCE:
                break
            if at < kept or informative:
                chances = _chances_given(codes[:, at:], levels[at:], coded.labels, len(coded.classes), rng)
                weakest[at:], strongest[at:] = np.maximum(weakest[at:], chances), np.minimum(strongest[at:], chances)
            advance(1)
    if not count:
        notice("Nothing is informative: no pick tells more about the class than shuffled labels do.")
    elif kept < count == coded.k < len(coded.levels):
        notice(f"k='auto' looks at {count} picks, and the last is still informative: set k for more.")
    return count


def _chances_given(
    codes: NDArray[np.uint8],
    levels: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    classes: int,
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """For each column X, the chance of its I(X; class | first column) if labels are shuffled within the first's levels.

    2 N ln 2 times that information is then about chi-squared. A few shuffles give the degrees of freedom, which are
    fewer than the table's where cells are empty; the tail is too far out to reach by shuffling alone."""
    from scipy.special import chdtrc

    counts = Counts(codes, levels, codes[:, 0], int(levels[0]), by_class=True, spare_levels=classes)

    def statistic(spare: NDArray[np.uint8]) -> NDArray[np.float64]:
        counts.set_spare(spare)
        return 2 * len(labels) * np.log(2) * counts.information(counts.spare_column)

    strata = [np.flatnonzero(codes[:, 0] == level) for level in range(levels[0])]
    shuffled, shuffles = labels.copy(), min(max(10**6 // len(labels), 3), 20)
    mean = np.zeros(len(levels))
    for _ in range(shuffles):
        for rows in strata:
            shuffled[rows] = labels[rng.permutation(rows)]
        mean += statistic(shuffled) / shuffles
    return chdtrc(np.maximum(mean + np.sqrt(2 * mean / shuffles), 1), statistic(labels))
