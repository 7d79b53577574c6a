import json
import math
import subprocess
from array import array
from pathlib import Path

import make_golden
import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.utils import murmurhash3_32

from c_twin import TYPECODES, Twin
from chips import LIBRARY
from nibblemi import _core
from support import compile_c

GOLDEN = json.loads(make_golden.TARGET.read_text())


def answers_of_c(program, questions, folder):
    sources = [Path(__file__).with_name(f"{program}.c"), *LIBRARY.glob("*.c")]
    compile_c(folder / program, *sources)
    lines = "".join(" ".join(map(str, question)) + "\n" for question in questions)
    return np.loadtxt(subprocess.check_output([folder / program], input=lines, text=True).splitlines(), np.int64)


def test_the_micropython_module_gives_the_vectors():
    assert make_golden.vectors() == GOLDEN


def test_the_vectors_agree_with_murmurhash_and_log2():
    # The hash of no bytes is the finaliser of the seed.
    for value, hashed in GOLDEN["hashes"]:
        assert hashed == murmurhash3_32(b"", (value + 0x9E3779B9) % 2**32, positive=True)
    for value, log in GOLDEN["logs"]:
        assert log / 2**27 == pytest.approx(math.log2(value), abs=2**-23)


@pytest.mark.slow
def test_c_gives_the_hashes_and_logs(tmp_path):
    answers = answers_of_c("print_hashes", [vector[:1] for vector in GOLDEN["hashes"]], tmp_path)
    assert answers[:, 0].tolist() == [hashed for _, hashed in GOLDEN["hashes"]]
    assert answers[1:, 1].tolist() == [log for _, log in GOLDEN["logs"]]


@pytest.mark.slow
def test_c_gives_the_surprises(tmp_path):
    answers = answers_of_c("print_logs", [vector[:3] for vector in GOLDEN["surprises"]], tmp_path)
    assert answers.tolist() == [vector[3] for vector in GOLDEN["surprises"]]


def test_the_chance_limits_are_the_chi_squared_quantiles():
    for freedom, limit in GOLDEN["chance_limits"]:
        assert limit / 256 == pytest.approx(chi2.isf(0.01, freedom) / (2 * math.log(2)), rel=0.005)


@pytest.mark.parametrize(
    "golden", GOLDEN["jobs"] + GOLDEN["field_jobs"], ids=lambda job: "{layout}-{criterion}".format(**job["settings"])
)
def test_c_gives_the_jobs(golden):
    node, rows = Twin(**golden["settings"]), np.array(GOLDEN["rows"], np.uint8)
    status = _core.REPLAY
    while status == _core.REPLAY:
        node.block.push(rows[:, :-1], rows[:, -1])
        status = node.block.rank()
    assert [list(pick[:4]) for pick in node.rank()] == golden["picks"]
    for table in golden["tables"]:
        sides = table["feature"], table["partner"]
        assert (node.counts(*sides) or node.counts(*sides[::-1])) == (table["cells"], table["exponent"])
    if golden in GOLDEN["field_jobs"]:
        predictions = (node.predict_codes(row[:-1]) for row in rows[: len(golden["predictions"])])
        assert [[label, margin * _core.MARGIN_UNIT] for label, margin in predictions] == golden["predictions"]
        assert [node.crowding(feature) for feature in range(rows.shape[1] - 1)] == golden["crowding"]
        assert (node.by_chance, node.save(7).hex()) == (golden["by_chance"], golden["saved"])


@pytest.mark.parametrize("golden", GOLDEN["calibrations"], ids=lambda calibration: calibration["samples"])
def test_c_gives_the_calibrations(golden):
    typecode = TYPECODES[golden["samples"]]
    node = Twin(**golden["settings"], edges=array(typecode, [0] * len(golden["edges"])))
    for samples in GOLDEN["raw_rows"]:
        node.calibrate(array(typecode, samples))
    assert node.save(7).hex() == golden["saved_before"]
    node.end_calibration()
    assert node.save(7).hex() == golden["saved_after"]
    assert array(typecode, golden["edges"]).tobytes() in node.save()
