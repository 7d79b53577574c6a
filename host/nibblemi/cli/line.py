"""The flags of the commands that talk to a device."""

from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ..boards import DEFAULT_BAUD
from ..traits import SAMPLE_TYPES
from .flags import Command, Flags, choice_flag, default_flag, together
from .output import say

if TYPE_CHECKING:
    from ..link import Device
    from ..result import Ranking


@dataclass(frozen=True)
class Line:
    port: str
    baud: int = DEFAULT_BAUD
    trace: bool = False
    samples: str = "codes"
    dtr: bool | None = None
    rts: bool | None = None

    def connect(self) -> "Device":
        from ..link import connect

        return connect(self.port, self.baud, say if self.trace else False, dtr=self.dtr, rts=self.rts)

    def rank(self, X: Any, y: Any, **options: Any) -> "Ranking":
        with self.connect() as device:
            return device.rank(X, y, samples=self.samples, **options)


def line_flags(default: str | None = None, samples: bool = True) -> Flags:
    """Add --port, --baud, --trace, --dtr, --rts and --samples. The command gets `line`: a Line, or None."""
    flags: dict[str, Flags] = {
        "port": click.option(
            "--port",
            default=default,
            show_default=True,
            metavar="URL",
            help="A serial port, auto, sim://, an emulated board such as qemu://stm32f405, or a pyserial URL.",
        ),
        "baud": default_flag("--baud", default=DEFAULT_BAUD, help="The firmware's rate.", type=click.IntRange(1)),
        "trace": click.option("--trace", is_flag=True, help="Show every frame on stderr."),
        "dtr": click.option("--dtr/--no-dtr", default=None, help="Hold DTR high or low; by default to suit the board."),
        "rts": click.option("--rts/--no-rts", default=None, help="Hold RTS high or low."),
    }
    if samples:
        flags["samples"] = choice_flag(
            "--samples", SAMPLE_TYPES, "Send binned codes, or raw values for the device to bin."
        )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_line(**keywords: Any) -> Any:
            given = {name: keywords.pop(name) for name in flags}
            if given["port"] is not None:
                return command(line=Line(**given), **keywords)
            for name in flags:
                if click.get_current_context().get_parameter_source(name) == ParameterSource.COMMANDLINE:
                    raise click.UsageError(f"--{name} applies to a device: also give --port.")
            return command(line=None, **keywords)

        return together(*flags.values())(with_line)

    return decorate
