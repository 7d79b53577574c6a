"""The fidelity that the docs promise, from the same code that makes their tables."""

import fidelity
import pytest

from support import data_folder

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("rule", "bits", "least"),
    [("rescale", 4, 0.51), ("rescale", 8, 0.81), ("sample", 4, 0.84), ("rescale+16", 4, 0.68), ("rescale+16", 8, 0.90)],
)
def test_mean_overlap_on_the_twelve_sets(rule, bits, least):
    data_folder()
    assert fidelity.mean_overlap(rule, bits) >= least


@pytest.mark.parametrize(("bits", "known"), [(4, 0.32), (8, 0.68)])
def test_halving_forgets_ordered_data(bits, known):
    data_folder()
    assert fidelity.mean_overlap("halve", bits) == pytest.approx(known, abs=0.02)


def test_the_floor_is_high_on_a_long_set_and_low_on_a_short_one():
    data_folder()
    assert fidelity.floor("spambase") > 0.9 > 0.6 > fidelity.floor("sonar")
