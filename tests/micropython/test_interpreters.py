"""The module in the real interpreter."""

import json
import shutil
import subprocess
import time
from importlib.metadata import version

import numpy as np
import pytest

import nibblemi
import oracle
from nibblemi.fewbit.job import Job, Shape
from nibblemi.link.wire import Command, Status
from nibblemi_sim.protocol_sim import Serial
from random_jobs import KINDS, Caller, packed, random_job
from support import ROOT, need, run

with_viper = pytest.mark.parametrize("interpreter", ["64-bit", "32-bit"], indirect=True)

# No test can wait for 2**32 rows, so this one moves the row counters.
FAR_INTO_A_STREAM = """
def far_selector(Selector, rows, **settings):
    selector = Selector([3, 2, 4], 2, bits=4, relevance_bits=4, seed=0xFEDCBA98, **settings)
    words = selector.tables.counter.words
    words[0] = words[1] = selector.tables.counter.class_rows[0] = rows
    return selector
"""


def c_device():
    return Caller(Serial("sim://?frame=250"))


def test_viper_is_used_where_there_is_an_emitter(interpreter):
    native = interpreter.run("import json, nibblemi; print(json.dumps(nibblemi.NATIVE))")
    assert native == (interpreter.folder == oracle.FOLDER)


def test_random_jobs_agree_with_c(interpreter):
    with interpreter.port() as port:
        device, c = Caller(port), c_device()
        for seed in range(1000, 1000 + len(KINDS), 2 if interpreter.folder == oracle.FOLDER else 7):
            job, rows = random_job(seed, most_rows=120)
            assert device.run(job, rows, every_pass=False) == c.run(job, rows, every_pass=False), seed


@with_viper
@pytest.mark.parametrize("layout", ["pairs", "sample"])
def test_a_long_stream_whose_exponents_grow(interpreter, layout):
    random, rows = np.random.default_rng(0), 70_000
    labels = np.arange(rows) > rows // 3
    codes = labels[:, None] ^ (random.random((rows, 2)) < [0.1, 0.4])
    job = Job(Shape(rows, b"\2\2", 2, 2), 4, 4, 32, "rescale", "jmi", 2**32 - 5, layout, reservoir=2048)
    with interpreter.port() as port:
        found = Caller(port).run(job, packed(job, codes, labels))
    assert found == c_device().run(job, packed(job, codes, labels))
    assert max(header[6] for header, _ in found[2].values()) >= 11


@with_viper
def test_billions_of_rows_give_what_unbounded_integers_give(interpreter):
    script = f"""{FAR_INTO_A_STREAM}
def answers(Selector):
    found = []
    for rows in (2**24, 2**30 - 96, 2**31 - 96, 2**32 - 320):
        for layout in ("pairs", "sample"):
            selector = far_selector(Selector, rows, layout=layout, reservoir=65504)
            try:
                for row in range(2000):
                    selector.push([row % 3, row % 2, row % 7 % 4], row % 5 % 2)
            except OverflowError:
                found.append("full")
            found.append([selector.rows, selector.class_rows, selector.counts(0), selector.counts(0, 2)])
    return found
"""
    namespace = {}
    exec(script, namespace)
    wanted = json.loads(json.dumps(namespace["answers"](oracle.load().Selector)))
    assert wanted[-2] == "full" and wanted[-1][0] == 2**32 - 1
    assert interpreter.run(f"{script}\nimport json, nibblemi; print(json.dumps(answers(nibblemi.Selector)))") == wanted


@with_viper
def test_a_sample_allocates_nothing(interpreter):
    script = f"""{FAR_INTO_A_STREAM}
import micropython
from array import array
from nibblemi import Selector
from nibblemi.device import show

def count(selector, line, codes, samples, values):
    selector.push_samples(samples, 0)
    micropython.heap_lock()
    for row in range(300):
        codes[0] = row % 3
        selector.push(codes, row % 2)
        selector.push_samples(samples, 1)
        selector.push_samples(values, 0)
        line.poll()
    micropython.heap_unlock()

counted = []
for rows, kind in ((0, "f"), (2**31, "h")):
    for layout in ("pairs", "replay", "sample"):
        for overflow in ("rescale", "halve", "halve-cell"):
            edges = array(kind, [-9, 9, 0, -9, 0, 9])
            selector = far_selector(Selector, rows, layout=layout, overflow=overflow, criterion="jmi", edges=edges)
            count(selector, show(selector), [0, 1, 2], array(kind, [-30000, 1, 30000]), [1, 2, 3])
            counted.append(selector.rows - rows)
print(counted)
"""
    with interpreter.port(script) as port:
        assert port.readline().strip() == str([901] * 18).encode()


@pytest.mark.parametrize("interpreter", ["32-bit"], indirect=True)
def test_a_small_heap_holds_every_job_that_it_advertises(interpreter):
    random = np.random.default_rng(0)
    X, y = random.integers(4, size=(40, 300)), np.arange(40) % 2
    with nibblemi.connect(interpreter.port("from nibblemi.device import serve; serve()", heap="80K")) as device:
        assert 8000 < device.info.ram < 32768
        for options in ({"layout": "replay"}, {"layout": "sample", "only": range(100)}, {"only": range(20)}):
            assert device.rank(X, y, k=3, **options).scores == nibblemi.rank(X, y, k=3, bits=16, **options).scores


@pytest.mark.parametrize("interpreter", ["64-bit"], indirect=True)
@pytest.mark.parametrize(("typed", "left"), [(b"oops\x03", b""), (b"\r\x03\r\x01", b"\x01")], ids=["keys", "mpremote"])
def test_ctrl_c_leads_back_to_the_repl_but_not_from_inside_a_frame(interpreter, typed, left):
    script = f"import sys, nibblemi.device as d; d.serve(); print(sys.stdin.buffer.read({len(left)}))"
    with interpreter.port(script) as port:
        port.write(b"\0\r\x03\r\x03\0")
        assert Caller(port).ask(Command.HELLO, extra=b"\r\x03\r\x03")[0] == Status.OK
        port.write(typed)
        assert port.readline().strip() == repr(left).encode()


@pytest.mark.parametrize("interpreter", ["64-bit"], indirect=True)
def test_serving_on_a_stream_of_its_own(interpreter):
    script = "from nibblemi.device import serve; serve(5000, frame=64, stream=open(0, 'r+b'))"
    with nibblemi.connect(interpreter.port(script)) as device:
        assert (device.info.ram, device.info.frame) == (5000, 64)
        assert device.rank([[0, 1], [0, 0], [1, 1], [1, 0]], [0, 0, 1, 1], k=1).scores == [1]


def test_the_manuals_example(interpreter):
    example = (ROOT / "docs/micropython.md").read_text().split("```py\n")[1].split("```")[0]
    assert interpreter.run(f"{example}print(selector.rows)") == 200


def test_the_example_runs_and_can_be_watched(tmp_path):
    need("micropython")
    run("export", ROOT / "examples/pump.csv", "--live", "--samples", "int16", "-o", tmp_path / "job.py")
    url = f"micropython://?image={shutil.copy(ROOT / 'examples/micropython/main.py', tmp_path)}"
    with nibblemi.connect(url) as device:
        while (ranking := device.ranking()).rows < 100:
            time.sleep(0.1)
    assert (ranking.names[0], list(ranking.class_rows)) == ("vibration", ["idle", "running"])
    assert ranking.stuck == ["humidity"]
    assert "humidity" in json.loads(run("watch", "--port", url, "--once", "--json").stdout)["stuck"]


@pytest.mark.parametrize("architecture", ["xtensa", "xtensawin", "armv6m", "armv7emsp", "rv32imc"])
def test_mpy_cross_compiles_the_package(architecture, tmp_path):
    need("mpy-cross")
    native = set()
    for source in oracle.FOLDER.glob("nibblemi/*.py"):
        subprocess.run(["mpy-cross", f"-march={architecture}", "-o", tmp_path / "out.mpy", source], check=True)
        if (tmp_path / "out.mpy").read_bytes()[2] >> 2:  # the header names an architecture
            native.add(source.stem)
    assert native == {"bits", "counting", "quantiser", "reservoir", "unpacking"}


def test_mip_gets_every_file_and_the_version():
    package = json.loads((oracle.FOLDER / "package.json").read_text())
    files = sorted(f"nibblemi/{source.name}" for source in oracle.FOLDER.glob("nibblemi/*.py"))
    assert package["urls"] == [[file, file] for file in files]
    assert package["version"] == oracle.load().__version__ == version("nibblemi")
