"""What the docs promise of a node, from the same code that makes their tables."""

from statistics import fmean

import bench_field
import pytest

from support import data_folder

pytestmark = pytest.mark.slow
# The bytes that 4-bit pairs took in release 0.1.0, in the order of the sets, and the sets whose sample then fitted.
PAIRS_RAM = [4137, 8203, 19423, 9305, 25785, 131482, 4013, 7256, 17165, 9517, 1141031, 3765]
IN_4_KB = ["wall_robot", "spambase", "kr_vs_kp", "connect4", "waveform", "hypothyroid"]
IN_8_KB = [*IN_4_KB, "landsat", "sonar", "splice", "optdigits"]


@pytest.fixture(autouse=True)
def data():
    data_folder()


@pytest.mark.parametrize(
    ("budgets", "least"),
    [
        (dict(zip(bench_field.SETS, PAIRS_RAM, strict=True)), 0.93),
        ({name: ram * 5 // 4 for name, ram in zip(bench_field.SETS, PAIRS_RAM, strict=True)}, 0.95),
        (dict.fromkeys(IN_4_KB, 4096), 0.90),
        (dict.fromkeys(IN_8_KB, 8192), 0.93),
    ],
)
def test_one_pass_finds_the_top_ten(budgets, least):
    assert fmean(bench_field.one_pass(name, ram)[1] for name, ram in budgets.items()) >= least


def test_half_the_sets_run_in_2_kb():
    assert sum(bool(bench_field.one_pass(name, 2048, seeds=1)) for name in bench_field.SETS) >= 6


@pytest.mark.parametrize(("bins", "least"), [(4, 0.78), (8, 0.79)])
def test_prediction_with_ten_picks(bins, least):
    assert fmean(bench_field.prediction(name, bins) for name in bench_field.SETS) >= least


def test_edges_learned_on_site_do_as_well_on_rows_sorted_by_class():
    laptop, *on_site = bench_field.calibration("landsat")
    assert min(on_site) >= laptop - 0.03


def test_fifty_nodes_rank_at_least_as_well_as_one():
    one, fifty = (fmean(bench_field.dealt(name, n, 0, bits=8) for name in ("landsat", "waveform")) for n in (1, 50))
    assert fifty >= one
