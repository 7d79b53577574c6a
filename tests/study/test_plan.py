import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nibblemi
from nibblemi.boards import BOARDS
from support import compile_c, library, need, output_of, run


@pytest.mark.parametrize("ram", [700, 1000, 1500, 3000])
def test_every_candidate_fits_and_is_what_a_device_does(graded, ram):
    result = nibblemi.plan(*graded, ram=ram, seeds=1)
    exact = nibblemi.rank(*graded, k=6)
    assert result.best.measured.agreement.overlap == max(one.measured.agreement.overlap for one in result.candidates)
    with nibblemi.connect("sim://") as device:
        for candidate in result.candidates:
            ranking = device.rank(*graded, **candidate.setting.options)
            assert ranking.ram_bytes == candidate.setting.job.ram_bytes <= ram
            assert ranking.passes == candidate.passes
            assert nibblemi.compare(ranking, exact).overlap == candidate.measured.agreement.overlap


def test_a_boards_plan_runs_in_that_boards_ram(graded):
    result = nibblemi.plan(*graded, board="uno", seeds=1)
    with nibblemi.connect(f"sim://?ram={BOARDS['uno'].ram}") as device:
        rankings = [device.rank(*graded, **candidate.setting.options) for candidate in result.candidates]
    assert rankings[0].indices == nibblemi.rank(*graded, k=6).indices


def test_one_pass_leaves_out_replay_and_a_limit_holds(graded):
    live = nibblemi.plan(*graded, ram=1500, passes=1, seeds=1)
    assert "replay" not in {one.setting.job.layout for one in live.candidates}
    assert max(one.passes for one in nibblemi.plan(features=100, ram="40K", passes=5).candidates) <= 5


def test_compact_is_planned_where_pairs_would_be_narrow_and_only_for_its_criteria(graded):
    ram = nibblemi.rank(*graded, k=6, bits=12, layout="compact").ram_bytes
    result = nibblemi.plan(*graded, ram=ram, passes=1, seeds=1)
    assert result.best.setting.job.layout == "compact" and "job_commonest[]" in result.c_config
    candidates = nibblemi.plan(features=12, ram="64K", criterion="cmim").candidates
    assert {one.setting.job.layout for one in candidates} == {"pairs", "sample", "replay"}


def test_a_shape_alone_gives_the_sizes_of_data_of_that_shape(graded):
    from_shape = nibblemi.plan(features=12, classes=3, rows=1200, ram="2K")
    from_data = nibblemi.plan(*graded, ram="2K", seeds=1)
    assert {one.setting.job for one in from_shape.candidates} == {one.setting.job for one in from_data.candidates}
    assert from_shape.best.setting.exact_counts and from_shape.best.measured is None


def test_transfer_time_is_the_packed_rows_at_the_baud_rate():
    best = nibblemi.plan(features=39, classes=4, rows=100_000, ram="64K", passes=1, baud=10_000).best
    assert 1000 < best.transfer_seconds < 1050


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": 10}, "needs a budget"),
        ({"ram": "16K"}, "needs data"),
        ({"features": 10, "board": "cray"}, "no board called"),
        ({"features": 0, "ram": "16K"}, "features must be"),
        ({"features": 10, "ram": "16K", "passes": 0}, "passes must be"),
        ({"features": 10, "ram": "16K", "keep": "a"}, "keep has no effect"),
        ({"features": 10, "ram": "16K", "keep": np.array([1, 2])}, "keep has no effect"),
        ({"features": 10, "ram": "16K", "drop": 0}, "drop has no effect"),
        ({"features": 10, "ram": "16K", "seeds": 3}, "seeds has no effect"),
        ({"features": 10, "ram": "16K", "estimator": "tree"}, "estimator has no effect"),
        ({"features": 10, "ram": "16K", "board": "uno"}, r"uno has only [\d,]+"),
        ({"features": 500, "ram": 100}, r"needs at least [\d,]+ bytes"),
        ({"features": 500, "ram": "16K", "passes": 1}, r"Nothing fits in 1 pass: a single pass needs about [\d.]+ KB"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(nibblemi.NibblemiError, match=message):
        nibblemi.plan(**options)


@pytest.mark.slow
def test_printed_commands_run_in_a_shell(rooms, tmp_path):
    need("bash")
    path = tmp_path / "it's a $(touch x)\nnose.csv"
    rooms.rename(columns={"label": "a;b", "light": "-two words"}).to_csv(path, index=False)
    flags = ("--target", "a;b", "--groups", "room", "--keep", "-two words", "--drop", "hum*", "--bins", 5, "-k", 2)
    lines = run("plan", path, *flags, "--ram", "2K", "--passes", 1, "--seeds", 1).stdout.splitlines()
    rank, export = (line for line in lines if line.startswith("  nibblemi "))
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = f"{rank} --json && {export} >&2"
    ranking = json.loads(output_of("bash", "-c", script, cwd=tmp_path, PATH=programs))
    assert ([pick["name"] for pick in ranking["ranking"]], ranking["features"]) == (["-two words", "gas"], 4)
    edge_bytes = 4 * 3 * (5 - 1)  # float32, the features that are not dropped, edges of 5 bins
    assert f"JOB_RAM_BYTES {ranking['ram_bytes'] + edge_bytes}\n" in (tmp_path / "job.h").read_text()
    assert not (tmp_path / "x").exists()


@pytest.mark.slow
def test_printed_c_configuration_starts_in_exactly_its_ram(tmp_path):
    need("cc")
    text = run("plan", "--features", 100, "--classes", 6, "--ram", "32K", "--passes", 1).stdout
    program = """
        static NMI_BLOCK(block, JOB_RAM_BYTES);
        int main(void) {
            return nmi_ram_bytes(&job_config) != JOB_RAM_BYTES || JOB_RAM_BYTES > 32768 || job_config.classes != 6 ||
                   nmi_init((nmi_state *)block, JOB_RAM_BYTES, &job_config) != NMI_OK;
        }
    """
    (tmp_path / "main.c").write_text(text[text.index("#include") :] + program)
    compile_c(tmp_path / "main", tmp_path / "main.c", library())
    assert subprocess.run([tmp_path / "main"]).returncode == 0
