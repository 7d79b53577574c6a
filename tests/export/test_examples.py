import re
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import nibblemi
from chips import LIBRARY
from nibblemi_sim.images import image
from support import ROOT, compile_c, data_path, need, run

PUMP = ROOT / "examples/pump.csv"
EXAMPLES = LIBRARY.parent / "examples"


@pytest.mark.slow
def test_from_a_csv_through_emlearn_to_c_that_predicts_the_same(tmp_path):
    command = [sys.executable, ROOT / "examples/emlearn/from_csv.py", data_path("wall_robot"), tmp_path]
    assert "agree on 5456 of 5456 rows" in subprocess.check_output(command, text=True)


@pytest.mark.slow
def test_binned_features_go_through_emlearn_without_losing_a_split_at_one_half(tmp_path):
    codes = np.random.default_rng(0).integers(2, size=(400, 4))
    frame = pd.DataFrame(codes, columns=list("abcd")).assign(label=codes[:, 1] + 2 * codes[:, 3])
    frame.to_csv(tmp_path / "codes.csv", index=False)
    command = [sys.executable, ROOT / "examples/emlearn/from_csv.py", tmp_path / "codes.csv", tmp_path]
    assert "agree on 400 of 400 rows" in subprocess.check_output(command, text=True)


@pytest.mark.slow
def test_the_c_example_ranks_its_stream_and_shows_the_stuck_feature(tmp_path):
    run("export", PUMP, "--live", "--samples", "int16", "-o", tmp_path / "pump.h")
    sources = [EXAMPLES / "live_c/main.c", *LIBRARY.glob("*.c")]
    compile_c(tmp_path / "live", f"-I{tmp_path}", *sources)
    lines = subprocess.check_output([tmp_path / "live"], text=True).splitlines()
    assert re.fullmatch(r"feature 0: [5-7]\d\d millibits", lines[0])
    assert lines[-1] == "feature 2: 0 millibits, stuck in one bin"


def test_the_sketchs_header_is_what_its_comment_says(tmp_path):
    run("export", PUMP, "--live", "--samples", "int16", "--bits", 8, "-o", tmp_path / "pump.h")
    assert (tmp_path / "pump.h").read_text() == (EXAMPLES / "LiveRanking/pump.h").read_text()


@pytest.mark.slow
def test_the_sketch_runs_on_an_emulated_uno_and_can_be_watched():
    need("avr-gcc", "simavr")
    firmware = image("uno", program=[EXAMPLES / "LiveRanking/LiveRanking.ino"])
    with nibblemi.connect(f"simavr://uno?image={firmware}") as device:
        for _ in range(600):
            if (ranking := device.ranking()).rows >= 100:
                break
            time.sleep(0.1)
    assert ranking.names[0] == "vibration"
    assert list(ranking.class_rows) == ["idle", "running"]
