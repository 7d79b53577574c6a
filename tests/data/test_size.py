"""Large data gives the same table in batches as in one piece; and what would be huge is refused, or never made."""

import gzip
import io
import json
import tempfile
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import nibblemi
from nibblemi import DataError
from nibblemi.data import files
from support import run

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

ROWS = 6000


@pytest.fixture(scope="module")
def log():
    """Six faults, a gap, a stray word and a rare category lie where a uniform sample would miss them."""
    random, y = np.random.default_rng(0), np.array(["rest", "walk"], object)[np.arange(ROWS) // 700 % 2]
    y[5000:5006], y[3333] = "fault", None
    frame = pd.DataFrame({"time": np.arange(ROWS) * 10, "noise": random.integers(0, 1024, ROWS).astype(object)})
    frame["walks"] = (random.normal(size=ROWS) + 3 * (y == "walk")).round(2)
    frame["spikes"] = random.integers(0, 100, ROWS) + 500 * (y == "fault")
    frame["note"] = random.choice(["door\nopen", "shut"], ROWS).astype(object)
    frame.loc[4321, ["noise", "walks", "note"]] = "ERR", np.nan, "ajar"
    return frame.assign(label=y).to_csv(index=False, lineterminator="\r\n")


@pytest.mark.slow
@pytest.mark.parametrize("window", [None, "50:20"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_batches_change_nothing(write, log, shrink_limits, window, encoding):
    path = write(log.encode(encoding))
    whole = nibblemi.read(path, window=window)
    shrink_limits()
    parts = nibblemi.read(path, window=window)
    pd.testing.assert_frame_equal(parts.X, whole.X)
    assert (list(parts.y), parts.decisions) == (list(whole.y), whole.decisions)


@pytest.mark.slow
def test_commands_keep_codes_from_a_sample_that_loses_nothing_rare(write, log, shrink_limits):
    path = write(log)
    commands = (("rank", path, "--json"), ("inspect", path, "--json"))
    exact, described = (json.loads(run(*command).stdout) for command in commands)
    shrink_limits()
    sampled, described_in_batches = (json.loads(run(*command).stdout) for command in commands)
    assert described_in_batches["decisions"][-1]["rule"] == "size"
    assert [described_in_batches[key] for key in ("columns", "classes")] == [described["columns"], described["classes"]]
    assert json.loads(run("rank", path, "--json").stdout) == sampled
    assert sampled["rows"] == exact["rows"] == ROWS - 1
    assert [(pick["name"], pick["by_chance"]) for pick in sampled["ranking"][:2]] == [
        ("walks", False),
        ("spikes", False),
    ]
    assert sampled["ranking"][0]["relevance"] == pytest.approx(exact["ranking"][0]["relevance"], rel=0.1)
    assert "walks" in run("compare", path, "--only", "walks,noise", "-k", 1).stdout


def test_a_total_sums_up_every_batch(write, shrink_limits):
    shrink_limits()
    X = np.random.default_rng(0).integers(0, 99, (2500, 2))
    rows = "".join(f"{'ab'[a % 2]},{a},{b}\n" for a, b in X)
    np.testing.assert_array_equal(nibblemi.read(write("label,x,y\n{}Razem,{},{}\n".format(rows, *X.sum(axis=0)))).X, X)


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_nothing_in_an_archive_is_written_to_disk(write, log, shrink_limits, monkeypatch, tmp_path):
    shrink_limits()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    path = write(zipped(**{"log.csv": log}), "a.zip")
    assert "walks" in run("rank", path).stdout
    assert list(tmp_path.iterdir()) == [path]
    assert "Set TMPDIR" in run("rank", write(log), status=1).stderr


def test_an_archive_of_one_file_gives_it_its_name(write):
    paths = [write(zipped(**{"export/Raw Data.csv": "x\n1\n2\n"}), f"{name}.zip") for name in ("rest", "walk")]
    assert list(nibblemi.read(paths[0].parent).y) == ["rest", "rest", "walk", "walk"]


@pytest.mark.parametrize("name", ["a.zip", "a.npz", "a.xlsx"])
def test_the_limit_holds_for_what_an_archive_unpacks_to(write, name):
    with zipfile.ZipFile(path := write("", name), "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
        archive.infolist()[0].file_size = 5 << 30
    with pytest.raises(DataError, match="over 4 GB"):
        nibblemi.read(path)


def test_the_limit_holds_for_compressed_files_together(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 3000)
    paths = [write(gzip.compress(b"x,y\n" + b"1,2\n" * 500), f"{name}.csv.gz") for name in "ab"]
    assert len(nibblemi.read(paths[0]).y) == 500
    with pytest.raises(DataError, match="which is the limit"):
        nibblemi.read(paths)


def test_a_pickle_is_never_read(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.eye(2), y=np.array(["a", None], object))
    with pytest.raises(DataError, match="pickle"):
        nibblemi.read(tmp_path / "a.npz")


def test_one_huge_libsvm_index_makes_one_column(write):
    data = nibblemi.read(write("1 1:0.5 9000000:2\n-1 2:1\n", "a.svm"))
    assert data.X.to_dict("list") == {"x0": [0.5, 0], "x1": [0, 1], "x8999999": [2, 0]}


@pytest.mark.parametrize("cell", ["AZ1048576", "XFD3000"])
def test_a_stray_cell_far_from_the_table_is_named(tmp_path, cell):
    book = openpyxl.Workbook()
    for row in (["x", "label"], [1.5, "a"], [2.5, "b"]):
        book.active.append(row)
    book.active[cell] = "note"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match=f"cell {cell} lies far"):
        nibblemi.read(tmp_path / "a.xlsx")
