"""nibblemi ports"""

from dataclasses import asdict

import click

from ..output import json_flag, print_json, print_table, say


@click.command("ports")
@json_flag
def command(as_json: bool) -> None:
    """List the serial ports, and the boards that they may be."""
    from ...boards import list_ports

    ports = list_ports()
    if as_json:
        print_json({"ports": [asdict(port) for port in ports]})
    elif ports:
        headings = ("port", "description", "USB ID", "likely boards")
        rows = [(port.device, port.description, port.usb or "", ", ".join(port.boards)) for port in ports]
        print_table(headings, rows, left=headings)
    if not any(port.usb for port in ports):
        say("No USB serial port was found. Without a board, use --port sim:// or --port qemu://stm32f405.")
