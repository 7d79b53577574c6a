"""What the user says of the files."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import OptionError

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass
class Dialect:
    """None leaves a setting to be found from each file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    missing: Sequence[str] = ()
    """Values that stand for a gap, besides the usual ones."""
    verbatim: Sequence[Sequence[str | int | None]] = ()
    """The label and the groups, each as the names or positions to try. Their cells stay text: 1.10 may not be 1.1."""
    windows_in_rows: bool = False

    def __post_init__(self) -> None:
        if self.separator is not None:
            self.separator = SEPARATOR_NAMES.get(self.separator.lower(), self.separator)
            if len(self.separator.encode()) != 1 or self.separator in '"\r\n':
                raise OptionError(f"separator must be one ASCII character, tab or space, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise OptionError(f"There is no text encoding {self.encoding!r}. Try cp1252 or utf-16.") from error
