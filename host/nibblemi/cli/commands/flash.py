"""nibblemi flash"""

import click

from ...boards import BOARDS
from ...support.text import byte_size
from ..output import print_line, say

FLASHABLE = [name for name, board in BOARDS.items() if board.flashable]


@click.command("flash")
@click.option("--board", required=True, metavar="NAME", help=f"One of: {', '.join(FLASHABLE)}.")
@click.option("--port", metavar="PORT", help="The board's serial port; by default the only likely one.")
@click.option("--baud", type=click.IntRange(1), help="Build for another serial rate than the usual one.")
@click.option("--build-only", is_flag=True, help="Print the image's path, and upload nothing.")
def command(board: str, port: str | None, baud: int | None, build_only: bool) -> None:
    """Put the firmware on a board, and check that it answers."""
    from ...flashing import flash

    done = flash(board, port, baud=baud, build_only=build_only, log=say)
    if build_only:
        print_line(str(done.image))
        return
    if done.info:
        print_line(f"{done.info.board} answers on {done.port}, with {byte_size(done.info.ram)} for jobs.")
    else:
        print_line("Flashed. Now wire a 3.3 V serial adapter to PA2 (TX), PA3 (RX) and ground.")
    say(f"Next: nibblemi compare example:wine --port {done.port or 'auto'}" + (f" --baud {baud}" if baud else ""))
