"""The firmware's side, asked directly as docs/reference/protocol.md says, and fuzzed."""

import re
import struct

import pytest

import fuzzing
from bad_lines import sensor_rows
from benches import Sim, firmware_job, message_in
from nibblemi.link.stream import Rows
from nibblemi.link.wire import Command, Request, Status, frame
from support import need


def ask(port, command, argument=0, extra=b"", session=7):
    port.write(Request(command, 1, session, argument, extra).framed())
    reply = message_in(port.read(port.in_waiting))
    return Status(reply[7]), reply[8:]


def offset_after(port, offset, data):
    status, body = ask(port, Command.DATA, offset, data)
    assert status == Status.OK
    return int.from_bytes(body, "little")


@pytest.fixture
def begun():
    """A device that has been sent BEGIN, and the job's stream."""
    block, coded = firmware_job(*sensor_rows(100, 4), bins=3)
    port = Sim("sim://")
    assert ask(port, Command.BEGIN, len(block.job.description))[0] == Status.OK
    return port, block.job.description + b"".join(Rows(coded).packed(block.job))


def test_only_bytes_that_come_next_are_taken(begun):
    port, stream = begun
    assert offset_after(port, 0, stream[:60]) == 60
    assert offset_after(port, 0, stream[:50]) == 60
    assert offset_after(port, 61, stream[61:]) == 60
    assert ask(port, Command.BEGIN, 36)[0] == Status.OK
    assert offset_after(port, 40, stream[40:] + b"more") == len(stream)
    assert struct.unpack_from("<I", ask(port, Command.SUMMARY)[1]) == (100,)


def test_half_of_the_data_is_never_ranked(begun):
    port, stream = begun
    offset_after(port, 0, stream[:-1])
    assert ask(port, Command.RANK, 256)[0] == Status.BAD_REQUEST
    offset_after(port, 0, stream)
    assert ask(port, Command.RANK, 256)[0] == Status.OK


def test_another_session_is_refused(begun):
    port, stream = begun
    assert ask(port, Command.DATA, 0, stream, session=8)[0] == Status.NO_SESSION
    assert offset_after(port, 0, b"") == 0


def test_a_bad_row_fails_the_job_until_the_next_one(begun):
    port, stream = begun
    assert ask(port, Command.DATA, 0, stream[:-20] + b"\xff" * 20)[0] == Status.BAD_ROW
    assert ask(port, Command.RANK, 256)[0] == Status.BAD_ROW
    assert ask(port, Command.BEGIN, 36, session=8)[0] == Status.OK


def test_a_job_that_is_invalid_or_too_large(begun):
    port, stream = begun
    assert ask(port, Command.DATA, 0, stream[:21] + b"\x03" + stream[22:])[0] == Status.BAD_CONFIG
    assert ask(port, Command.BEGIN, 2**32 - 1, session=8)[0] == Status.NO_ROOM
    small = Sim("sim://?ram=200")
    ask(small, Command.BEGIN, 36)
    assert ask(small, Command.DATA, 0, stream)[0] == Status.NO_ROOM


@pytest.mark.parametrize("message", [b"\1" * 10, b"\x81" + bytes(20), b"\1" * 61], ids=["short", "reply", "overlong"])
def test_what_is_no_request_is_ignored(message):
    port = Sim("sim://?frame=64")
    port.write(frame(message))
    assert not port.in_waiting
    assert ask(port, Command.HELLO, extra=bytes(49)) == (Status.OK, struct.pack("<BBHI", 2, 0, 64, 2**20) + b"sim")


@pytest.mark.slow
def test_no_byte_sequence_harms_the_device(tmp_path):
    need("clang")
    fuzzing.build(tmp_path)
    reports = {}
    for target, runs in (("frames", 30_000), ("commands", 6000)):
        flags = ("-seed=1", f"-runs={runs}", "-print_coverage=1")
        result = fuzzing.fuzz(tmp_path, target, *flags, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr[-4000:]
        reports[target] = result.stderr
    reached = set(re.findall(r"^COVERED_FUNC.*edges: \S+ (\w+) ", reports["commands"], re.MULTILINE))
    deep = {"plan_pass", "nmi_count_reservoir", "nmi_get_pick", "nmi_device_show", "nmi_code_of", "nmi_rake"}
    deep |= {"nmi_reduced_restore", "nmi_resume", "nmi_predict", "nmi_calibrate_end"}
    assert deep <= reached
