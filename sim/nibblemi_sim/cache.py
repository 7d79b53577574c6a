"""Build products, kept in the user's cache folder under a digest of all that they are made from."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from nibblemi.errors import DeviceError
from nibblemi.support.progress import task

Command = Sequence[str | Path]


def cached(product: str, commands: Sequence[Command], inputs: Iterable[Path]) -> Path:
    """The file that `commands` make. Its name also holds a digest of its own bytes, so a damaged one is built again."""
    try:
        tool = os.stat(str(shutil.which(commands[0][0])))
        recipe = _digest(repr((commands, tool.st_mtime, tool.st_size)).encode(), *map(Path.read_bytes, sorted(inputs)))
        cache = user_cache_path("nibblemi", ensure_exists=True)

        def name_for(path: Path) -> Path:
            return cache / f"{recipe}-{_digest(path.read_bytes())}-{product}"

        for found in cache.glob(f"{recipe}-*-{product}"):
            if found == name_for(found):
                return found
        # Each build has its own folder and ends in a rename, so builds may overlap.
        with TemporaryDirectory(dir=cache) as folder, task(f"Building {product}"):
            for command in commands:
                _run(command, folder, product)
            built = Path(folder, product)
            return built.replace(name_for(built))
    except OSError as error:
        raise DeviceError(f"Cannot build {product}: {error}.") from error


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]


def _run(command: Command, folder: str, product: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        # One command takes both C and C++, so each C file draws a remark on the C++ flags.
        messages = re.sub(r".* but not for C\n", "", done.stdout + done.stderr).strip()
        raise DeviceError(f"Cannot build {product}:\n{messages}")
