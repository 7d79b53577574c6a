import json
import math
import subprocess
from pathlib import Path

import make_golden
import numpy as np
import pytest
from sklearn.utils import murmurhash3_32

from chips import LIBRARY
from nibblemi import _core
from nibblemi.fewbit.fixed import Block
from nibblemi.fewbit.job import Job, Shape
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


def test_c_gives_the_hashes_and_logs(tmp_path):
    answers = answers_of_c("print_hashes", [vector[:1] for vector in GOLDEN["hashes"]], tmp_path)
    assert answers[:, 0].tolist() == [hashed for _, hashed in GOLDEN["hashes"]]
    assert answers[1:, 1].tolist() == [log for _, log in GOLDEN["logs"]]


def test_c_gives_the_surprises(tmp_path):
    answers = answers_of_c("print_logs", [vector[:3] for vector in GOLDEN["surprises"]], tmp_path)
    assert answers.tolist() == [vector[3] for vector in GOLDEN["surprises"]]


@pytest.mark.parametrize("golden", GOLDEN["jobs"], ids=lambda job: "{layout}-{criterion}".format(**job["settings"]))
def test_c_gives_the_jobs(golden):
    settings, rows = dict(golden["settings"]), np.array(GOLDEN["rows"], np.uint8)
    levels, classes, k, keep = (settings.pop(name) for name in ("levels", "classes", "k", "keep"))
    block = Block(Job(Shape(len(rows), bytes(levels), classes, k, tuple(keep)), **settings))
    status = _core.REPLAY
    while status == _core.REPLAY:
        block.push(rows[:, :-1], rows[:, -1])
        _core.rank_begin(block.memory)
        status = _core.rank_steps(block.memory, 1000)
    assert [list(_core.pick(block.memory, position))[: len(golden["picks"][0])] for position in range(k)] == golden[
        "picks"
    ]
    for table in golden["tables"]:
        sides = table["feature"], _core.CLASS if table["partner"] is None else table["partner"]
        _, exponent, cells = _core.counts(block.memory, *sides) or _core.counts(block.memory, *sides[::-1])
        assert (exponent, memoryview(cells).cast("H").tolist()) == (table["exponent"], table["cells"])
