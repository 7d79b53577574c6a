"""tools/setup_toolchains.sh on a pretend machine, where each installer only prints its command line."""

import os
import shutil
import subprocess

import pytest

from support import ROOT


@pytest.mark.parametrize(("user", "prefix"), [(0, "apt-get"), (1000, "sudo")])
def test_it_installs_what_is_missing_with_sudo_only_if_not_root(tmp_path, user, prefix):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("dirname", "env", "cut", "mkdir", "ln", "chmod"):
        (programs / name).symlink_to(shutil.which(name))
    pretended = {name: f'echo {name} "$@"' for name in ("apt-get", "sudo", "micromamba", "qemu-system-arm")}
    for name, body in (pretended | {"id": f"echo {user}", "clang": "echo 17.0.6"}).items():
        (programs / name).write_text(f"#!/bin/sh\n{body}\n")
        (programs / name).chmod(0o755)
    script = shutil.copy(ROOT / "tools/setup_toolchains.sh", programs)

    output = subprocess.run([script], env={"PATH": programs}, capture_output=True, text=True, check=True).stdout

    *apt, renode, conda = output.splitlines()
    assert [line.split()[0] for line in apt] == [prefix] * 3
    assert {"gcc-arm-none-eabi", "qemu-user", "libclang-rt-17-dev"} <= set(output.split())
    assert not {"qemu-system-arm", "clang"} & set(output.split())
    assert "renode-cli" in renode and os.access(tmp_path / ".tools/bin/renode", os.X_OK)
    assert conda.startswith("micromamba create") and (tmp_path / ".tools/bin/micropython").is_symlink()
