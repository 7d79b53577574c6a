"""nibblemi pull"""

from pathlib import Path

import click

from ...errors import DataError
from ...support.saving import save
from ...support.text import byte_size, counted
from ..files import OutputFile
from ..line import Line, line_flags
from ..output import json_flag, print_json, print_line


@click.command("pull")
@line_flags(default="auto", samples=False)
@click.option("-o", "--output", type=OutputFile(), required=True, help="The file to write, such as pump3.nmi.")
@json_flag
def command(line: Line, output: Path, as_json: bool) -> None:
    """Save the counts of a device that counts its own samples, for `merge`. The device keeps them."""
    from ...node import Node

    with line.connect() as device:
        state, board = device.state(), device.info.board
    node = Node.load(state)
    if (before := _rows_in(output)) > node.rows:
        raise DataError(
            f"{output} holds {counted(before, 'row')}, and the device has only {node.rows:,}: it has restarted, or is "
            "another node. Write to another file, or delete this one."
        )
    save(output, state)
    if as_json:
        about = {"board": board, "rows": node.rows, "class_rows": node.class_rows, "calibrating": node.calibrating}
        print_json(about | {"bytes": len(state), "output": str(output)})
    else:
        held = (
            "the rows that it learns its edges from"
            if node.calibrating
            else f"the counts of {counted(node.rows, 'row')}"
        )
        print_line(f"Wrote {output} ({byte_size(len(state))}): {held}, from {board}.")


def _rows_in(path: Path) -> int:
    """Of the saved state that is there, if any is."""
    from ...fewbit import saved

    try:
        return saved.opened(path.read_bytes()).job.shape.rows if path.is_file() else 0
    except (DataError, OSError):
        return 0
