"""Calibration, prediction and saved state under CPython, against the C library."""

import io
from array import array

import numpy as np
import pytest

import oracle
from c_twin import LIVE_KINDS, Twin, case_of, nearly_full_case, random_case, sealed
from nibblemi import _core
from nibblemi.fewbit.job import Job, Shape
from nibblemi.link.wire import REQUEST_HEADER, Command, frame
from nibblemi_sim.protocol_sim import Serial
from node_life import life, settings_of
from random_jobs import FITTED, KINDS, Caller

Selector = oracle.load().Selector
ONE_OF_EACH = [KINDS.index((layout, "mrmr", "rescale")) for layout in ("pairs", "sample", "compact", FITTED)]


def each(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: "-".join(KINDS[kind]))


def saved_at_the_end(case):
    return bytes.fromhex(life(case, [Twin])[-1]["saved"])


def states(kind):
    """Settings, and what C saved: with given edges, with learned ones, and while learning them."""
    for turn in (0, 1):
        case = random_case(kind, turn, most_rows=100)
        yield settings_of(case), saved_at_the_end(case)
    node = Twin(**settings_of(case))
    node.calibrate(array(case["typecode"], bytes.fromhex(case["rows"][0])))
    yield settings_of(case), node.save()


@each(LIVE_KINDS)
def test_a_node_that_moves_between_c_and_micropython_at_any_row_ends_as_one_that_never_stopped(kind):
    for turn in range(6 if KINDS[kind][2] == "rescale" else 2):
        case = random_case(kind, turn)
        wanted = life(case, [Twin])
        assert life(case, [Selector]) == wanted, turn
        assert life(case, [Selector, Twin]) == wanted, turn
        assert life(case | {"cuts": []}, [Twin])[-1] == wanted[-1], turn


@pytest.mark.parametrize("features", [63, 64, 127, 128])
def test_compact_blocks_of_every_size(features):
    random, rows = np.random.default_rng(features), 600
    labels = (random.random(rows) < 0.3).astype(np.uint8)
    codes = labels[:, None] ^ (random.random((rows, features)) < random.random(features) / 2)
    codes[:, :2] = 0  # every row of a block in one stored cell
    levels = bytes(2 if feature < 3 or feature % 20 == 0 else 0 for feature in range(features))
    commonest = bytes(count // 2 for count in (*levels, 2))
    job = Job(Shape(rows, levels, 2, 2), 4, 4, 32, "rescale", "mrmr", 7, "compact", commonest=commonest)
    case = case_of(job, codes, labels, cuts=[rows // 2])
    assert life(case, [Selector]) == life(case, [Twin])


@pytest.mark.parametrize("exponent", [0, 1, 5, 30, 31])
def test_the_fitted_samples_class_counts_halve_as_in_c(exponent):
    case = nearly_full_case(exponent)
    wanted = life(case, [Twin])
    assert life(case, [Selector]) == wanted
    assert wanted[-1]["tables"][0][1] == min(exponent + 1, 31)


@each(ONE_OF_EACH)
def test_cut_erased_and_bit_flipped_state_is_refused_and_changes_nothing(kind):
    for settings, saved in states(kind):
        selector = Selector(**settings)
        selector.load(saved)
        places = [*range(60), *range(60, len(saved), 17), len(saved) - 1]
        spoilt = [saved[:at] for at in places] + [saved[:at].ljust(len(saved), b"\xff") for at in places]
        spoilt += [saved[:at] + bytes([saved[at] ^ 1 << at % 8]) + saved[at + 1 :] for at in places]
        for damaged in {*spoilt, bytes(len(saved))} - {saved}:
            for source in (damaged, io.BytesIO(damaged)):
                with pytest.raises(ValueError, match="is damaged"):
                    selector.load(source)
        assert selector.save() == saved
        assert selector.saved_number(saved + b"\xff" * 99) == 0


@pytest.mark.slow
@each(ONE_OF_EACH)
def test_changed_state_with_a_right_crc_is_taken_or_refused_as_in_c(kind):
    random, answers = np.random.default_rng(kind), set()
    for settings, saved in states(kind):
        nodes = Twin(**settings), Selector(**settings)
        for at in [
            *range(52),
            *random.integers(52, len(saved), 60),
            *range(len(saved) - 12, len(saved) - 4),
        ]:
            changed = bytearray(saved)
            changed[at] = random.choice([0, 1, 2, 31, 32, 255])
            c, python = (taken(node, sealed(changed)) for node in nodes)
            assert python == c, at
            answers.add(c)
            if c:
                assert len(nodes[1].rank()) == settings["k"]
    assert answers == {True, False}


def taken(node, saved):
    try:
        node.load(saved)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"bits": 8}, "it has bits=16, and this job has 8"),
        ({"edges": array("h", [0, 2, 3])}, "differs in edges"),
        ({"levels": [3, 2]}, "differs in levels"),
        ({"calibration_rows": 9}, "calibration_rows=0"),
        ({"layout": "replay"}, "cannot be saved or loaded"),
    ],
)
def test_the_state_of_another_job_is_refused_by_name(other, words):
    settings = {"levels": [2, 3], "classes": 2, "edges": array("h", [1, 2, 3])}
    with pytest.raises(ValueError, match=words):
        Selector(**settings | other).load(Selector(**settings).save())


def test_names_are_saved_and_skipped_and_a_file_gets_the_same_bytes():
    case = random_case(ONE_OF_EACH[0], 0)
    saved, settings = saved_at_the_end(case), settings_of(case)
    selector = Selector(**settings, names=[f"é{feature}" for feature in range(len(settings["levels"]))])
    selector.load(saved)
    file, twin = io.BytesIO(), Twin(**settings)
    selector.save(2**32 - 1, file)
    assert file.getvalue() == selector.save(2**32 - 1)
    assert file.getvalue()[len(saved) - 4 :].startswith("é0\0".encode())
    assert selector.saved_number(file) == twin.load(file.getvalue()) == selector.load(file) == 2**32 - 1
    assert twin.save() == saved


def test_a_file_that_fails_on_the_second_reading_leaves_the_job_empty():
    class Failing(io.BytesIO):
        reads_left = 10**6

        def read(self, size):
            self.reads_left -= 1
            return super().read(size if self.reads_left > 0 else 0)

    selector = Selector([2, 3], 2)
    selector.push([1, 2], 1)
    file = Failing(selector.save())
    selector.load(file)
    file.reads_left = 10**6 - file.reads_left
    with pytest.raises(ValueError, match="cut short"):
        selector.load(file)
    assert selector.save() == Selector([2, 3], 2).save()


@each(ONE_OF_EACH)
def test_a_live_device_replies_as_c_does(kind):
    for settings, saved in states(kind):
        twin, selector = Twin(**settings), Selector(**settings)
        twin.load(saved)
        selector.load(saved)
        ports = Serial("sim://?frame=64"), oracle.Port(frame=64, live=selector)
        _core.device_show(ports[0]._device, twin.memory, b"")
        c, python = (conversation(port, len(settings["levels"])) for port in ports)
        assert python == c


def conversation(port, features):
    caller = Caller(port)
    seen = [caller.ask(Command.BEGIN, 40), caller.ask(Command.DATA), caller.state(), caller.rank(restart=True)]
    seen += [caller.state(), caller.tables(features), *(caller.ask(Command.CROWDING, first) for first in (0, 1, 2**31))]
    for first in (0, 41, 2**32 - 1):
        port.write(frame(REQUEST_HEADER.pack(Command.STATE, 9, 0, first)))
        seen.append(port.read(port.in_waiting))
    return seen


def pump(**settings):
    selector = Selector([4, 4, 4], 2, k=1, edges=array("f", [0] * 9), calibration_rows=128, **settings)
    for row in range(100):
        selector.calibrate([row, row % 10, 5])
    selector.end_calibration()
    for row in range(100):
        selector.push_samples([row, row % 10, 5 + (row == 3)], int(row >= 75))
    return selector


def test_learned_edges_are_the_quartiles_and_can_be_learned_again():
    selector = pump()
    assert list(selector.edges[:3]) == [24.5, 49.5, 74.5]
    selector.begin_calibration()
    assert (selector.calibrating, selector.rows, selector.edges, selector.picks()) == (True, 0, None, [])
    with pytest.raises(ValueError, match="not learned yet"):
        selector.push_samples([1, 2, 3], 0)
    with pytest.raises(ValueError, match="needs a row"):
        selector.end_calibration()
    for row in range(4):
        selector.calibrate([-row, 0, 0])
    assert selector.calibration_seen == 4
    selector.end_calibration()
    assert list(selector.edges[:3]) == pytest.approx([-2.5, -1.5, 0], abs=0.1)
    with pytest.raises(ValueError, match="not calibrating"):
        selector.calibrate([1, 2, 3])


def test_one_bad_read_does_not_clear_a_stuck_feature():
    selector = pump()
    assert (selector.stuck, selector.crowding(2)) == ([2], 99)


def test_a_prediction_ranks_if_need_be_and_reads_only_the_picks():
    selector = pump(layout="compact")
    label, margin = selector.predict([90, None, None])
    assert (label, margin) == (1, pytest.approx(np.log2(25 * 51 / 54 / (75 * 1 / 154)), abs=0.005))
    selector.begin()
    assert selector.predict_codes([3, None, None]) == (label, margin)
    assert selector.predict([np.nan, None, None]) == (0, pytest.approx(np.log2(3), abs=0.005))
    with pytest.raises(ValueError, match="nothing to predict from"):
        Selector([2], 2).predict_codes([0])
