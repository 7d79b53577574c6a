"""What tests share: the public data sets, tools that may be missing, the C compiler, and the command line."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest
import suites
from click.testing import CliRunner

from chips import LIBRARY
from nibblemi.cli.main import main

ROOT = Path(__file__).parent.parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# A shared object that links with no library at all, so a call to libm would fail.
FREESTANDING = ["-ffreestanding", "-fno-stack-protector", "-nostdlib", "-shared", "-fPIC", "-Wl,--no-undefined"]
_SCRATCH = tempfile.TemporaryDirectory()


def missing(reason):
    """Skips, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            missing(f"{program} is not installed; `make test` installs it")


def output_of(*command, cwd=None, **variables):
    """What a program prints. If it fails, so does the test, with all that it said."""
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compile_c(program, *arguments):
    """Builds `program` for this computer from sources and flags, with the library's headers in reach."""
    subprocess.run(["cc", "-std=c99", *STRICT, f"-I{LIBRARY}", *arguments, "-o", program], check=True)
    return program


@cache
def library():
    """The C library as an archive for `compile_c`, built once in each process."""
    folder = Path(_SCRATCH.name)
    subprocess.run(["cc", "-std=c99", "-O1", *STRICT, "-c", *LIBRARY.glob("*.c")], cwd=folder, check=True)
    subprocess.run(["ar", "rcs", "library.a", *folder.glob("*.o")], cwd=folder, check=True)
    return folder / "library.a"


def data_folder():
    if not os.environ.get("NIBBLEMI_DATA"):
        missing("NIBBLEMI_DATA does not name the folder of public data sets")
    return suites.data_folder()


def data_path(name):
    return data_folder() / f"{name}.csv.gz"


def public_set(name):
    data_folder()
    return suites.public_set(name)


def run(*arguments, status=0, stdin=None):
    """Runs a command in this process. The result has `stdout` and `stderr`."""
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
