"""Builds the C extensions, on the stable ABI, and puts the firmware into the wheel."""

import os
import re
import shutil
import sys
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_py import build_py

LIBRARY = "firmware/lib/nibblemi/src"


def version() -> str:
    """The C header holds the one version number, since firmware is built without Python."""
    return re.findall(r'#define NMI_VERSION "(.+)"', Path(LIBRARY, "nibblemi.h").read_text())[0]


def extension(name: str, *folders: str, whole_program: bool = False) -> Extension:
    """Any extension may include the library's headers. MSVC always optimises the whole program, across files."""
    flags = ["-std=c99", "-O3", "-fvisibility=hidden", *(["-flto"] if whole_program else [])]
    return Extension(
        f"nibblemi.{name}",
        sources=sorted(path for folder in folders for path in glob(f"{folder}/*.c")),
        depends=sorted(path for folder in {*folders, LIBRARY} for path in glob(f"{folder}/*.h")),
        include_dirs=[*folders, LIBRARY],
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        extra_compile_args=[] if sys.platform == "win32" else flags,
        extra_link_args=[] if sys.platform == "win32" else flags,
        py_limited_api=True,
    )


class BuildWithFirmware(build_py):
    """`flash` and the emulators build from a copy of the PlatformIO project inside the package."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            project = Path(self.build_lib, "nibblemi/boards/project")
            shutil.rmtree(project, ignore_errors=True)
            shutil.copytree("firmware", project / "firmware", ignore=shutil.ignore_patterns(".*", "__pycache__"))
            shutil.copy("platformio.ini", project)
            shutil.copy("LICENSE", project / Path(LIBRARY).parent)


setup(
    version=version(),
    cmdclass={"build_py": BuildWithFirmware},
    package_dir={"nibblemi": "host/nibblemi", "nibblemi_sim": "sim/nibblemi_sim"},
    ext_modules=[
        extension("_core", "host/native/core", LIBRARY, whole_program=True),
        extension("_learners", "host/native/learners"),
        extension("_windows", "host/native/windows"),
        extension("_kernels", "host/native/kernels", "host/native/reference"),
    ],
    options={"build_ext": {"parallel": os.cpu_count()}, "bdist_wheel": {"py_limited_api": "cp311"}},
)
