import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import oracle
from nibblemi_sim import protocol_micropython
from support import need, output_of


@dataclass
class Interpreter:
    program: str
    folder: Path = oracle.FOLDER

    def run(self, script):
        """What the script prints, read as JSON."""
        command = oracle.interpreter_command(self.program, script, self.folder)
        return json.loads(output_of(*command))

    def port(self, script="from nibblemi.device import serve; serve(ram=2**18)", heap="4M"):
        command = oracle.interpreter_command(self.program, script, self.folder, heap)

        class Serial(protocol_micropython.Serial):
            def command(self, board, options):
                return command

        return Serial("micropython://", timeout=60)


@pytest.fixture(params=["64-bit", "32-bit", "32-bit without viper"])
def interpreter(request, tmp_path):
    """The real one. The 32-bit build has a board's integers and a Cortex-M's emitter."""
    program = "micropython" if request.param == "64-bit" else "micropython32"
    need(program)
    return Interpreter(program, oracle.copy_without_emitter(tmp_path) if "without" in request.param else oracle.FOLDER)
