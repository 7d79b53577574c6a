"""What the outputs say about picks that need care."""

import json

import numpy as np
import pandas as pd
import pytest

from support import run


@pytest.fixture
def path(tmp_path):
    """Two overlapping signals, and noise."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500)
    good = y + rng.normal(size=500)
    columns = {"good": good, "noise": rng.normal(size=500), "twin": good + 0.3 * rng.normal(size=500), "label": y}
    pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_the_table_marks_chance_and_explains_the_order(path):
    lines = run("rank", path, "-k", "all").stdout.splitlines()
    assert [line.split()[1] for line in lines if "no better than chance" in line] == ["noise"]
    assert "come last" in lines[-2]
    assert lines[-1].startswith("Scores need not fall in order")


def test_nothing_is_explained_where_nothing_needs_it(path):
    assert not {"note", "chance", "Scores"} & set(run("rank", path, "-k", 2).stdout.split())


@pytest.mark.parametrize(
    ("flags", "marks"), [([], [False, False, True]), (["--preset", "textbook"], [False, True, False])]
)
def test_json_has_the_marks_and_the_notes(path, flags, marks):
    result = json.loads(run("rank", path, "--json", *flags).stdout)
    assert [pick["by_chance"] for pick in result["ranking"]] == marks
    assert result["notes"][0].startswith("No better than chance")
