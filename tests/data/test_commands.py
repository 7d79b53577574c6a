"""`inspect`, and what every command says of its data."""

import inspect
import json

import pytest

import nibblemi
from nibblemi.cli.commands import inspect as inspect_command
from support import run

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

TABLE = "Bench 2\nNr.;a;b;room;state\n" + "".join(
    f"{i};{i * 7 % 11},5;{'' if i == 3 else i % 2};{'hall' if i < 15 else 'lab'};{'xy'[i % 2]}\n" for i in range(20)
)


def test_inspect_shows_the_table_and_every_decision(write):
    path = write(TABLE)
    report = json.loads(run("inspect", path, "--groups", "room", "--json").stdout)
    assert (report["files"], report["left_out"]) == ({str(path): 20}, {"Nr.": "a row number"})
    assert (report["classes"], report["groups"]) == ({"x": 10, "y": 10}, {"hall": 15, "lab": 5})
    assert [(one["name"], one["gaps"], one["max"]) for one in report["columns"]] == [("a", 0, 10.5), ("b", 1, 1)]
    flags = {"--encoding", "--separator", "--no-header", "--header", "--decimal", "--target", "--include"}
    assert {one["flag"] for one in report["decisions"]} == flags
    shown = run("inspect", path, "--groups", "room").stdout
    decisions = nibblemi.read(path, groups="room").decisions
    assert len(decisions) == len(report["decisions"])
    assert all(decision.text in shown and decision.flag in shown for decision in decisions)


def test_every_flag_is_a_documented_keyword_of_read():
    flags = {one.name.removeprefix("read_") for one in inspect_command.command.params if one.name.startswith("read_")}
    assert flags == set(inspect.signature(nibblemi.read).parameters) - {"source", "classes"}
    assert all(f"{name}: " in nibblemi.read.__doc__ for name in flags)


def test_a_number_is_always_followed_by_its_name(write):
    assert "--target 5 is 'state'" in run("rank", write(TABLE), "--target", 5, "--drop", "room").stderr
    assert "--drop 1 is 'b'" in run("rank", write(TABLE), "--drop", 1).stderr
    assert "Included 'Nr.'" in run("rank", write(TABLE), "--include", 0).stderr


@pytest.mark.parametrize("command", ["rank", "compare", "sweep"])
@pytest.mark.parametrize("flags", [("--target", 5, "--drop", 1), ("--groups", 4, "--only", "a,1")])
def test_numbers_from_one_and_from_zero_are_refused_together(write, command, flags):
    assert "Give both by name" in run(command, write(TABLE), *flags, status=2).stderr


def test_columns_that_are_called_by_numbers_are_names(write):
    path = write("0,1,2,3\n" + "".join(f"{i * 7 % 11}.5,{i % 3}.5,{i % 5}.5,{i % 2}\n" for i in range(20)))
    assert "counting" not in run("rank", path, "--target", 3, "--drop", 1).stderr


def test_one_window_a_class_is_refused(write):
    paths = [write(f"x\n1\n{i}\n5\n", f"{name}.csv") for i, name in enumerate(("rest", "walk"))]
    assert "--window N" in run("rank", *paths, "--window", "@take", status=1).stderr
