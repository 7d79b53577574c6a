import subprocess
from pathlib import Path

import make_log_table
import numpy as np
import pytest

from chips import LIBRARY
from nibblemi.fewbit.logtable import paper_table
from support import compile_c


@pytest.fixture(scope="module")
def surprise(tmp_path_factory):
    program = tmp_path_factory.mktemp("logs") / "print_logs"
    sources = [Path(__file__).with_name("print_logs.c"), LIBRARY / "logarithm.c", LIBRARY / "log_table.c"]
    compile_c(program, *sources)

    def call(log_bits, counts, totals):
        lines = "".join(f"{log_bits} {count} {total}\n" for count, total in zip(counts, totals, strict=True))
        return np.array(subprocess.check_output([program], input=lines, text=True).split(), np.int64)

    return call


def test_the_table_in_flash_is_the_generators():
    assert make_log_table.TARGET.read_text() == make_log_table.source()


def test_logs_are_right_to_23_bits(surprise):
    counts = np.concatenate([np.arange(1, 5000), np.random.default_rng(0).integers(1, 2**31, 20_000)])
    logs = surprise(32, np.ones_like(counts), counts) / 2**27
    assert np.abs(logs - np.log2(counts)).max() < 2**-23


@pytest.mark.parametrize("bits", range(4, 17))
def test_the_paper_presets_logs_are_the_table_by_count_and_total(bits, surprise):
    totals, counts = np.add(np.tril_indices(255), 1)
    fraction_bits = bits - min(-(-bits // 2), 5)
    rounded = np.minimum(np.round(-np.log2(counts / totals) * 2**fraction_bits), 2**bits - 1)
    assert np.array_equal(np.concatenate(paper_table(bits)), rounded)
    assert np.array_equal(surprise(bits, counts, totals), rounded)
