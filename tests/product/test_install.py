"""Installs as a new user would: outside the checkout, into an empty environment."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from offline_pio import run_offline
from support import ROOT, need

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def requirement(source, folder):
    """Built from a clone, so that nothing lying about in the checkout can make up for a file that was left out."""
    if source == "git":
        return f"nibblemi[flash] @ git+{ROOT.as_uri()}"
    call("git", "clone", "--quiet", ROOT, "clone", cwd=folder)
    # This makes the sdist and then the wheel from it, as installing the sdist would.
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "clone", cwd=folder)
    shutil.rmtree(folder / "clone")
    (package,) = (folder / "dist").glob("*-cp311-abi3-*.whl")
    return f"nibblemi[flash] @ {package.as_uri()}"


@pytest.mark.parametrize("source", ["sdist and wheel", "git"])
def test_a_clean_install_does_every_job(source, tmp_path):
    need("git", "uv", "unshare", "arm-none-eabi-gcc", "qemu-system-arm")
    call(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    packages = requirement(source, tmp_path), "scons==4.11.1"
    call("uv", "pip", "install", "--python", "env/bin/python", *packages, cwd=tmp_path)
    nibblemi = tmp_path / "env/bin/nibblemi"

    for port in ("sim://", "qemu://stm32f405"):
        assert json.loads(call(nibblemi, "compare", "example:digits", "--port", port, "--json", cwd=tmp_path))[
            "identical"
        ]
    call(nibblemi, "sweep", "example:iris", "-k", 2, "--report", "report.html", cwd=tmp_path)
    assert "<svg" in (tmp_path / "report.html").read_text()
    call(nibblemi, "export", "example:digits", "--live", "-o", "job.h", cwd=tmp_path)
    assert "JOB_RAM_BYTES" in (tmp_path / "job.h").read_text()
    built = run_offline([nibblemi, "flash", "--board", "stm32f405", "--build-only"], tmp_path, XDG_CACHE_HOME=tmp_path)
    assert built.returncode == 0, built.stderr
    assert Path(built.stdout.strip()).read_bytes().startswith(b"\x7fELF")
