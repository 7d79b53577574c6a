"""The MicroPython module under CPython: a second implementation, written from the docs, to check the C against.

It has the same name as the host package, so it is loaded under another. This module does not need pytest.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

from nibblemi_sim import protocol_sim

FOLDER = Path(__file__).parent.parent / "firmware/micropython"
NAME = "nibblemi_micropython"


def load(part=None):
    """The package, or one of its modules."""
    if NAME not in sys.modules:
        spec = importlib.util.spec_from_file_location(NAME, FOLDER / "nibblemi/__init__.py")
        sys.modules[NAME] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[NAME])
    return importlib.import_module(f"{NAME}.{part}" if part else NAME)


class Port(protocol_sim.Serial):
    """Like sim://, with the module's device at the far end: `nibblemi.connect(Port(ram=8192))`."""

    def __init__(self, ram=2**20, frame=250, live=None):
        self._settings = ram, frame, live
        super().__init__("sim://")

    def reset(self):
        ram, frame, live = self._settings
        if live:
            self.device = load("live").LiveDevice(live, frame)
        else:
            self.device = load("hosted").HostedDevice(memoryview(bytearray(ram)), frame)

    def write(self, data):
        for byte in data:
            self._replies += b"".join(self.device.feed(byte) or ())
        return len(data)


def copy_without_emitter(folder):
    """A copy of the package that any MicroPython meets as a board without viper does: as an unknown decorator."""
    (folder / "nibblemi").mkdir()
    for source in FOLDER.glob("nibblemi/*.py"):
        text = source.read_text().replace("@micropython.viper", "@micropython.unknown")
        (folder / "nibblemi" / source.name).write_text(text)
    return folder


def interpreter_command(program, script, folder=FOLDER, heap="4M"):
    """Runs `script` in the real interpreter `program`, with the package from `folder`."""
    return ["env", f"MICROPYPATH={folder}", program, "-X", f"heapsize={heap}", "-c", script]
