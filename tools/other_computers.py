"""Tries the package as other computers would have it, from Linux on x86-64. Too slow and too large for CI.

    python tools/other_computers.py windows|arm-linux|macos [PYTEST ARGUMENTS]

Each compiles the extensions with ziglang. `windows` then runs the core tests on conda-forge's Python under Wine, and
`arm-linux` on its aarch64 Python under qemu-user; `macos` only compiles. Needs micromamba, and Debian's `wine wine64`
or `qemu-user`. Everything is kept in .tools/other_computers.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import setuptools  # noqa: F401 (provides distutils)
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".tools/other_computers"
PYTHON_VERSION = "3.11"
ZIG = "ziglang==0.14.1"
TEST_PACKAGES = ["pytest", "pytest-timeout", "hypothesis", "polars", "openpyxl", "pyarrow"]
CORE_TESTS = [
    "tests/laptop/test_kernels.py",
    "tests/laptop/test_reference.py",
    "tests/core/test_few_bits.py",
    "tests/core/test_layouts.py",
    "tests/core/test_compare.py",
    "tests/link/test_stress.py",
]


class Computer(NamedTuple):
    zig_targets: tuple[str, ...]
    conda_platform: str = ""
    wheel_platform: str = ""


COMPUTERS = {
    "windows": Computer(("x86_64-windows-gnu",), "win-64", "x86_64-pc-windows-msvc"),
    "arm-linux": Computer(("aarch64-linux-gnu.2.28",), "linux-aarch64", "aarch64-manylinux_2_28"),
    "macos": Computer(("x86_64-macos", "aarch64-macos")),
}


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, cwd=ROOT)


def install_wheels(target: Path, *arguments: object) -> None:
    run(find_uv_bin(), "pip", "install", "--quiet", "--only-binary=:all:", "--target", target, *arguments)


def install_python(computer: Computer, home: Path) -> None:
    if not (home / "python").exists():
        packages = [
            f"python={PYTHON_VERSION}",
            *(["sysroot_linux-aarch64=2.28"] * ("linux" in computer.conda_platform)),
        ]
        create = ["micromamba", "create", "-y", "-q", "--no-pyc", "--override-channels", "-c", "conda-forge"]
        run(*create, "--platform", computer.conda_platform, "-p", home / "python", *packages)
    platform = ["--python-platform", computer.wheel_platform, "--python-version", PYTHON_VERSION]
    install_wheels(home / "wheels", *platform, "-r", "pyproject.toml", *TEST_PACKAGES)


def build_package(target: str, home: Path) -> None:
    """A copy of the package in `home`/package, with the extensions of setup.py compiled for `target`."""
    from distutils.core import run_setup

    package = home / "package"
    shutil.rmtree(package, ignore_errors=True)
    unwanted = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree("host/nibblemi", package / "nibblemi", ignore=unwanted)
    shutil.copytree("sim/nibblemi_sim", package / "nibblemi_sim", ignore=unwanted)
    shutil.copytree("firmware", package / "nibblemi/boards/project/firmware")
    shutil.copy("platformio.ini", package / "nibblemi/boards/project")
    for metadata in Path(sysconfig.get_path("purelib")).glob("nibblemi-*.dist-info"):
        shutil.copytree(metadata, package / metadata.name)

    if "windows" in target:
        suffix, flags = ".pyd", [f"-I{home}/python/include", home / "python/libs/python3.lib"]
    else:
        # Under the stable ABI, every 64-bit POSIX system can use this computer's headers.
        suffix, flags = ".abi3.so", [f"-I{sysconfig.get_path('include')}", "-fPIC"]
        # Zig, unlike Apple's compiler, cannot optimise a Mac library across files.
        flags += ["-undefined", "dynamic_lookup", "-fno-lto"] * ("macos" in target)
    if target.startswith("x86_64"):
        # Zig turns this feature off by name, and then its clang fails on functions that ask for AVX-512.
        flags += ["-mcpu=baseline+evex512"]
        # Its runtime cannot ask what the CPU has. So the portable loops run, as they do in a build by MSVC.
        flags += ["-D__builtin_cpu_supports(feature)=0", "-D__builtin_cpu_init()="]
    flags += os.environ.get("CFLAGS", "").split()
    for extension in run_setup("setup.py", stop_after="init").ext_modules:
        own = [f"-I{folder}" for folder in extension.include_dirs] + extension.extra_compile_args
        own += [f"-D{name}={value}" for name, value in extension.define_macros]
        output = package / (extension.name.replace(".", "/") + suffix)
        compiler = [FOLDER / "zig/ziglang/zig", "cc", "-target", target, "-shared", "-Wall"]
        run(*compiler, *own, *extension.sources, *flags, "-o", output)
        print(f"compiled {extension.name} for {target}", flush=True)


def run_tests(name: str, home: Path, arguments: list[str]) -> int:
    paths = [str(home / "package"), str(home / "wheels")]
    if name == "windows":
        python = ["wine", home / "python/python.exe"]
        variables = {"PYTHONPATH": ";".join(f"Z:{path}" for path in paths), "WINEPATH": f"Z:{home}/python/Library/bin"}
        variables |= {"WINEPREFIX": str(home / "wine"), "WINEDEBUG": "-all"}
        # Wine's own C runtime lacks functions that numpy calls, and conda-forge's Python brings Microsoft's.
        variables["WINEDLLOVERRIDES"] = "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b"
    else:
        sysroot = home / "python/aarch64-conda-linux-gnu/sysroot"
        python = ["qemu-aarch64", "-L", sysroot, home / f"python/bin/python{PYTHON_VERSION}"]
        variables = {"PYTHONPATH": os.pathsep.join(paths)}
    command = [*python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--timeout=3000", "--tb=short"]
    command += arguments or ["-m", "not slow", *CORE_TESTS]
    # Under Wine, Python starts only if its standard streams are pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=os.environ | variables | {"CI": ""}, **pipes) as tests:
        while output := tests.stdout.read1():
            os.write(sys.stdout.fileno(), output)
    return tests.returncode


def main(name: str, arguments: list[str]) -> int:
    os.chdir(ROOT)
    computer, home = COMPUTERS[name], FOLDER / name
    install_wheels(FOLDER / "zig", ZIG)
    if computer.conda_platform:
        install_python(computer, home)
    for target in computer.zig_targets:
        build_package(target, home)
    return run_tests(name, home, arguments) if computer.conda_platform else 0


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMPUTERS:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
