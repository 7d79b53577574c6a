"""The module in the real interpreter."""

import json
import shutil
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import nibblemi
import node_life
import oracle
from c_twin import LIVE_KINDS, Twin, far_case, nearly_full_case, random_case
from nibblemi.fewbit.job import Job, Shape
from nibblemi.link.wire import Command, Status
from nibblemi_sim.protocol_sim import Serial
from random_jobs import FITTED, KINDS, Caller, packed, random_job
from support import ROOT, need, run

with_viper = pytest.mark.parametrize("interpreter", ["64-bit", "32-bit"], indirect=True)

pytestmark = pytest.mark.slow


def lives(interpreter, cases, folder):
    """In the real interpreter, and in C."""
    (folder / "cases.json").write_text(json.dumps(cases))
    script = f"""{Path(node_life.__file__).read_text()}
import json, sys
from nibblemi import Selector
json.dump([life(case, [Selector]) for case in json.load(open({str(folder / "cases.json")!r}))], sys.stdout)
"""
    return interpreter.run(script), [node_life.life(case, [Twin]) for case in cases]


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
@pytest.mark.parametrize("layout", ["pairs", "sample", "compact"])
def test_a_long_stream_whose_exponents_grow(interpreter, layout):
    random, rows = np.random.default_rng(0), 20_000 if layout == "compact" else 70_000
    labels = np.arange(rows) > rows // 3
    codes = labels[:, None] ^ (random.random((rows, 2)) < [0.1, 0.4])
    criterion = "mrmr" if layout == "compact" else "jmi"
    job = Job(Shape(rows, b"\2\2", 2, 2), 4, 4, 32, "rescale", criterion, 2**32 - 5, layout, reservoir=2048)
    with interpreter.port() as port:
        found = Caller(port).run(job, packed(job, codes, labels))
    assert found == c_device().run(job, packed(job, codes, labels))
    assert max(max(memoryview(cells).cast("H")) << header[6] for header, cells in found[2].values()) > rows // 4


def test_nodes_calibrate_predict_and_save_as_in_c(interpreter, tmp_path):
    kinds = [kind for kind in LIVE_KINDS if KINDS[kind][2] == "rescale"]
    turns = (6, 7) if interpreter.folder == oracle.FOLDER else (7,)
    found, wanted = lives(interpreter, [random_case(kind, turn, 150) for kind in kinds for turn in turns], tmp_path)
    assert found == wanted


@with_viper
def test_billions_of_rows_give_what_c_gives(interpreter, tmp_path):
    starts = (2**24, 2**30 - 128, 2**31 - 128, 2**32 - 320)
    cases = [far_case(layout, rows) for rows in starts for layout in ("pairs", "sample", "compact", FITTED)]
    found, wanted = lives(interpreter, [*map(nearly_full_case, (0, 5, 30)), *cases], tmp_path)
    assert found == wanted
    assert ["full", 319] in found[-1] and ["full", 318] not in found[-1]


@with_viper
def test_a_sample_allocates_nothing(interpreter):
    layouts = {layout: far_case(layout, 2**31) for layout in ("pairs", "sample", "compact", FITTED)}
    starts = [(case["settings"], bytes.fromhex(case["start"])) for case in layouts.values()]
    script = f"""
import micropython
from array import array
from nibblemi import Selector
from nibblemi.device import show

def without_heap(selector, take, *rows):
    line = show(selector)
    take(selector, rows[0], 0)
    micropython.heap_lock()
    for number in range(300):
        for row in rows:
            row[0] = number % 3
            take(selector, row, number % 2)
        line.poll()
    micropython.heap_unlock()
    return selector.rows + selector.calibration_seen

counted = []
kinds = [{{"layout": layout, "overflow": rule, "criterion": "jmi"}} for layout in ("pairs", "replay", "sample")
         for rule in ("rescale", "halve", "halve-cell")]
kinds += [{{"layout": "compact", "relevance_bits": 4}}, {{"layout": "sample", "fit_margins": True}}]
for kind in "fh":
    edges, rows = array(kind, [-9, 1, 0, -9, 0, 9]), (array(kind, [-30000, 1, 30000]), [1, 2, 3])
    for settings in kinds:
        selector = Selector([3, 2, 4], 2, bits=4, edges=edges, **settings)
        counted.append(without_heap(selector, Selector.push_samples, *rows))
    selector = Selector([3, 2, 4], 2, edges=edges, calibration_rows=32)
    counted.append(without_heap(selector, lambda selector, row, _: selector.calibrate(row), *rows))
for settings, saved in {starts}:
    selector = Selector(**settings)
    selector.load(saved)
    counted.append(without_heap(selector, Selector.push, [0, 1, 2], bytearray(3)) - 2**31)
print(counted)
"""
    with interpreter.port(script) as port:
        assert port.readline().strip() == str([601] * 28).encode()


@pytest.mark.parametrize("interpreter", ["32-bit"], indirect=True)
def test_a_small_heap_holds_every_job_that_it_advertises(interpreter):
    random = np.random.default_rng(0)
    X, y = random.integers(4, size=(40, 300)), np.arange(40) % 2
    few = [{"layout": layout, "only": range(20)} for layout in ("pairs", "compact")]
    with nibblemi.connect(interpreter.port("from nibblemi.device import serve; serve()", heap="80K")) as device:
        assert 8000 < device.info.ram < 32768
        for options in ({"layout": "replay"}, {"layout": "sample", "only": range(100)}, *few):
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


def test_the_example_runs_and_can_be_watched_and_pulled(tmp_path):
    need("micropython")
    run("export", ROOT / "examples/pump.csv", "--live", "--samples", "int16", "-o", tmp_path / "job.py")
    url = f"micropython://?image={shutil.copy(ROOT / 'examples/micropython/main.py', tmp_path)}"
    with nibblemi.connect(url) as device:
        while (ranking := device.ranking()).rows < 100:
            time.sleep(0.1)
    assert (ranking.names[0], list(ranking.class_rows)) == ("vibration", ["idle", "running"])
    assert ranking.stuck == ["humidity"]
    assert "humidity" in json.loads(run("watch", "--port", url, "--once", "--json").stdout)["stuck"]
    run("pull", "--port", url, "-o", tmp_path / "pump.nmi")
    pulled = nibblemi.Node.load((tmp_path / "pump.nmi").read_bytes())
    assert pulled.rows > 0 and list(pulled.class_rows) == ["idle", "running"]


@pytest.mark.parametrize("architecture", ["xtensa", "xtensawin", "armv6m", "armv7emsp", "rv32imc"])
def test_mpy_cross_compiles_the_package(architecture, tmp_path):
    need("mpy-cross")
    sources = sorted(oracle.FOLDER.glob("nibblemi/*.py"))
    with_machine_code = [source for source in sources if ".viper" in source.read_text()]
    for source in sources if architecture == "armv6m" else with_machine_code:
        subprocess.run(["mpy-cross", f"-march={architecture}", "-o", tmp_path / "out.mpy", source], check=True)
        names_an_architecture = (tmp_path / "out.mpy").read_bytes()[2] >> 2 > 0
        assert names_an_architecture == (source in with_machine_code)


def test_mip_gets_every_file_and_the_version():
    package = json.loads((oracle.FOLDER / "package.json").read_text())
    files = sorted(f"nibblemi/{source.name}" for source in oracle.FOLDER.glob("nibblemi/*.py"))
    assert package["urls"] == [[file, file] for file in files]
    assert package["version"] == oracle.load().__version__ == version("nibblemi")
