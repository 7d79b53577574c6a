"""Builds the Python extensions under ASan and UBSan, and runs the tests that work them hardest."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT, SANITIZE

# A last -O1 overrides setup.py's -O3. It compiles in a third of the time, and optimises fewer faults away.
COMPILER = """sh -c 'exec cc "$@" -O1' cc"""
# Python does not free everything at exit. A report shows where the fault is without a trace of each allocation.
ASAN_OPTIONS = "detect_leaks=0:malloc_context_size=0"
SUITES = ("tests/laptop", "tests/shrink", "tests/core/test_few_bits.py", "tests/core/test_compare.py", "tests/node")
SUITES += ("tests/core/test_columns.py", "tests/data/test_window_families.py", "tests/training/test_learners.py")
# These spend their time outside the extensions, or repeat the same calls for the sake of a statistic.
ELSEWHERE = "million scikit j48 import shifted_features pure_noise short_search "
ELSEWHERE += "field_example field_figures dask six_public fresh_ones model_header exported_c families_in_c command "
ELSEWHERE += "drift papers_rule shortlist auto_keeps_the_planted random_text many_rows halves_the_tree"


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_extensions_are_clean_under_sanitizers(tmp_path):
    shutil.copytree(ROOT / "host/nibblemi", tmp_path / "host/nibblemi", ignore=shutil.ignore_patterns("*.so"))
    for name in ("firmware", "platformio.ini"):
        (tmp_path / name).symlink_to(ROOT / name)
    build = ["setup.py", "--quiet", "build_ext", "--build-lib", tmp_path / "host", "--build-temp", tmp_path / "objects"]
    subprocess.run(
        [sys.executable, *build], cwd=ROOT, env=os.environ | {"CC": COMPILER, "CFLAGS": " ".join(SANITIZE)}, check=True
    )

    runtimes = (
        subprocess.check_output(["cc", f"-print-file-name={name}"], text=True)
        for name in ("libasan.so", "libstdc++.so")
    )
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "host"),
        "LD_PRELOAD": " ".join(map(str.strip, runtimes)),
        "ASAN_OPTIONS": ASAN_OPTIONS,
        "PYTHONMALLOC": "malloc",
    }

    def python(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)

    assert python("-c", "from nibblemi import _core; print(_core.__file__)").stdout.startswith(str(tmp_path))
    wanted = f"not ({' or '.join(ELSEWHERE.split())})"
    settings = ["-q", "--capture=sys", "-p", "no:cacheprovider", "--basetemp", tmp_path / "tests"]
    done = python("-m", "pytest", *settings, "-k", wanted, *SUITES)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
