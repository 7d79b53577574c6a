"""What commands write never harms what they read."""

import json
import shlex
import subprocess
import sys

import click
import pytest

from nibblemi.cli.main import main
from support import ROOT, run

PUMP = ROOT / "examples/pump.csv"
RECORDING = PUMP.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep captures/pump.csv --csv captures/pump.csv", "would replace DATA"),
        ("sweep captures/pump.csv --report link.csv", "would replace DATA"),
        ("sweep captures --csv captures/results.csv", "read as part of it"),
        ("sweep captures --csv out --report ./out", "same name"),
        ("sweep captures --report nowhere/report.html", "folder that exists"),
        ("rsfs captures --plot nowhere/plot.png", "folder that exists"),
    ],
)
def test_a_harmful_or_hopeless_output_is_refused_before_the_work(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "captures").mkdir()
    (tmp_path / "captures/pump.csv").write_text(RECORDING)
    (tmp_path / "link.csv").symlink_to("captures/pump.csv")
    result = run(*arguments.split(), status=2)
    assert message in result.stderr
    assert not result.stdout
    assert [path.read_text() for path in (tmp_path / "captures").iterdir()] == [RECORDING]


def test_a_full_disk_gives_one_line():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "nibblemi", "rank", PUMP]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode != 0
    assert "Error: [Errno 28] No space left on device" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("arguments", ["train -o", "shrink -o", "export -o", "sweep -k 2 --bits 8 --seeds 1 --csv"])
def test_a_file_is_written_though_nobody_reads_the_printed_result(arguments, tmp_path):
    command = [sys.executable, "-m", "nibblemi", *arguments.split(), tmp_path / "made.h", PUMP]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (tmp_path / "made.h").stat().st_size


def test_no_command_has_two_flags_of_one_name():
    context = click.Context(main)
    for name in main.list_commands(context):
        flags = [flag for parameter in main.get_command(context, name).params for flag in parameter.opts]
        assert len(flags) == len(set(flags)), name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "budget", "ram"),
    [(PUMP, "--ram=420", 420), (PUMP, "--ram=570", 570), ("example:wine", "--board=uno", 1320)],
)
def test_the_live_job_that_a_plan_recommends_fits_its_budget(data, budget, ram, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = json.loads(run("plan", data, budget, "--passes", 1, "--json").stdout)
    exported = json.loads(run(*shlex.split(plan["export_command"])[1:], "--json").stdout)
    assert ram / 2 < exported["ram_bytes"] <= ram
