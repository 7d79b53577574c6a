"""The module, under CPython, against the C library."""

import struct
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine

import nibblemi
import oracle
from c_twin import case_of
from nibblemi import _core
from nibblemi.fewbit.job import Job, Shape, edge_bytes
from nibblemi.fewbit.logtable import mantissa_table
from nibblemi.link.wire import Command, Status, frame
from nibblemi.traits import LAYOUTS, OVERFLOW_RULES
from nibblemi_sim.protocol_sim import Serial
from node_life import settings_of
from random_jobs import KINDS, Caller, random_job, with_layout

WINE, CULTIVARS = load_wine(return_X_y=True)


@pytest.fixture
def twins():
    return Caller(Serial("sim://?frame=250")), Caller(oracle.Port())


def assert_as_in_python(X, y, samples="codes", **options):
    with nibblemi.connect(oracle.Port()) as device:
        found = device.rank(X, y, samples=samples, counters=True, **options)
    wanted = nibblemi.rank(X, y, counters=True, **options)
    for field in ("indices", "scores", "relevance", "redundancy", "counters", "stuck"):
        assert getattr(found, field) == getattr(wanted, field), field
    return found


@pytest.mark.slow
@pytest.mark.parametrize("overflow", OVERFLOW_RULES)
@pytest.mark.parametrize("bits", range(4, 17))
def test_every_width_overflows_as_in_c(bits, overflow):
    rows = 2**bits * 5 // 4 + 100
    random = np.random.default_rng(bits)
    y = random.random(rows) < 0.03
    X = np.column_stack([y ^ (random.random(rows) < 0.02), random.random(rows) < 0.03]).astype(int)
    assert ((X == 0).all(axis=1)).sum() >= 2**bits
    assert_as_in_python(X, y, bits=bits, overflow=overflow, layout="pairs", k=2, seed=bits)


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "criterion"), sorted({kind[:2] for kind in KINDS if kind[0] in LAYOUTS}))
def test_every_criterion_and_layout_on_real_data(criterion, layout):
    ram = {} if layout == "pairs" else {"ram": 1500}
    assert_as_in_python(WINE, CULTIVARS, bits=4, k=5, criterion=criterion, layout=layout, keep=[7], drop=[2], **ram)


@pytest.mark.parametrize("bits", range(4, 17))
def test_the_paper_preset(bits):
    assert_as_in_python(WINE[:, :6], CULTIVARS, bits=bits, k=6, preset="paper", layout="pairs")


@pytest.mark.parametrize("samples", ["int16", "float32"])
def test_raw_samples_with_gaps_and_an_uploaded_log_table(samples):
    X = np.round(WINE * 10).astype(np.float32)
    X[::7, 3] = np.nan
    assert_as_in_python(X, CULTIVARS, samples, bits=6, k=5, layout="pairs", log_table=mantissa_table(2))


@pytest.mark.slow
@pytest.mark.parametrize("kind", range(len(KINDS)), ids=map("-".join, KINDS))
def test_random_jobs_show_the_same_after_every_pass(kind, twins):
    for seed in range(kind, 8 * len(KINDS), len(KINDS)):
        c, python = (caller.run(*random_job(seed)) for caller in twins)
        assert c[0] == Status.OK
        assert python == c, seed


def test_a_log_table_of_noise_wraps_as_in_c(twins):
    for seed in range(len(KINDS)):
        job, rows = random_job(seed, most_rows=60)
        job = replace(job, log_table=tuple(np.random.default_rng(seed).integers(2**32, size=6).tolist()))
        assert twins[1].run(job, rows) == twins[0].run(job, rows), seed


def test_damaged_descriptions_and_rows_get_the_same_status(twins):
    random, statuses = np.random.default_rng(0), set()
    for seed in range(600):
        job, rows = random_job(seed, most_rows=10)
        damaged = bytearray(job.description)
        damaged[random.integers(-8, 32)] = random.choice([0, 1, 2, 3, 5, 11, 17, 33, 255])
        noise = random.bytes(len(rows))
        c, python = (caller.begin(bytes(damaged)) or caller.send(noise) for caller in twins)
        assert python == c, seed
        statuses.add(c)
    assert statuses >= {Status.OK, Status.BAD_CONFIG, Status.BAD_ROW}


def test_requests_out_of_turn_get_the_same_replies(twins):
    job, rows = random_job(3)

    def converse(caller):
        def everything():
            commands = (0, *range(Command.RANK, Command.STATE + 2), 127)
            asked = [(command, argument) for command in commands for argument in (256, 2**32 - 1)]
            return [caller.ask(*request) for request in asked if request[0] != Command.SUMMARY]

        seen = [everything(), caller.ask(Command.BEGIN, 2**31), everything()]
        caller.session, caller.offset = 77, 0
        caller.ask(Command.BEGIN, len(job.description))
        for part in (job.description[:9], job.description[9:], rows[:5]):
            seen += [caller.send(part), everything(), caller.ask(Command.BEGIN, 40)]
        # A gap, a repeat, an overlap, and bytes past the end.
        seen += [caller.ask(Command.DATA, caller.offset + shift, rows[5 + shift : 8]) for shift in (1, -5, -2)]
        caller.offset += 3
        return [*seen, caller.send(rows[8:] + b"more"), caller.offset, caller.rank(), everything(), caller.state()]

    assert converse(twins[1]) == converse(twins[0])


def test_only_whole_requests_are_answered():
    hello = struct.pack("<BHII", Command.HELLO, 1, 0, 0)
    ignored = [
        b"boot text\r\n",
        frame(hello)[:-2] + b"\0",
        frame(hello).replace(b"\1\1", b"\1\2", 1),
        frame(hello[:-1]),
        frame(b"\x81" + hello[1:]),
        frame(hello + b"x" * 586),
    ]
    port = oracle.Port(frame=600)
    port.write(b"".join(ignored))
    assert not port.in_waiting
    port.write(frame(hello + b"x" * 585))
    assert b"micropython" in port.read(port.in_waiting)


@pytest.mark.slow
@settings(max_examples=200)
@given(
    levels=st.lists(st.sampled_from([0, 1, 2, 3, 4, 5, 17, 129, 255]), min_size=1, max_size=40).filter(any),
    classes=st.sampled_from([2, 3, 10, 255]),
    widths=st.tuples(st.integers(4, 16), st.integers(4, 16)),
    kind=st.sampled_from(KINDS),
    capacity=st.tuples(st.integers(1, 40), st.integers(1, 40), st.integers(1, 20)),
)
def test_a_job_that_fits_by_the_hosts_formula_fits(levels, classes, widths, kind, capacity):
    (layout, criterion, overflow), (tile, partners, blocks) = kind, capacity
    shape = Shape(1, bytes(levels), classes, len(levels) - levels.count(0))
    job = Job(shape, *widths, 32, overflow, criterion, 0, "pairs", min(tile, len(levels)), min(partners, len(levels)))
    job = replace(with_layout(job, layout), reservoir=32 * blocks)
    live = replace(job, samples="float32", calibration_rows=blocks * 12, live=True)
    if layout != "replay" and live.ram_bytes < 2**18:
        case = case_of(replace(live, edges=bytes(edge_bytes(shape.levels, "float32"))), [], np.zeros(0))
        assert oracle.load().Selector(**settings_of(case)).ram_bytes <= live.ram_bytes
    if job.ram_bytes < 2**18:
        assert Caller(oracle.Port(ram=job.device_bytes)).begin(job.description) == Status.OK
    elif job.ram_bytes > _core.MAX_RAM:
        assert Caller(oracle.Port(ram=2**16)).begin(job.description) == Status.NO_ROOM
