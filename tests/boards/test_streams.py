"""Commands with closed streams, or with output in an encoding that lacks a column's letters."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "data.csv").write_text("Δt,温度,state\n" + "1,0,on\n1,1,on\n0,0,off\n0,1,off\n" * 20, encoding="utf-8")

    def run(arguments):
        command = ["sh", "-c", f'"$0" -m nibblemi {arguments}', sys.executable]
        variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, encoding="cp1252")

    return run


def test_letters_that_the_encoding_lacks_are_spelled_out(shell):
    done = shell("compare data.csv")
    assert done.returncode == 0, done.stderr
    assert r"\u0394t" in done.stdout


@pytest.mark.parametrize("closed", ["<&- >&-", "2>&-"])
def test_closed_streams(shell, closed):
    done = shell(f"rank data.csv --port sim:// {closed}")
    assert done.returncode == 0, done.stderr
    assert (r"\u0394t" in done.stdout) == (closed == "2>&-")


def test_data_from_a_closed_stdin(shell):
    done = shell("rank - <&-")
    assert done.returncode == 1 and "Traceback" not in done.stderr
