"""Instruction counts from an emulated Cortex-M4, which repeat exactly."""

import bench_chip
import pytest

import chips
from support import need

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def toolchain():
    need(*chips.tools("stm32f405"))


def test_a_program_links_8_kb_or_as_a_field_node_12_and_takes_512_bytes_of_stack():
    for name, footprint in bench_chip.footprints().items():
        assert footprint.flash <= (12 if name == "field node" else 8) * 1024, name
        assert 0 < footprint.stack <= 512, name
        assert (footprint.static_ram, footprint.imports) == (0, set())


def test_pairs_at_16_bits_takes_4_8_million_instructions_at_worst():
    run = bench_chip.measure("alike", layout="pairs", bits=16)
    assert run.exact
    assert run.instructions <= 4_800_000


def test_a_long_stream_at_4_bits_costs_a_tenth_as_much_a_row():
    run = bench_chip.measure("noise", 1_000_000, layout="pairs", bits=4)
    assert run.instructions / 1_000_000 <= 4_800_000 / 768 / 10


@pytest.mark.parametrize("signal", bench_chip.SIGNALS)
def test_pairs_at_8_bits_takes_7_million_instructions(signal):
    assert bench_chip.measure(signal, layout="pairs", bits=8).instructions <= 7_000_000


@pytest.mark.parametrize("signal", bench_chip.SIGNALS)
def test_sample_takes_2_million_instructions_and_8_kb(signal):
    run = bench_chip.measure(signal, layout="sample", bits=16)
    assert run.exact
    assert run.instructions <= 2_000_000
    assert run.ram_bytes <= 8 * 1024


@pytest.mark.parametrize(("layout", "bits"), [("pairs", 16), ("pairs", 8), ("sample", 16)])
def test_a_prediction_from_4_picks_takes_5000_instructions_with_the_fullest_block(layout, bits):
    assert bench_chip.measure("graded", bench_chip.ROWS - 1, layout=layout, bits=bits, k=4).prediction <= 5000
