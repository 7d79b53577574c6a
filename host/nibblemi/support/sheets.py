"""A table of text, which the terminal, `print` and a report can all show."""

from typing import NamedTuple

from .text import printable


class Sheet(NamedTuple):
    """
    >>> print(Sheet(["name", "rows"], [["idle", "12"]], left=("name",)))
    name   rows
    -----------
    idle     12
    """

    headings: list[str]
    rows: list[list[str]]
    left: tuple[str, ...] = ()
    """The headings of the columns that hold words. Numbers are set right."""

    def __str__(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.headings, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.ljust if heading in self.left else str.rjust for heading in self.headings]
        head, *body = (
            "   ".join(pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True)) for line in lines
        )
        return "\n".join(line.rstrip() for line in (head, "-" * len(head), *body))
