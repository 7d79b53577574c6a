"""Pooling nodes, and fetching their state over the serial connection."""

import copy
import json
import runpy

import numpy as np
import pandas as pd
import pytest

import nibblemi
from benches import Sim, pseudo_terminal, through
from nibblemi import DataError, DeviceError, Node, _core, merge
from nibblemi.fewbit.fixed import Block
from nibblemi.link.port import open_port
from nibblemi.node import disagreements
from support import ROOT, run


def dealt(empty, X, y, count):
    return [copy.copy(empty).push(X[part], y[part]) for part in np.array_split(np.arange(len(y)), count)]


@pytest.mark.parametrize("layout", ["pairs", "compact", "sample"])
@pytest.mark.parametrize(("criterion", "bits"), [("mrmr", 16), ("miq", 7), ("mim", 7), ("jmi", 7)])
def test_merging_is_exact_while_nothing_has_been_rescaled(stream, layout, criterion, bits):
    X, y = stream
    layout = "pairs" if (layout, criterion) == ("compact", "jmi") else layout
    empty = Node.from_data(X, y, layout=layout, criterion=criterion, bits=bits, relevance_bits=bits)
    nodes = [*dealt(empty, X, y, 7), empty]
    expected = nibblemi.rank(X, y, bits=16, criterion=criterion)
    for pooled in (merge(nodes), merge([merge(nodes[:3]).save(), *nodes[3:]])):
        ranking = pooled.rank()
        assert (ranking.indices, ranking.scores, ranking.rows) == (expected.indices, expected.scores, 700)


def test_a_merged_node_goes_on_counting_and_resumes_on_a_board_of_the_same_job(stream, options):
    X, y = stream
    empty = Node.from_data(X, y, **options)
    pooled = merge(dealt(empty, X[:650], y[:650], 3), same_size=True)
    assert pooled.ram_bytes == empty.ram_bytes
    ranking = empty.load(pooled.save()).push(X[650:], y[650:]).rank()
    exact = nibblemi.rank(X, y, criterion=ranking.options.criterion)
    assert ranking.class_rows == exact.class_rows
    assert ranking.indices[0] == exact.indices[0]
    assert ranking.relevance[0] == pytest.approx(exact.relevance[0], abs=0.1)


@pytest.mark.parametrize("layout", ["pairs", "compact", "sample"])
def test_counts_past_16_bits_are_pooled_in_proportion(layout):
    X, y = np.array([[0, 0], [0, 1], [1, 1], [1, 1]]), np.array([0, 0, 0, 1])
    rows = np.random.default_rng(0).integers(4, size=150_000)
    node = Node.from_data(X, y, layout=layout, ram="1K").push(X[rows], y[rows])
    ranking, exact = merge([node] * 5).rank(), nibblemi.rank(X[rows], y[rows])
    assert ranking.rows == 750_000
    assert ranking.relevance == pytest.approx(exact.relevance, abs=0.005)
    assert ranking.scores == pytest.approx(exact.scores, abs=0.02)


def test_reservoirs_are_pooled_by_the_rows_that_each_node_saw():
    random = np.random.default_rng(0)
    X, y = random.integers(2, size=(20_000, 2)), random.integers(2, size=20_000)
    # The features are copies on the busy node, and opposites on the quiet one.
    X[:, 1] = X[:, 0] ^ (np.arange(20_000) >= 18_000)
    empty = Node.from_data(X, y, layout="sample", ram=600, preset="textbook")
    nodes = copy.copy(empty).push(X[:18_000], y[:18_000]), copy.copy(empty).push(X[18_000:], y[18_000:])
    assert merge(nodes).rank().redundancy[1] == pytest.approx(nibblemi.rank(X, y).redundancy[1], abs=0.08)


def test_nodes_that_differ_are_refused_by_name(stream):
    X, y = pd.DataFrame(stream[0], columns=list("abcdef")), stream[1]
    north = Node.from_data(X, y)
    for south, cause in [
        (Node.from_data(X.assign(c=X["c"] + 3), y), "other edges for 'c'"),
        (Node.from_data(X, y, layout="compact"), "its layout is compact, not pairs"),
        (Node.from_data(X.rename(columns={"a": "z"}), y), "other names"),
        (Node.from_data(X, np.array(["a", "b", "c"])[y]), "classes have other names"),
        (Node.from_names(list("abcdef"), [0, 1, 2]), "still learning"),
        (north.save()[:-1], "cut short"),
    ]:
        with pytest.raises(DataError, match=f"^south.*{cause}"):
            merge({"north": north, "south": south})


def fleet(count=5, odd=3):
    random = np.random.default_rng(0)

    def site(faults):
        y = np.where(random.random(600) < faults, "fault", "ok")
        return pd.DataFrame(random.normal((y == "fault")[:, None] * [2, 1, 0]), columns=["shake", "amps", "heat"]), y

    empty = Node.from_data(*site(0.3), k=2, bits=8)
    sites = [site(0.1 + 0.15 * at) for at in range(count)]
    if odd is not None:
        sites[odd][0]["amps"] = random.normal(2, size=600)
    return [copy.copy(empty).push(*rows) for rows in sites]


def test_only_the_node_with_a_wrong_sensor_disagrees_whatever_each_sites_share_of_faults():
    found = [(one.node, one.feature) for one in disagreements(fleet()) if one.disagrees]
    assert found == [("Node 3", "amps")]
    assert [one.disagrees for one in disagreements(fleet(3, 0))] == [True, False, False]
    assert not any(one.disagrees for one in disagreements(fleet(odd=None)) + disagreements(fleet(2, 0)))


def test_the_merge_command_ranks_names_the_odd_node_and_writes_the_pool(tmp_path):
    files = [tmp_path / f"pump{at}.nmi" for at in range(5)]
    for file, node in zip(files, fleet(), strict=True):
        file.write_bytes(node.save())
    shown = run("merge", *files, "-o", tmp_path / "all.nmi").stdout
    assert f"{files[3]} disagrees with the rest: check its amps" in shown
    result = json.loads(run("merge", tmp_path / "all.nmi", "--json").stdout)
    assert (result["rows"], result["ranking"][0]["name"]) == (3000, "shake")
    assert "would count twice" in run("merge", files[0], files[0], status=1).stderr
    assert "would replace" in run("merge", *files, "-o", files[0], status=2).stderr
    assert "pump.csv: This is no saved state" in run("merge", files[0], ROOT / "examples/pump.csv", status=1).stderr


@pytest.mark.slow
def test_the_dask_example_ranks_a_partitioned_table_as_rank_does(stream):
    import dask.dataframe as dd

    frame = pd.DataFrame(stream[0], columns=list("abcdef")).assign(label=stream[1]).sort_values("label")
    ranking = runpy.run_path(ROOT / "examples/dask_merge.py")["rank_partitions"](dd.from_pandas(frame, 6), "label")
    expected = nibblemi.rank(frame.iloc[:, :-1], frame["label"], bits=16)
    assert (ranking.names, ranking.scores) == (expected.names, expected.scores)


def showing(node, port, sends_more=True):
    """Makes `port` a live device with the node's counts, and gives its block."""
    block = Block(node.job)
    _core.resume(block.memory, node.save())
    _core.device_show(port._device, block.memory, node.schema.written().rsplit(b"\0", 1)[0] + b"\0", sends_more)
    return block


def test_pull_writes_what_the_device_holds(tmp_path):
    node, port = fleet()[0], Sim("sim://?frame=64")
    showing(node, port)
    with pseudo_terminal(through(port)) as name:
        assert "counts of 600 rows" in run("pull", "--port", name, "-o", tmp_path / "pump.nmi").stdout
    assert (tmp_path / "pump.nmi").read_bytes() == node.save()
    assert "counts no samples" in run("pull", "--port", "sim://", "-o", tmp_path / "none.nmi", status=1).stderr
    assert not (tmp_path / "none.nmi").exists()


@pytest.mark.filterwarnings("ignore:.*is noisy")
@pytest.mark.parametrize("seed", range(6))
def test_pulling_over_a_faulty_connection(seed):
    node, line = (
        fleet()[0],
        open_port(f"faulty://sim://?frame=64&flip=0.003&stale=0.1&lose=0.05&seed={seed}", 115200, 1),
    )
    showing(node, line.inner, sends_more=seed % 2)
    with nibblemi.connect(line) as device:
        assert device.state() == node.save()


class Busy(Sim):
    """Counts a row after each request, `rows` times."""

    def write(self, data):
        written = super().write(data)
        if getattr(self, "rows", 0):
            self.rows -= 1
            self.block.push(np.zeros((1, 3), np.uint8), [0])
        return written


@pytest.mark.parametrize(("sends_more", "rows"), [(True, 10**6), (False, 12)])
def test_a_pull_has_the_counts_of_one_moment(sends_more, rows):
    port = Busy("sim://?frame=64")
    port.block, port.rows = showing(fleet()[0], port, sends_more), rows
    with nibblemi.connect(port) as device:
        pulled = Node.load(device.state())
    steady = Block(pulled.job)
    _core.resume(steady.memory, fleet()[0].save())
    steady.push(np.zeros((pulled.rows - 600, 3), np.uint8), np.zeros(pulled.rows - 600))
    assert _core.save(steady.memory, 0)[20:-4] in pulled.save()


def test_firmware_that_outruns_a_pull_is_told_what_to_call():
    port = Busy("sim://?frame=64")
    port.block, port.rows = showing(fleet()[0], port, sends_more=False), 10**6
    with nibblemi.connect(port) as device, pytest.raises(DeviceError, match="nmi_device_more"):
        device.state()


def test_state_that_a_board_saved_without_names_takes_those_of_the_others(stream):
    X, y = stream[0], np.array(["idle", "run", "fault"])[stream[1]]
    node = Node.from_data(X, y).push(X, y)
    nameless = _core.save(node._block.memory, 0)
    assert merge([nameless, node]).class_rows == {name: 2 * rows for name, rows in node.class_rows.items()}


def test_pull_keeps_a_file_that_has_more_rows_than_the_device(tmp_path):
    node, port, file = fleet()[0], Sim("sim://"), tmp_path / "pump.nmi"
    showing(node, port)
    earlier = merge([node, node]).save()
    file.write_bytes(earlier)
    with pseudo_terminal(through(port)) as name:
        assert "holds 1,200 rows" in run("pull", "--port", name, "-o", file, status=1).stderr
    assert file.read_bytes() == earlier
    file.write_bytes(node.save(number=5))
    with pseudo_terminal(through(port)) as name:
        run("pull", "--port", name, "-o", file)
    assert file.read_bytes() == node.save()
