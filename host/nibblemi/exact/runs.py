"""Labels that come in runs, as those of a recording do. Neighbouring rows are then not independent evidence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Labels come in runs if they change less often than this share of what shuffled labels would.
CHANGES_IN_RUNS = 0.75
LEAST_STRETCHES_PER_CLASS = 4
MOST_GROUPS = 32


class Stretches(NamedTuple):
    """The rows cut into stretches of one class, each about as long as a run. A feature that drifts differs between
    them, and so can match the labels by accident."""

    groups: NDArray[np.uint8]
    """For each row: the stretches of a class are dealt at random into up to 32 groups, to keep tables small."""
    unevenness: float
    """The size of the group that a row is in, on average, over the mean size of a group."""
    too_few_runs: bool
    """Whether there are only about two for each class, or the stretches had to be much shorter than the runs."""


def _runs_of(labels: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """The class and the length of each."""
    starts = np.append(0, np.flatnonzero(labels[1:] != labels[:-1]) + 1)
    return labels[starts], np.diff(starts, append=len(labels))


def rotated(labels: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    """Moved against the rows, by a twentieth of them at least."""
    least = len(labels) // 20
    return np.roll(labels, rng.integers(least, len(labels) - least))


def shuffled_runs(labels: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    """The runs in a random order, and rotated. This breaks a regular pattern, which rotation alone would repeat."""
    classes, lengths = _runs_of(labels)
    order = rng.permutation(len(classes))
    return rotated(np.repeat(classes[order], lengths[order]), rng)


def stretches_of(labels: NDArray[np.uint8], class_rows: list[int], rng: np.random.Generator) -> Stretches | None:
    """None if the labels do not come in runs."""
    rows, sizes = len(labels), np.array(class_rows)
    others = 1 - sizes / rows
    if np.count_nonzero(labels[1:] != labels[:-1]) >= CHANGES_IN_RUNS * (sizes @ others):
        return None
    classes, lengths = _runs_of(labels)

    # The runs of a small class matter most: its few rows decide most of a feature's relevance.
    seen = np.count_nonzero(sizes)
    run_length = np.sum(others[classes] * lengths * (lengths / sizes[classes])) / (seen - 1)
    length = max(1.0, min(run_length, rows / (LEAST_STRETCHES_PER_CLASS * seen)))
    too_few_runs = run_length > 1.5 * length or len(classes) <= 2 * seen + 1
    pieces = np.maximum(np.round(lengths / length), 1).astype(np.intp)
    lengths, classes = _split_evenly(lengths, pieces), np.repeat(classes, pieces)

    groups = np.empty(len(classes), np.uint8)
    for label in np.flatnonzero(sizes):
        own = classes == label
        groups[own] = rng.permutation(np.count_nonzero(own)) % MOST_GROUPS
    group_sizes = np.bincount(classes.astype(np.intp) * MOST_GROUPS + groups, lengths)
    # Sizes are compared within each class.
    mean_sizes = sizes / np.maximum(np.minimum(np.bincount(classes, minlength=len(sizes)), MOST_GROUPS), 1)
    unevenness = (group_sizes @ group_sizes) / (mean_sizes @ sizes)
    return Stretches(np.repeat(groups, lengths), float(unevenness), bool(too_few_runs))


def _split_evenly(lengths: NDArray[np.intp], pieces: NDArray[np.intp]) -> NDArray[np.intp]:
    """The lengths of the pieces, run after run."""
    ordinals = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    return (np.repeat(lengths, pieces) + ordinals) // np.repeat(pieces, pieces)
