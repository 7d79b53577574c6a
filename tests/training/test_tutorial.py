"""The tutorial's commands, and the emlearn example that follows them."""

import re
import shlex
import subprocess
import sys

import pytest

from support import ROOT, compile_c, need, run


@pytest.mark.slow
def test_from_captures_to_a_model_on_an_emulated_uno_and_to_a_forest(tmp_path, monkeypatch):
    need("avr-gcc", "simavr")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/tutorial.md").read_text()
    commands = map(shlex.split, re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    _, trained, ranked, verified = (
        run(*words, "--n-jobs", 1).stdout
        if program == "nibblemi"
        else subprocess.check_output([sys.executable, *words])
        for program, *words in commands
    )
    assert re.search(r"on 1 feature from 1 of 3 sensors \(accel\), window 50: aY\.\w+\.\n", trained)
    assert float(re.search(r"Held-out accuracy (\S+);", trained)[1]) > 0.97
    assert "<svg" in (tmp_path / "build/report.html").read_text()
    assert re.search(r" 1 +temp ", ranked)
    assert "simavr://uno and Python agree on 240 of 240 windows" in verified

    (tmp_path / "build/main.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    compile_c(tmp_path / "main.o", "-c", "build/main.c")

    forest = [sys.executable, "examples/emlearn/from_captures.py", "build/captures", "build/forest", "g?", "temp", "aX"]
    assert "agree on 60 of 60 windows.\nAccuracy on wednesday: 1.00" in subprocess.check_output(forest, text=True)
