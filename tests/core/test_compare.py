import json
from dataclasses import replace

import numpy as np
import pytest

import nibblemi
from support import run


@pytest.fixture(scope="module")
def reference():
    data = nibblemi.read("example:wine")
    return replace(nibblemi.rank(data.X, data.y, k=4), indices=[0, 1, 2, 3], names=list("abcd"), scores=[4, 3, 2, 1])


def test_compare_says_where_rankings_part_and_by_how_much(reference):
    device = replace(reference, indices=[0, 2, 1, 7], names=list("acbh"), scores=[4.25, 2.5, 2, 1])
    comparison = nibblemi.compare(device, reference)
    assert (comparison.identical, comparison.overlap, comparison.order_agreement) == (False, 0.75, 0.25)
    assert (comparison.parts_at, comparison.score_gap, comparison.score_error) == (1, 0.5, 0.25)
    assert "first differ at pick 2: the device takes c" in str(comparison)


def test_a_shorter_ranking_parts_where_it_ends(reference):
    comparison = nibblemi.compare(replace(reference, indices=[0, 1], names=["a", "b"], scores=[4, 3]), reference)
    assert (comparison.parts_at, comparison.score_gap, comparison.overlap) == (2, None, 0.5)
    assert "nothing more" in str(comparison)


def test_rankings_of_different_data_are_refused(reference):
    with pytest.raises(nibblemi.DataError, match="different data"):
        nibblemi.compare(replace(reference, features=99), reference)


def test_rankings_of_reordered_columns_are_refused():
    data = nibblemi.read("example:wine")
    with pytest.raises(nibblemi.DataError, match="different orders"):
        nibblemi.compare(nibblemi.rank(data.X.iloc[:, ::-1], data.y), nibblemi.rank(data.X, data.y))
    assert nibblemi.compare(nibblemi.rank(data.X.to_numpy(), data.y), nibblemi.rank(data.X, data.y)).identical


def test_picking_nothing_is_not_called_agreement():
    result = run("compare", "example:iris", "--threshold", 5)
    assert "Neither ranking picked a feature." in result.stdout
    assert "threshold is 5" in result.stderr


def test_an_empty_only_is_not_taken_for_every_column():
    with pytest.raises(nibblemi.OptionError, match="only is empty"):
        nibblemi.rank(np.eye(4), [0, 0, 1, 1], only=[])


def test_the_compare_command_prints_both_rankings_and_a_verdict():
    result = run("compare", "example:wine", "-k", 3)
    assert result.stdout.count("flavanoids") == 2
    assert "The rankings are identical." in result.stdout
    assert "label" in result.stderr


def test_compare_json_and_min_overlap():
    arguments = ("compare", "example:digits", "--bits", 4, "--overflow", "halve-cell", "--json")
    result = json.loads(run(*arguments).stdout)
    device, reference = ({pick["index"] for pick in result[side]["ranking"]} for side in ("device", "reference"))
    assert not result["identical"]
    assert result["overlap"] == len(device & reference) / 10 < 1
    assert "below --min-overlap" in run(*arguments, "--min-overlap", 1, status=1).stderr


def test_rank_json_matches_the_function():
    data = nibblemi.read("example:wine")
    expected = nibblemi.rank(data.X, data.y, k=3, bits=6, keep="hue", drop="*phenols")
    result = json.loads(
        run("rank", "example:wine", "-k3", "--bits=6", "--keep=hue", "--drop=*phenols", "--json").stdout
    )
    assert (result["rows"], result["features"], result["ram_bytes"]) == (178, 13, expected.ram_bytes)
    assert [(pick["name"], pick["score"]) for pick in result["ranking"]] == list(
        zip(expected.names, expected.scores, strict=True)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--bits", 3], "from 4 to 16"),
        (["-k", "few"], "'auto'"),
        (["--layout", "sample"], "also set bits"),
        (["--bits", 8, "--ram", "lots"], "such as 2048"),
        (["--bits", 8, "--criterion", "disr"], "needs bits=64"),
        (["--bits", 8, "--preset", "paper", "--overflow", "rescale"], "paper preset"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_cause(arguments, message):
    assert message in run("rank", "example:iris", *arguments, status=2).stderr


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(nibblemi.OptionError, match="Try criterion"):
        nibblemi.rank(np.eye(4), [0, 0, 1, 1], criteria="jmi")


def test_column_names_cannot_steer_the_terminal(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text('[bold]a[/],"b\x1b[2J\nc",label\n' + "".join(f"{n % 2},{n % 3},{n % 2}\n" for n in range(12)))
    for command in ("rank", "compare"):
        output = run(command, path).stdout
        assert "[bold]a[/]" in output
        assert "b\\x1b[2J" in output
