import copy
import pickle
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import CategoricalNB

import nibblemi
from nibblemi import DataError, Node, OptionError, _core
from nibblemi.fewbit import saved
from nibblemi.fewbit.fixed import Block
from nibblemi.link import doubts
from nibblemi.quantiser import Quantiser


def test_batches_give_the_ranking_that_the_exported_job_gives(stream, options, tmp_path):
    X, y = stream
    node = Node.from_data(X, y, **options)
    assert node.rows == 0
    for batch in np.array_split(np.arange(len(y)), 9):
        node.push(X[batch], y[batch]).rank()
    ours, exported = node.rank(), nibblemi.export(X, y, tmp_path / "job.h", live=True, **options)
    assert (ours.indices, ours.scores, ours.by_chance) == (exported.indices, exported.scores, exported.by_chance)
    assert (ours.ram_bytes, ours.layout, ours.class_rows) == (exported.ram_bytes, exported.layout, exported.class_rows)


def test_saving_at_any_row_and_resuming_changes_no_count(stream, options):
    X, y = stream
    steady, interrupted = (Node.from_data(X, y, **options) for _ in range(2))
    for row in range(140):
        interrupted = Node.load(interrupted.push(X[row : row + 1], y[row : row + 1]).save())
    assert interrupted.push(X[140:], y[140:]).save() == steady.push(X, y).save()
    assert len(steady.save()) < steady.ram_bytes + 100


def test_cut_erased_and_flipped_state_is_refused_by_python_and_by_c(stream):
    node = Node.from_data(*stream, bits=6, k=2).push(*stream)
    state = node.save()
    flipped = (state[:at] + bytes([state[at] ^ 1 << at % 8]) + state[at + 1 :] for at in range(len(state)))
    cut = (state[:at] + filler * (len(state) - at) for at in range(len(state)) for filler in (b"", b"\xff"))
    block = Block(node.job)
    for bad in {*flipped, *cut, bytes(len(state))} - {state}:
        assert _core.resume(block.memory, bad) == _core.DAMAGED
        with pytest.raises(DataError, match="saved state"):
            node.load(bad)
    assert node.save() == state
    assert Node.load(state + b"\xff" * 100).save() == state


def test_state_of_a_later_format_says_so(stream):
    body = bytearray(Node.from_data(*stream).save()[:-4])
    body[4] = 2
    with pytest.raises(DataError, match="version 2"):
        Node.load(bytes(body) + zlib.crc32(body).to_bytes(4, "little"))


@pytest.mark.parametrize(
    ("change", "shift", "cause"),
    [({"bits": 8}, 0, "it has 8 bits, not 16"), ({}, 5, "other edges for 'x0'"), ({"keep": 1}, 0, "keep_count")],
)
def test_state_of_another_job_is_refused_with_the_difference(stream, change, shift, cause):
    X, y = stream
    node = Node.from_data(X, y).push(X, y)
    with pytest.raises(DataError, match=cause):
        node.load(Node.from_data(X + shift, y, **change).save())
    assert node.rows == len(y)
    assert node.load(Node.from_data(X, y, seed=9).push(X[:5], y[:5]).save()).rows == 5


@pytest.mark.parametrize("layout", ["pairs", "compact", "sample"])
@pytest.mark.parametrize("classes", [3, 40])
def test_prediction_is_naive_bayes_over_the_picks(layout, classes):
    random = np.random.default_rng(classes)
    y = random.permutation(np.arange(2021) % classes)
    X = (
        y[:, None] // [1, 4, 16, 1, 2] + random.integers(2, size=(len(y), 5)) * random.integers(4, size=(len(y), 5))
    ) % 4
    node = Node.from_data(X, y, k=3, layout=layout, preset="textbook").push(X, y)
    picks = node.rank().indices
    codes = Quantiser.fit(X, binning="frequency").transform(X)[:, picks]
    odds = CategoricalNB(alpha=0.5).fit(codes, y).predict_joint_log_proba(codes) / np.log(2)
    best, second = np.sort(odds)[:, ::-1].T[:2]
    labels, margins = node.predict(X, margins=True)
    assert margins == pytest.approx(best - second, abs=0.01)
    assert odds[np.arange(len(y)), labels] == pytest.approx(best, abs=0.01)


def test_prediction_needs_only_the_picks_and_leaves_out_one_that_is_missing(stream):
    X, y = pd.DataFrame(stream[0], columns=list("abcdef")), np.array(["idle", "run", "fault"])[stream[1]]
    node, alone = (Node.from_data(X, y, k=k).push(X, y) for k in (2, 1))
    first, second = node.rank().names
    assert (node.predict(X[[second, first]]) == node.predict(X)).all()
    assert np.mean(node.predict(X) == y) > 0.7
    assert (node.predict(X.assign(**{second: np.nan})) == alone.predict(X)).all()
    with pytest.raises(DataError, match=f"lacks the node's features '{first}'"):
        node.predict(X[[second]])


def test_a_class_that_was_never_seen_is_never_predicted(stream):
    X, y = stream
    node = Node.from_data(X, None, classes=[2, 1, 0])
    with pytest.raises(DataError, match="counted no rows"):
        node.predict(X)
    labels, margins = node.push(X[y == 1], y[y == 1]).predict(X, margins=True)
    assert (set(labels.tolist()), set(margins.tolist())) == ({1}, {0})


def test_text_gaps_dropped_columns_and_a_measured_target_survive_saving():
    random = np.random.default_rng(1)
    mode = random.choice(["eco", "boost", "off"], 400)
    X = pd.DataFrame({"id": np.arange(400), "mode": mode, "heat": np.where(mode == "off", np.nan, random.random(400))})
    y = 5.0 * (mode == "boost") + random.random(400)
    with pytest.warns(nibblemi.NibblemiWarning, match="continuous"):
        node, expected = Node.from_data(X, y, drop="id"), nibblemi.rank(X, y, drop="id", bits=16)
    for again in (pickle.loads(pickle.dumps(node)), copy.copy(node)):
        ranking = again.push(X.to_numpy(), y).rank()
        assert (ranking.indices, ranking.names, ranking.scores) == (expected.indices, expected.names, expected.scores)
    assert node.rows == 0


@pytest.mark.parametrize("samples", ["float32", "int16"])
def test_a_bad_batch_is_refused_whole(stream, samples):
    X, y = stream
    node = Node.from_data(X, y, samples=samples)
    gap, text = X.copy(), X.astype(object)
    gap[-1, 2], text[:, 1] = np.nan, "low"
    for rows, labels, cause in [
        (gap, y, "'x2' has a missing"),
        (text, y, "'x1' holds text"),
        (X[:, :5], y, "5 columns"),
        (X, y + 1, "'3' is not one of the classes"),
        (X, y[1:], "one value for each"),
    ]:
        with pytest.raises(DataError, match=cause):
            node.push(rows, labels)
    assert node.rows == 0
    with pytest.raises(OptionError, match="cannot give its rows again"):
        Node.from_data(X, y, layout="replay")


@pytest.mark.parametrize("samples", ["float32", "int16"])
@pytest.mark.parametrize("seed", range(5))
def test_edges_learned_on_site_part_the_rows_as_the_laptops_do(samples, seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(5, 129))
    spread = np.round(random.normal(size=(rows, 5)) * [1000, 3, 0.5, 0.3, 0])
    X = np.column_stack([spread, np.maximum(spread[:, 0], 500)]) * (1 if samples == "int16" else 0.37)
    node = Node.from_names(list("abcdef"), [0, 1], samples=samples)
    edges = np.frombuffer(node.calibrate(X).job.edges, samples).reshape(6, 3)
    ours = (X.astype(samples)[:, :, None] > edges).sum(axis=2)
    theirs = Quantiser.fit(X, binning="frequency").transform(X)
    for column in range(6):
        assert np.unique(ours[:, column], return_inverse=True)[1].tolist() == theirs[:, column].tolist()


def test_calibration_samples_the_whole_stream_and_resumes_half_way():
    X = np.arange(20_000.0)[:, None]
    steady = Node.from_names(["ramp"], ["ok", "fault"]).calibrate(X)
    assert np.frombuffer(steady.job.edges, "<f4") == pytest.approx([5000, 10_000, 15_000], abs=2000)
    half = Node.from_names(["ramp"], ["ok", "fault"]).calibrate(X[:7777], more=True)
    with pytest.raises(DataError, match="still learning"):
        half.push(X[:1], ["ok"])
    assert saved.opened(half.save()).calibrating
    assert Node.load(half.save()).calibrate(X[7777:]).save() == steady.save()


def test_doubts_outlast_a_bad_read_and_notice_edges_that_do_not_suit():
    random = np.random.default_rng(0)
    y = (np.arange(4000) % 100 == 0).astype(int)
    lab = pd.DataFrame(random.normal(size=(4000, 4)), columns=["stuck", "shifted", "fine", "alarm"])
    lab["alarm"] = 9.0 * y
    site = lab.assign(stuck=0.1, shifted=lab["shifted"] + 1.8)
    site.loc[17, "stuck"] = -9
    ranking = Node.from_data(lab, y).push(site, y).rank()
    assert (ranking.names[0], ranking.stuck, ranking.crowded) == ("alarm", ["stuck"], ["shifted"])
    assert [doubt.split(": ")[1].split(".")[0] for doubt in doubts(ranking)] == ["stuck", "shifted"]
    assert doubts(Node.from_data(lab, y).push(lab, y).rank()) == []


def test_state_whose_names_mean_something_else_is_refused():
    X, y = pd.DataFrame({"heat": np.arange(40), "mode": ["eco", "off"] * 20}), [0, 1] * 20
    node = Node.from_data(X, classes=[0, 1])
    for other, cause in [
        (Node.from_data(X, classes=[1, 0]), "classes have other names, or another order"),
        (Node.from_data(X.rename(columns={"heat": "amps"}), y), "features have other names"),
        (Node.from_data(X.assign(mode=["off", "turbo"] * 20), y), "other categories for 'mode'"),
    ]:
        with pytest.raises(DataError, match=cause):
            node.load(other.save())
        for pair in ([node, other], [other, node]):
            with pytest.raises(DataError, match=cause):
                nibblemi.merge(pair)


@pytest.mark.parametrize("classes", [[3, -1], ["3", "-1"], ["ok", "07"]])
def test_predictions_have_the_type_of_the_labels_after_saving(classes):
    node = Node.from_data([[0], [1]], classes).push([[0], [1]], classes)
    assert Node.load(node.save()).predict([[0], [1]]).tolist() == classes


@pytest.mark.parametrize("odd", ["", "a\0b", "\udcff"])
def test_a_loaded_node_takes_rows_under_names_that_a_board_cannot_hold(odd):
    X, y = pd.DataFrame([[0, 5], [1, 5]], columns=pd.Index([odd, "heat"], dtype=object)), np.array([odd, "hot"], object)
    node = Node.load(Node.from_data(X, y).save()).push(X, y)
    assert (node.names, node.class_rows) == ([odd, "heat"], {odd: 1, "hot": 1})
    assert nibblemi.merge([node, node.save()]).predict(X).tolist() == [odd, "hot"]


def test_a_board_whose_classes_are_named_by_numbers_predicts_numbers():
    node = Node.from_data([[0], [1]], [3, 7]).push([[0], [1]], [3, 7])
    pulled = saved.sealed(_core.save(node._block.memory, 0)[:-4], b"heat\x003\x007\x00")
    assert Node.load(pulled).predict([[0], [1]]).tolist() == [3, 7]


def test_calls_that_cannot_be_answered_say_what_to_do():
    node = Node.from_data([[0, 1], [1, 0]], ["ok", "hot"])
    for row in ([0, 1], np.array([0, 1])):
        with pytest.raises(DataError, match=r"single row as \[row\]"):
            node.push(row, "ok")
    with pytest.raises(DataError, match="still learning"):
        Node.from_names(["heat"], ["ok", "hot"]).rank()
    with pytest.raises(OptionError, match="from 0 to 1"):
        node.class_table(-1)
    for no_list in (node, node.save(), None):
        with pytest.raises(OptionError, match="list of nodes"):
            nibblemi.merge(no_list)


def test_the_first_few_rows_do_not_make_a_sensor_stuck():
    node = Node.from_data([[0], [1]], ["ok", "hot"]).push([[0], [0]], ["ok", "hot"])
    assert not any("Stuck" in doubt for doubt in doubts(node.rank()))


@pytest.mark.parametrize("samples", ["float32", "int16"])
@pytest.mark.parametrize("change", [-1, 1])
def test_a_sensor_that_is_constant_while_calibrating_can_still_show_a_fault(samples, change):
    node = Node.from_names(["alarm"], [0, 1], samples=samples, layout="compact").calibrate(np.zeros((9, 1)))
    y = np.arange(200) % 2
    assert node.push(change * y[:, None], y).rank().relevance == pytest.approx([1])
