"""Whatever a device sends, the host gives a result or a DeviceError, and comes to an end."""

import json
import struct
import zlib
from contextlib import suppress
from itertools import count

import pytest
from cobs import cobs
from hypothesis import given, settings
from hypothesis import strategies as st

import nibblemi
from bad_lines import sensor_rows
from benches import Tampered, firmware_job
from nibblemi import DeviceError
from nibblemi.link import doubts
from nibblemi.link.wire import Command, Decoder, Reply, Status

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

replies = st.builds(
    Reply,
    st.sampled_from(Command),
    st.integers(0, 2**16 - 1),
    st.integers(0, 2**32 - 1),
    st.sampled_from(Status),
    st.binary(max_size=241),
)


def encoded(message):
    return b"\0" + cobs.encode(message + struct.pack("<I", zlib.crc32(message))) + b"\0"


def framed(reply):
    return encoded(struct.pack("<BHIB", reply.command + 0x80, *reply[1:4]) + reply.body)


def decoded(stream, piece=10_000):
    decoder = Decoder()
    items = [item for at in range(0, len(stream), piece) for item in decoder.feed(stream[at : at + piece])]
    return [item for item in items if isinstance(item, Reply)]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.binary(max_size=700), replies), max_size=4), st.integers(1, 300))
def test_the_decoder_finds_every_reply_among_any_noise_however_split(parts, piece):
    assert decoded(b"".join(noise + framed(reply) for noise, reply in parts), piece) == [reply for _, reply in parts]


@settings(max_examples=300)
@given(replies, st.integers(0), st.binary(max_size=2), st.integers(0, 2))
def test_a_damaged_frame_never_becomes_another_reply(reply, at, inserted, removed):
    stream = framed(reply)
    at %= len(stream)
    assert decoded(stream[:at] + inserted + stream[at + removed :]) in ([], [reply])


@settings(max_examples=300)
@given(st.binary(max_size=300))
def test_any_message_with_a_right_crc_is_a_reply_or_is_dropped(message):
    assert [framed(reply) for reply in decoded(encoded(message))] in ([], [encoded(message)])


def test_the_decoder_keeps_little_of_an_endless_frame():
    decoder = Decoder()
    for _ in range(100):
        assert not list(decoder.feed(b"x" * 10_000))
    assert len(decoder.unfinished) < 1000


def lying(command, first, last, at, inserted, removed, url="sim://?frame=64"):
    """From its `first` answer to `command` up to its `last`, it splices the status and the body."""
    turns, requests = count(), count()

    def change(request, reply):
        assert next(requests) < 5000
        if request[0] != command or not first <= next(turns) <= last:
            return reply
        start = 7 + at % (len(reply) - 7)
        return reply[:start] + inserted + reply[start + removed :]

    return Tampered(change, url)


splices = st.sampled_from([b"\0", b"\1", b"\2", b"\x09", b"\xff", b"\0\0", b"\xff\xff"]) | st.binary(max_size=4)
lies = st.tuples(st.sampled_from(Command), st.integers(0, 2), st.sampled_from([2, 9999]), st.integers(0, 60), splices)
lies = lies.flatmap(lambda lie: st.sampled_from([len(lie[-1]), len(lie[-1]), 0, 99]).map(lambda cut: (*lie, cut)))


@pytest.mark.slow
@settings(max_examples=600)
@given(lies, st.sampled_from(["pairs", "replay", "sample"]))
def test_a_lying_device_gives_a_whole_ranking_or_a_clear_error(lie, layout):
    with suppress(DeviceError), nibblemi.connect(lying(*lie), timeout=0.3) as device:
        ranking = device.rank(*sensor_rows(100, 4), k=3, bins=3, layout=layout, counters=True)
        assert len(set(ranking.indices) & {0, 1, 2, 3}) == 3
        assert device.info.board.isprintable()


@pytest.mark.slow
@settings(max_examples=600)
@given(lies)
def test_a_lying_live_device_gives_a_whole_ranking_or_a_clear_error(lie):
    block, coded = firmware_job(*sensor_rows(100, 4))
    block.push(coded.codes, coded.labels)
    port = lying(*lie)
    port.show(block, b"a\0b\0c\0d\0" * 9)
    with suppress(DeviceError), nibblemi.connect(port, timeout=0.3) as device:
        ranking = device.ranking()
        assert len(set(ranking.indices)) == ranking.options.k
        assert json.dumps([ranking.to_dict(), doubts(ranking)], allow_nan=False)


@pytest.mark.parametrize(
    ("command", "at", "inserted", "removed", "message"),
    [
        (Command.HELLO, 3, b"\x0f\0", 2, "frames have only 15 bytes"),
        (Command.BEGIN, 0, b"\4", 1, "answered BEGIN with NO_ROOM"),
        (Command.RANK, 0, b"\1", 1, "never ends"),
        (Command.RANK, 0, b"\2", 1, "keeps asking for the rows"),
        (Command.SUMMARY, 1, b"\x32", 1, "counted 50 rows of 100"),
        (Command.SUMMARY, 20, b"\x08", 1, "other settings"),
        (Command.SUMMARY, 9, b"", 99, "too short"),
        (Command.PICKS, 3, b"\x04\0", 2, "not there"),
        (Command.PICKS, 3, b"", 99, "picks are missing"),
        (Command.STUCK, 1, b"", 99, "wrong length"),
        (Command.COUNTS, 1, b"\xff" * 6, 6, "dimensions"),
    ],
)
def test_each_kind_of_nonsense_is_named(command, at, inserted, removed, message):
    with pytest.raises(DeviceError, match=f"makes no sense.*{message}"):
        nibblemi.connect(lying(command, 0, 9999, at, inserted, removed)).rank(*sensor_rows(100, 4), counters=True)


def test_a_device_that_never_takes_the_rows():
    with pytest.warns(nibblemi.NibblemiWarning), pytest.raises(DeviceError, match="lost the job"):
        nibblemi.connect(lying(Command.DATA, 0, 9999, 1, bytes(4), 4)).rank(*sensor_rows(100, 4))
