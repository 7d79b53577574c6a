"""Installs as a new user would: outside the checkout, into an empty environment."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from offline_pio import run_offline
from support import ROOT, need, output_of

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

# A last -O0 overrides setup.py's -O3, and compiles several times as fast.
UNOPTIMISED = """sh -c 'exec cc "$@" -O0 -g0' cc"""


def wheel(folder):
    """Built from a clone, so that nothing lying about in the checkout can make up for a file that was left out."""
    output_of("git", "clone", "--quiet", ROOT, "clone", cwd=folder)
    # This makes the sdist and then the wheel from it, as installing the sdist would.
    output_of(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "clone", cwd=folder)
    shutil.rmtree(folder / "clone")
    (package,) = (folder / "dist").glob("*-cp311-abi3-*.whl")
    return package


def install(url, folder, **variables):
    """The environment then holds what the package asks for, and nothing else. Of an earlier install, only the other
    packages stay, with their bytecode."""
    exactly = ["--exact", "--reinstall-package", "nibblemi", f"nibblemi[flash] @ {url}", "scons==4.11.1"]
    output_of("uv", "pip", "install", "--python", "env/bin/python", *exactly, cwd=folder, **variables)
    (origin,) = folder.glob("env/lib/*/site-packages/nibblemi-*/direct_url.json")
    assert json.loads(origin.read_text())["url"] == url.removeprefix("git+")


def do_every_job(nibblemi, folder):
    folder.mkdir()
    for port in ("sim://", "qemu://stm32f405"):
        comparison = output_of(nibblemi, "compare", "example:digits", "--port", port, "--json", cwd=folder)
        assert json.loads(comparison)["identical"]
    output_of(nibblemi, "sweep", "example:iris", "-k", 2, "--report", "report.html", cwd=folder)
    assert "<svg" in (folder / "report.html").read_text()
    output_of(nibblemi, "export", "example:digits", "--live", "-o", "job.h", cwd=folder)
    assert "JOB_RAM_BYTES" in (folder / "job.h").read_text()
    built = run_offline([nibblemi, "flash", "--board", "stm32f405", "--build-only"], folder, XDG_CACHE_HOME=folder)
    assert built.returncode == 0, built.stderr
    assert Path(built.stdout.strip()).read_bytes().startswith(b"\x7fELF")


def test_a_clean_install_from_the_sdists_wheel_or_from_git_does_every_job(tmp_path):
    need("git", "uv", "unshare", "arm-none-eabi-gcc", "qemu-system-arm")
    output_of(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    nibblemi = tmp_path / "env/bin/nibblemi"
    install(wheel(tmp_path).as_uri(), tmp_path)
    do_every_job(nibblemi, tmp_path / "from the wheel")
    # The wheel has tried these sources with the real flags.
    install(f"git+{ROOT.as_uri()}", tmp_path, CC=UNOPTIMISED)
    do_every_job(nibblemi, tmp_path / "from git")
