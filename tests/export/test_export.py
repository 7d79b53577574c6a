import json
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nibblemi
import oracle
from chips import LIBRARY
from nibblemi.fewbit.layout import DoesNotFit
from support import STRICT, compile_c, library, need, run

pytestmark = pytest.mark.slow
HOSTILE = ['say "hi"', "*/ int broken; /*", "two\nlines", "<script>", "=1+1", "back\\", "why??/", "größe", "{{ 7 }}"]


def sensor_data():
    random = np.random.default_rng(0)
    y = np.arange(600) % 3
    X = pd.DataFrame(random.normal(y[:, None] * np.linspace(0, 1, 9), 1).astype(np.float32), columns=HOSTILE)
    X.iloc[::7, 2], X.iloc[::5, 3], X.iloc[::9, 3], X.iloc[::2, 4] = np.nan, -0.0, np.inf, -np.inf
    return X, np.array(["a*/", 'b"', "c\\"])[y]


def run_c(folder, body, stdin=b""):
    (folder / "main.c").write_text(f'#include <stdio.h>\n#include "sensor.h"\nint main(void) {{ {body}\nreturn 0; }}\n')
    compile_c(folder / "main", folder / "main.c", library())
    return subprocess.check_output([folder / "main"], input=stdin)


def test_gather_gives_what_the_selector_transforms(tmp_path):
    X, y = sensor_data()
    X = X.fillna(0).clip(-9, 9)
    ranking = nibblemi.export(X, y, tmp_path / "sensor.h", k=4, drop=[7])
    output = run_c(
        tmp_path,
        "float row[SENSOR_COLUMNS], picked[SENSOR_PICKS]; while (fread(row, sizeof row, 1, stdin))"
        " { sensor_gather(row, picked); fwrite(picked, sizeof picked, 1, stdout); }",
        X.to_numpy().tobytes(),
    )
    assert ranking.indices != sorted(ranking.indices)
    assert output == nibblemi.MISelector(k=4, drop=[7]).fit_transform(X, y).tobytes()


@pytest.mark.parametrize("columns", [300, 66_000])
def test_more_features_than_a_narrow_index_holds_keep_their_places_in_c(columns, tmp_path):
    y = np.arange(40) % 2
    X = np.zeros((40, columns), np.uint8)
    X[:, -1] = y
    nibblemi.export(X, y, tmp_path / "sensor.h", k=1)
    assert int(run_c(tmp_path, 'printf("%lu", (unsigned long)sensor_picks[0]);')) == columns - 1


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        ("float32", {"bits": 5, "keep": [1], "seed": 2**32 - 1}),
        ("float32", {"layout": "sample", "ram": 1500, "criterion": "miq", "log_table_bits": 4}),
        ("int16", {"ram": 1400}),
        ("int16", {"bits": 8, "preset": "paper", "criterion": "jmi"}),
    ],
)
def test_a_live_job_in_c_ranks_raw_samples_as_python_does(samples, options, tmp_path):
    X, y = sensor_data()
    if samples == "int16":
        X = (X.clip(-9, 9) * 100).round()
    ranking = nibblemi.export(X, y, tmp_path / "sensor.h", live=True, samples=samples, **options)
    kind, quantise = {"float32": ("float", "float"), "int16": ("int16_t", "int16")}[samples]
    rows = np.column_stack([X.fillna(-32768) if samples == "int16" else X, np.arange(600) % 3]).astype(samples)
    output = run_c(
        tmp_path,
        f"""static NMI_BLOCK(block, SENSOR_RAM_BYTES); nmi_state *job = (nmi_state *)block; nmi_pick pick;
        {kind} row[SENSOR_FEATURES + 1]; uint8_t codes[SENSOR_FEATURES];
        if (nmi_init(job, SENSOR_RAM_BYTES, &sensor_config) != NMI_OK) return 1;
        while (fread(row, sizeof row, 1, stdin)) {{
            nmi_quantise_{quantise}(job, sensor_edges, row, codes);
            nmi_push(job, codes, (uint8_t)row[SENSOR_FEATURES]);
        }}
        nmi_rank(job);
        fwrite(sensor_names, sizeof sensor_names, 1, stdout);
        for (uint16_t at = 0; nmi_get_pick(job, at, &pick) == NMI_OK; at++)
            printf("%u %.17g ", pick.index, (double)pick.score / (1L << nmi_fraction_bits(job)));""",
        rows.tobytes(),
    )
    *names, picks = output.decode().split("\0")
    assert names == [*HOSTILE, *np.unique(y)]
    assert np.array(picks.split(), float).reshape(-1, 2).T.tolist() == [ranking.indices, ranking.scores]


def test_a_nan_that_has_no_level_is_refused_and_not_counted_as_a_low_reading(tmp_path):
    y = np.arange(40) % 2
    for name in ("sensor.h", "sensor.py"):
        nibblemi.export(np.column_stack([y, np.ones(40), np.where(y, np.nan, 1)]), y, tmp_path / name, live=True)
    body = """static NMI_BLOCK(block, SENSOR_RAM_BYTES); nmi_state *job = (nmi_state *)block; uint8_t codes[3];
        nmi_init(job, sizeof block, &sensor_config);
        for (int gap = 0; gap < 3; gap++) {
            float row[] = {0, 1, 1};
            row[gap] = 0.0f / 0.0f;
            nmi_quantise_float(job, sensor_edges, row, codes);
            printf("%d ", nmi_push(job, codes, 0) == NMI_BAD_ROW);
        }"""
    assert run_c(tmp_path, body).split() == [b"1", b"1", b"0"]

    selector = oracle.load().Selector(**runpy.run_path(tmp_path / "sensor.py")["JOB"])
    for row in ([np.nan, 1, 1], [0, np.nan, 1]):
        with pytest.raises(ValueError, match="NaN"):
            selector.push_samples(row, 0)
    selector.push_samples([0, 1, np.nan], 0)
    assert selector.rows == 1


def test_bins_that_float32_cannot_tell_apart_are_refused(tmp_path):
    y = np.arange(300) % 2
    X = pd.DataFrame({"latitude": 48.137150 + y * 1e-6, "other": np.arange(300) % 7})
    with pytest.raises(nibblemi.DataError, match=r"'latitude' .* same float32"):
        nibblemi.export(X, y, tmp_path / "sensor.h", k=1)
    assert nibblemi.export(X - [48, 0], y, tmp_path / "sensor.h", k=1).names == ["latitude"]


def test_the_header_is_also_cpp(tmp_path):
    need("c++")
    nibblemi.export(*sensor_data(), tmp_path / "sensor.h", live=True, bits=4, paper_table=True)
    (tmp_path / "sketch.cpp").write_text('#include "sensor.h"\nstatic_assert(SENSOR_FEATURES == 9, "");\n')
    compiled = subprocess.run(["c++", "-std=c++11", *STRICT, "-fsyntax-only", f"-I{LIBRARY}", tmp_path / "sketch.cpp"])
    assert compiled.returncode == 0


def test_the_paper_table_is_indexed_by_count_and_total(tmp_path):
    nibblemi.export(*sensor_data(), tmp_path / "sensor.h", bits=8, preset="paper", paper_table=True)
    output = run_c(
        tmp_path, 'printf("%d %d %d", SENSOR_PAPER_LOG(1, 8), SENSOR_PAPER_LOG(85, 255), SENSOR_PAPER_LOG(9, 9));'
    )
    assert output.split() == [b"48", b"25", b"0"]


def test_python_and_json_hold_the_same_job_and_keep_names_as_text(tmp_path):
    X, y = sensor_data()
    X[HOSTILE[0]] = np.array(["low", "'high'", None], object)[np.arange(600) % 3]
    ranking = nibblemi.export(X, y, tmp_path / "job.py", live=True, k=3)
    nibblemi.export(X, y, tmp_path / "job.json", live=True, k=3)
    module, document = runpy.run_path(tmp_path / "job.py"), json.loads((tmp_path / "job.json").read_text())
    assert list(module["JOB"]["names"]) == [feature["name"] for feature in document["quantiser"]] == HOSTILE
    assert module["PICKS"] == [pick["index"] for pick in document["ranking"]] == ranking.indices
    assert module["gather"](range(9)) == sorted(ranking.indices)
    assert module["CATEGORIES"] == {0: ["'high'", "low"]}
    assert np.array_equal(module["EDGES"][:2], [0.5, np.nan], equal_nan=True)
    assert list(module["LOG_TABLE"]) == document["log_table"]["entries"]
    assert document["log_table"]["entries"][128] == 2**27


def test_a_live_export_refuses_replay_and_does_not_suggest_it(tmp_path):
    result = run("export", "example:wine", "--live", "--layout", "replay", "-o", tmp_path / "job.h", status=2)
    assert "cannot give its rows again" in result.stderr
    with pytest.raises(DoesNotFit, match=r"What would fit: the one-pass layout .*; or the sample layout"):
        nibblemi.export(*sensor_data(), tmp_path / "job.h", live=True, layout="pairs", ram=1700)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_export_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text("half")
        raise KeyboardInterrupt

    (tmp_path / "job.h").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    run("export", "example:iris", "-o", tmp_path / "job.h", status=1)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("job.h", "old")]


@pytest.mark.parametrize(
    ("name", "flags", "status", "message"),
    [
        ("job.txt", [], 2, "must end in .h"),
        ("job.h", ["--prefix", "a b"], 2, "C name"),
        ("job.h", ["--log-table-bits", 11], 2, "1 to 10"),
        ("job.h", ["--threshold", 9], 1, "No feature was picked"),
        ("no/such/job.h", [], 2, "folder that exists"),
        ("job.h", ["--prefix", "nmi"], 2, "library's own"),
        ("nibblemi.h", [], 2, "library's own file"),
        ("job.h", ["--samples", "int16"], 1, "has the value 5.1, and int16 samples are whole numbers"),
    ],
)
def test_a_bad_export_names_the_cause(name, flags, status, message, tmp_path):
    assert message in run("export", "example:iris", "-o", tmp_path / name, *flags, status=status).stderr


@pytest.mark.parametrize("table_bits", [0, 11, 2.0, True])
def test_a_log_table_has_a_whole_number_of_index_bits(table_bits, tmp_path):
    with pytest.raises(nibblemi.OptionError, match="log_table_bits must be a whole number from 1 to 10"):
        nibblemi.export([[0], [1]], [0, 1], tmp_path / "job.h", bits=8, log_table_bits=table_bits)


def test_a_threshold_cuts_an_export_and_a_node_where_it_cuts_the_whole_ranking(tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(3, size=600)
    X = random.normal(size=(600, 20)) + y[:, None] * (np.arange(20) < 3)
    whole = nibblemi.rank(X, y, bits=8, k=20)
    cut = next(position for position, score in enumerate(whole.scores) if score < 0.05)
    assert 0 < cut < 8
    assert nibblemi.export(X, y, tmp_path / "job.h", bits=8, threshold=0.05).indices == whole.indices[:cut]
    assert nibblemi.Node.from_data(X, y, bits=8, threshold=0.05).push(X, y).rank().indices == whole.indices[:cut]


def test_a_live_job_in_a_budget_takes_the_one_pass_layout(tmp_path):
    roomy, tight = (nibblemi.export(*sensor_data(), tmp_path / "job.h", live=True, ram=ram) for ram in (1500, 950))
    assert (roomy.layout, tight.layout) == ("compact", "sample")
    assert 7 <= roomy.options.bits < 16
    assert (roomy.ram_bytes <= 1500, tight.ram_bytes <= 950) == (True, True)


@pytest.mark.parametrize("labels", [None, "ok", "fault"])
def test_a_live_job_needs_only_its_classes_and_keeps_their_order(labels, tmp_path):
    frame = pd.DataFrame({"heat": np.arange(200), "alarm": 7})
    (frame if labels is None else frame.assign(label=labels)).sample(frac=1, random_state=0).to_csv(
        tmp_path / "lab.csv", index=False
    )
    for name in ("sensor.h", "sensor.py"):
        run("export", tmp_path / "lab.csv", "--live", "--classes", "ok,fault", "-k", 1, "-o", tmp_path / name)
    module = runpy.run_path(tmp_path / "sensor.py")
    assert (module["CLASS_NAMES"], list(module["EDGES"][:3])) == (("ok", "fault"), [49.5, 99.5, 149.5])
    # The alarm never moved in the lab, and is what tells a fault in the field.
    body = """static NMI_BLOCK(block, SENSOR_RAM_BYTES); nmi_state *job = (nmi_state *)block; nmi_pick pick;
        nmi_init(job, sizeof block, &sensor_config);
        for (int row = 0; row < 200; row++) {
            float samples[] = {(float)row, (float)(7 + row % 2)};
            uint8_t codes[2];
            nmi_quantise(job, samples, codes);
            nmi_push(job, codes, (uint8_t)(row % 2));
        }
        nmi_rank(job);
        nmi_get_pick(job, 0, &pick);
        printf("%d %d", pick.index, pick.by_chance);"""
    assert run_c(tmp_path, body) == b"1 0"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--live"], "Give DATA"),
        (["--names", "a,b", "--classes", "x,y"], "also set live"),
        (["--live", "--names", "a,a", "--classes", "x,y"], "a name of its own"),
        (["--live", "--names", "a,b", "--classes", "x"], "2 to 255 different labels"),
        (["--live", "--names", "a,b", "--classes", "x,y", "-k", "auto"], "at least two classes"),
        (["example:iris", "--live", "--names", "a,b", "--classes", "x,y"], "either a recording"),
    ],
)
def test_a_live_job_that_is_half_described_names_what_is_wrong(flags, message, tmp_path):
    assert message in run("export", *flags, "-o", tmp_path / "job.h", status=2).stderr


def test_a_column_of_the_classes_is_not_taken_for_a_feature(tmp_path):
    X = pd.DataFrame({"heat": np.arange(40), "state": ["ok", "fault"] * 20})
    with pytest.raises(nibblemi.DataError, match="'state' holds the classes"):
        nibblemi.export(X, None, tmp_path / "job.h", live=True, classes=["ok", "fault"])
