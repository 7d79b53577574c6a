"""Text for people: users' own, made harmless for each place where it is written; and sizes, counts and lists."""

from collections.abc import Iterable


def printable(text: object) -> str:
    """For a terminal: control characters are spelled out."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(text))


def c_string(text: object) -> str:
    """A C literal that is also safe inside a comment, and free of trigraphs."""
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?*' else f"\\{byte:03o}" for byte in str(text).encode()
    )
    return f'"{"".join(escaped)}"'


def spreadsheet_cell(text: object) -> str:
    """For a CSV cell: a leading apostrophe stops a spreadsheet from running it as a formula."""
    cell = str(text)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def byte_size(count: int) -> str:
    """As people read it: 812 B, 9.4 KB, 1.2 MB, in powers of 1,024."""
    if count < 1024:
        return f"{count} B"
    return f"{count / 1024:.1f} KB" if count < 1024**2 else f"{count / 1024**2:.1f} MB"


def counted(count: int, noun: str) -> str:
    """Such as 1 row, 1,200 rows or 2 passes."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listed(items: Iterable[object], most: int = 6) -> str:
    """The first few, and how many more there are."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def quoted(names: Iterable[object], most: int = 5) -> str:
    """`listed`, with each name in quotes."""
    return listed((repr(str(name)) for name in names), most)


def positional_names(count: int) -> list[str]:
    """What features are called if they have no names."""
    return [f"x{j}" for j in range(count)]
