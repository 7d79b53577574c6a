"""nibblemi emulate"""

from contextlib import suppress

import click

from ...boards import BOARDS
from ..output import print_line, say

URLS = {"sim": "sim://"} | {name: board.emulator for name, board in BOARDS.items() if board.emulator}


@click.command("emulate", epilog=f"BOARD is one of {', '.join(URLS)}; or its URL, such as sim://?ram=8K.")
@click.argument("board")
@click.option("--listen", type=click.IntRange(0, 65535), default=0, metavar="NUMBER", help="A fixed TCP port.")
def command(board: str, listen: int) -> None:
    """Serve an emulated board on loopback, and print its URL."""
    from nibblemi_sim.server import serve

    url = URLS.get(board.lower(), board)
    if url.partition("://")[0] not in {known.partition("://")[0] for known in URLS.values()}:
        raise click.UsageError(f"{board!r} cannot be emulated. These can: {', '.join(URLS)}.")

    def announce(address: str) -> None:
        print_line(address)
        say("Give that to --port. Ctrl-C stops the board.")

    with suppress(KeyboardInterrupt):
        serve(url, announce, listen)
