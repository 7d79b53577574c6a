"""examples/field_node, on this computer and on an emulated STM32."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import chips
from nibblemi import Node
from support import ROOT, SANITIZE, compile_c, library, need, run

pytestmark = pytest.mark.slow
EXAMPLE, HERE, LIBRARY = ROOT / "examples/field_node", Path(__file__).parent, sorted(chips.LIBRARY.glob("*.c"))


def new_node():
    names = ["vibration", "current", "temperature", "humidity"]
    return Node.from_names(names, ["ok", "fault"], k=2, samples="int16", ram="2K")


def pump(count):
    """pump.h again: the samples, and the label or -1."""
    state, draws = 0, np.empty(6 * count, int)
    for at in range(len(draws)):
        state = (state * 1664525 + 1013904223) % 2**32
        draws[at] = (state >> 16) % 100
    draws = draws.reshape(count, 6)
    fault = draws[:, :1] < 10
    return draws[:, 1:5] + fault * [150, -150, 0, 0] + [0, 0, 200, 400], np.where(draws[:, 5] < 2, fault[:, 0], -1)


def test_its_header_is_what_its_comment_says_and_a_second_run_goes_on_from_the_first(tmp_path):
    command = re.search(r"nibblemi (export.*?) -o", (EXAMPLE / "node.c").read_text().replace("\\\n *", ""))[1]
    run(*shlex.split(command), "-o", tmp_path / "job.h")
    assert (tmp_path / "job.h").read_text() == (EXAMPLE / "job.h").read_text()

    compile_c(tmp_path / "node", *EXAMPLE.glob("*.c"), library())
    first, second = (subprocess.check_output(["./node"], cwd=tmp_path, text=True).splitlines() for _ in range(2))
    assert second[0] == first[-2]
    assert re.fullmatch(r"\d{3} labels, picks (0 1|1 0)", second[-2])
    right, predictions = map(int, re.findall(r"\d+", second[-1]))
    assert right > 0.9 * predictions > 15_000


def test_with_the_power_cut_at_every_byte_of_a_save_it_wakes_with_the_old_state_or_the_new(tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source") / "node.c"
    source.write_text(source.read_text().replace("int main(", "int node_main("))
    flags = "-O1", *SANITIZE, f"-I{EXAMPLE}"
    program = compile_c(tmp_path / "cuts", *flags, source, HERE / "power_cuts.c", *LIBRARY)
    calibrating, counting = len(new_node().save()), len(new_node().calibrate([[0] * 4]).save())
    names = len(new_node().schema.written())
    for samples, size, step in ((1100, calibrating - names, [0, 500]), (8000, counting - names, [20, 0])):
        woke = np.loadtxt(subprocess.check_output([program, str(samples), str(size)], text=True).splitlines())
        assert woke[0].sum() > 0
        # Erased flash is 0xFF, so a save whose last bytes are that is whole a little sooner.
        assert (woke[:-4] == woke[0]).all()
        assert {tuple(state) for state in woke} == {tuple(woke[0]), tuple(woke[0] + step)}


def test_it_runs_through_a_reset_on_the_stm32_and_saves_the_bytes_that_a_laptop_node_does():
    need(*chips.tools("stm32f405"))
    output = chips.run_on("stm32f405", [EXAMPLE / "node.c", HERE / "reset_board.c", *LIBRARY], [EXAMPLE], ["-Os"])
    rankings, (predictions, right), state = (list(map(int, line.split())) for line in output.splitlines())
    reset = rankings.index(-1)
    assert rankings[reset + 1] == rankings[reset - 1] > 0
    assert right > 0.9 * predictions > 10_000

    X, labels = pump(16_000)
    before, after = (np.flatnonzero(labels[first:end] >= 0) + first for first, end in ((2000, 7999), (8000, 15_999)))
    kept = np.concatenate([before[: rankings[reset - 1]], after])[: rankings[-1]]
    laptop = new_node().calibrate(X[:2000]).push(X[kept], np.array(["ok", "fault"])[labels[kept]])
    assert laptop.save()[20:].startswith(bytes(state[20:-4]))
    assert new_node().load(bytes(state)).rank().names == laptop.rank().names
