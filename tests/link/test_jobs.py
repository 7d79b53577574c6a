"""Jobs on a clean line."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nibblemi
from bad_lines import outcome_of, sensor_rows
from benches import Tampered
from nibblemi.fewbit.layout import fit
from nibblemi.link import transfer_seconds
from nibblemi.link.wire import Command
from nibblemi.quantiser.encoding import encode
from nibblemi.ranking import shape_of
from nibblemi.traits import DEVICE_CRITERIA, OVERFLOW_RULES
from support import data_path, need, public_set, run


@pytest.fixture(scope="module")
def sim():
    with nibblemi.connect("sim://") as device:
        yield device


def test_the_url_sets_what_the_device_advertises(sim):
    assert vars(sim.info) == {"board": "sim", "ram": 2**20, "frame": 1024, "live": False}
    with nibblemi.connect("sim://?ram=8K&frame=64") as small:
        assert (small.info.ram, small.info.frame) == (8192, 64)


def test_the_default_is_16_bits(sim):
    assert sim.rank(*sensor_rows()).scores == nibblemi.rank(*sensor_rows(), bits=16).scores


@pytest.mark.parametrize("overflow", OVERFLOW_RULES)
def test_counters_of_every_width_overflow_as_on_the_laptop(sim, overflow):
    X, y = sensor_rows(600_001, 2)
    for bits in range(4, 17):
        rows = 8 * 2**bits + 7
        options = {"bits": bits, "overflow": overflow, "layout": "pairs", "bins": 2, "counters": True}
        ranking = sim.rank(X[:rows], y[:rows], **options)
        assert outcome_of(ranking) == outcome_of(nibblemi.rank(X[:rows], y[:rows], **options))
        assert sum(ranking.counters[0, 1].cells) < rows


@pytest.mark.slow
@pytest.mark.parametrize("criterion", DEVICE_CRITERIA)
def test_replay_and_a_whole_sample_equal_pairs(sim, criterion):
    X, y = sensor_rows(900, 30)
    for bits in range(4, 17):
        options = {"criterion": criterion, "bits": bits, "k": 6}
        pairs = outcome_of(sim.rank(X, y, layout="pairs", **options))
        for ram in (1500, 12_000):
            assert outcome_of(sim.rank(X, y, layout="replay", ram=ram, **options)) == pairs
        if len(y) < 2**bits:
            assert outcome_of(sim.rank(X, y, layout="sample", **options)) == pairs


@pytest.mark.parametrize("samples", ["codes", "int16", "float32"])
def test_a_row_may_be_wider_than_a_frame(samples):
    X, y = sensor_rows(90, 400)
    X = np.round(100 * X)
    with nibblemi.connect("sim://?frame=64") as device:
        assert device.rank(X, y, samples=samples).scores == nibblemi.rank(X, y, bits=16).scores


def test_rows_run_on_from_slice_to_slice(sim, monkeypatch):
    monkeypatch.setattr("nibblemi.link.stream.SLICE_BITS", 500)
    monkeypatch.setattr("nibblemi.link.transfer.LARGEST_KEPT_PASS", 0)
    X, y = sensor_rows(333, 7)
    options = {"bits": 6, "bins": 5, "layout": "replay", "ram": 900}
    for samples in ("codes", "float32"):
        assert sim.rank(X, y, samples=samples, **options).scores == nibblemi.rank(X, y, **options).scores


def test_text_missing_values_sparse_matrices_and_weights(sim):
    X, y = sensor_rows()
    frame = pd.DataFrame(X).mask(X > 2).assign(word=np.array(["a", "b", "c"])[(y + (X[:, 0] > 1)) % 3])
    for features in (frame, sparse.csr_array(X * (X > 1))):
        assert sim.rank(features, y).scores == nibblemi.rank(features, y, bits=16).scores
    weights = np.arange(len(y)) % 3
    expected = nibblemi.rank(X.repeat(weights, axis=0), y.repeat(weights), bits=16)
    for samples in ("codes", "float32"):
        assert sim.rank(X, y, sample_weight=weights, samples=samples).scores == expected.scores


def test_raw_samples_are_cast_before_they_are_binned(sim):
    X, y = sensor_rows()
    fine = np.column_stack([X, 1 + y * 1e-12])
    ranking = sim.rank(fine, y, samples="float32")
    assert ranking.stuck == ["x8"]
    assert ranking.scores == nibblemi.rank(fine.astype(np.float32), y, bits=16).scores


@pytest.mark.parametrize("column", [[0.5, 1], [32768, 1], [-32769, 1], [np.inf, 1], [-32768, np.nan], ["on", "off"]])
def test_what_int16_cannot_hold_is_refused_unless_dropped(sim, column):
    X = pd.DataFrame({"good": [1, 2] * 4, "bad": column * 4})
    with pytest.raises(nibblemi.DataError, match="'bad'"):
        sim.rank(X, [0, 1] * 4, samples="int16")
    assert sim.rank(X, [0, 1] * 4, samples="int16", drop="bad").names == ["good"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bits": 64}, "4 to 16 bits"),
        ({"samples": "int8"}, "samples must be"),
        ({"batch": 0}, "batch must be"),
        ({"log_table": [1, 2]}, "log_table must be"),
        ({"critrion": "jmi"}, "Try criterion"),
    ],
)
def test_wrong_options(sim, options, message):
    with pytest.raises(nibblemi.OptionError, match=message):
        sim.rank(*sensor_rows(), **options)


def test_data_that_does_not_fit_is_refused_before_it_is_sent():
    frames = []
    refusal = r"needs [\d,]+ bytes, and the device has 2,048\. What would fit: the replay layout"
    with (
        nibblemi.connect("sim://?ram=2K", trace=frames.append) as device,
        pytest.raises(nibblemi.DeviceError, match=refusal),
    ):
        device.rank(*sensor_rows(500, 30), layout="pairs")
    assert frames and all("HELLO" in frame for frame in frames)


@pytest.mark.slow
def test_madelon_gives_the_64_bit_top_10_in_32_kb():
    X, y = public_set("madelon")
    with nibblemi.connect("sim://?ram=32K") as device:
        assert device.rank(X, y).indices == nibblemi.rank(X, y).indices


@pytest.mark.slow
def test_wall_robot_takes_little_more_than_its_packed_bytes_on_the_f405():
    need("arm-none-eabi-gcc", "qemu-system-arm")
    X, y = public_set("wall_robot")
    on_the_line = bytearray()
    with nibblemi.connect("qemu://stm32f405") as device:
        read, write = device.port.read, device.port.write
        device.port.read = lambda size: on_the_line.extend(data := read(size)) or data
        device.port.write = lambda data: on_the_line.extend(data) or write(data)
        ranking = device.rank(X, y)
    assert ranking.indices == nibblemi.rank(X, y).indices
    packed = len(y) * (24 + 1) * 2 / 8
    assert packed < len(on_the_line) <= 1.15 * packed


@pytest.mark.parametrize(("frame", "layout"), [(80, "replay"), (256, "sample"), (1024, "pairs")])
def test_transfer_seconds_is_close_to_the_time_on_the_line(frame, layout):
    X, y = sensor_rows(5000, 24)
    with nibblemi.connect(f"sim://?frame={frame}&ram={2000 if layout == 'replay' else 20_000}", baud=9600) as device:
        ranking = device.rank(X, y, layout=layout)
        job = fit(shape_of(encode(X, y, ranking.options)), ranking.options, device.info.ram)
        assert transfer_seconds(job, ranking.passes, frame, 9600) == pytest.approx(device.port.clock(), rel=0.05)


def test_the_host_sends_the_rows_in_file_order_and_uncounted():
    sent = bytearray()

    def record(request, reply):
        sent.extend(request[11:] if request[0] == Command.DATA else b"")
        return reply

    with nibblemi.connect(Tampered(record)) as device:
        device.rank([[0, 5], [2, 5], [1, 7]], ["b", "a", "b"])
    # Three levels take two bits, two levels one: the rows are 0b1000, 0b0010 and 0b1101.
    assert sent[-2:] == bytes([0b0010_1000, 0b0000_1101])


def test_the_commands_take_port_baud_trace_and_samples():
    result = run(
        "rank", "example:digits", *["--port", "sim://", "--baud", "9600", "--samples", "int16", "--trace", "--json"]
    )
    on_the_laptop = run("rank", "example:digits", "--bits", 16, "--json")
    assert json.loads(result.stdout)["ranking"] == json.loads(on_the_laptop.stdout)["ranking"]
    first_reply = next(line for line in result.stderr.splitlines() if "< HELLO #1 OK" in line)
    assert float(first_reply.split()[0]) == pytest.approx((18 + 26) * 10 / 9600, abs=0.001)
    assert "> DATA" in result.stderr


def test_compare_runs_on_sim_by_default():
    assert "The rankings are identical" in run("compare", data_path("wall_robot")).stdout


@pytest.mark.parametrize("flags", ["--baud 9600", "--trace", "--samples int16", "--port sim:// --bits 64"])
def test_flags_that_do_not_go_together(flags):
    assert "port" in run("rank", "example:digits", *flags.split(), status=2).stderr


def test_the_flags_load_nothing_heavy():
    check = "import sys, nibblemi.cli.commands.watch; print(*{'numpy', 'serial'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check]).strip() == b""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")
@pytest.mark.parametrize("url", ["sim://?ram=4K", "faulty://sim://?ram=4K&frame=64&stale=0.5&lose=0.1"])
@pytest.mark.parametrize("cut", [{"k": "auto"}, {"k": 40, "threshold": 0.02}, {"k": 40, "threshold": 9}])
def test_a_job_stops_once_its_cut_is_known(url, cut):
    rng = np.random.default_rng(1)
    X = rng.integers(3, size=(600, 40))
    y = X[:, 7] + X[:, 20] + X[:, 31] > 3
    options = {"bits": 16, "layout": "replay", "ram": 4000} | cut
    with nibblemi.connect(url) as device:
        stopped, whole = device.rank(X, y, **options), device.rank(X, y, counters=True, **options)
    assert vars(stopped) == vars(nibblemi.rank(X, y, **options)) | {"passes": stopped.passes}
    assert stopped.indices == whole.indices
    assert set(stopped.indices) == (set() if cut.get("threshold") == 9 else {7, 20, 31})
    assert stopped.passes <= whole.passes / 2
