import subprocess
from pathlib import Path

import pytest

from chips import LIBRARY
from support import compile_c


@pytest.mark.slow
@pytest.mark.parametrize(("bits", "tolerance"), [(4, 0.3), (16, 0.01)])
def test_nothing_wraps_on_the_longest_stream(bits, tolerance, tmp_path):
    sources = [Path(__file__).with_name("longest_stream.c"), *LIBRARY.glob("*.c")]
    flags = ["-O2", "-flto", "-fsanitize=undefined", "-fno-sanitize-recover=all"]
    compile_c(tmp_path / "stream", *flags, *sources)
    rows, best, relevance, cell, exponent = map(
        float, subprocess.check_output([tmp_path / "stream", str(bits)]).split()
    )
    assert (rows, best) == (2**32 - 1, 0)
    assert relevance == pytest.approx(0.8113, rel=tolerance)
    assert cell * 2**exponent == pytest.approx(rows, rel=tolerance)
