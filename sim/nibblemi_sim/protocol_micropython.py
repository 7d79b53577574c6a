"""micropython://, the module in MicroPython's Unix port. ?ram=8K sets its memory; ?image=SCRIPT runs a script."""

import shutil
from collections.abc import Mapping

from nibblemi.boards import PROJECT, Board
from nibblemi.errors import DeviceError
from nibblemi.options import parse_size

from .cache import Command
from .emulator import EmulatedSerial


class Serial(EmulatedSerial):
    url_options = ("image", "ram")

    def command(self, board: Board, options: Mapping[str, str]) -> Command:
        if not shutil.which("micropython"):
            raise DeviceError(
                "This emulated board needs MicroPython's Unix port on PATH:\n"
                "    conda install -c conda-forge micropython"
            )
        ram = parse_size(options["ram"]) if "ram" in options else board.ram
        # The first place searched is the working folder, where another `nibblemi` may lie.
        serve = f"import sys; sys.path.pop(0); import nibblemi.device; nibblemi.device.serve(ram={ram})"
        program = [options["image"]] if "image" in options else ["-c", serve]
        module_path = f"MICROPYPATH={PROJECT / 'firmware/micropython'}:.frozen"
        return ["env", module_path, "micropython", "-X", f"heapsize={2 * ram + 2**21}", *program]
