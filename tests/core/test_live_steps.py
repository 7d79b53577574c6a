"""Rows that arrive between the steps of a ranking, as on a device that counts its own samples."""

import numpy as np
import pytest

from nibblemi import _core
from nibblemi.fewbit.fixed import Block
from nibblemi.fewbit.job import Job, Shape
from nibblemi.traits import DEVICE_CRITERIA, OVERFLOW_RULES

ROWS, CLASSES, LEVELS, KEEP = 500, 3, [3, 0, 2, 5, 1, 4, 0, 2], (5, 4)
USED = [feature for feature, levels in enumerate(LEVELS) if levels]


def stream(random):
    """Each feature stays in one bin for a while first, so it starts to vary during some ranking."""
    labels = random.integers(CLASSES, size=ROWS)
    codes = (labels[:, None] + random.integers(2, size=(ROWS, len(LEVELS)))) % np.maximum(LEVELS, 1)
    is_early = np.arange(ROWS)[:, None] < random.integers(200, size=len(LEVELS))
    return np.where(is_early, 0, codes).astype(np.uint8), labels


def finished(block):
    _core.rank_begin(block.memory)
    assert _core.rank_steps(block.memory, 1000) == _core.OK
    return block.picks(), block.tables()


@pytest.mark.parametrize("layout", ["pairs", "sample"])
@pytest.mark.parametrize("criterion", DEVICE_CRITERIA)
@pytest.mark.parametrize("overflow", OVERFLOW_RULES)
def test_every_ranking_is_whole_and_none_disturbs_the_counts(layout, criterion, overflow):
    random = np.random.default_rng(0)
    shape = Shape(ROWS, bytes(LEVELS), CLASSES, len(USED), KEEP)
    job = Job(shape, 4, 5, 32, overflow, criterion, seed=1, layout=layout, reservoir=64 * (layout == "sample"))
    codes, labels = stream(random)
    ranked, untouched, rankings = Block(job), Block(job), 0
    for row in range(ROWS):
        if _core.rank_steps(ranked.memory, int(random.integers(1, 4))) == _core.OK:
            positions = ranked.picks().positions
            assert (tuple(positions[:2]), sorted(positions)) == (KEEP, USED)
            _core.rank_begin(ranked.memory)
            rankings += 1
        ranked.push(codes[row : row + 1], labels[row : row + 1])
    untouched.push(codes, labels)
    assert rankings > 10
    assert finished(ranked) == finished(untouched)
