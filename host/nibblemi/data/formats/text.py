"""Bytes to blocks of text, each of whole lines with plain line ends."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from charset_normalizer import from_bytes

from ...errors import DataError
from ..decisions import Log
from ..files import require_size
from ..infer.heading import HEAD_ROWS

BLOCK_BYTES = 1 << 21
HEAD_BYTES = 1 << 18
LONGEST_LINE = 1 << 28
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "cp1252"}

_SIGNATURES = {b"\x1f\x8b": ".gz", b"BZh91AY": ".bz2", b"\xfd7zXZ": ".xz", b"PAR1\x15": ".parquet"}
_SIGNATURES |= {b"PK\x03\x04": ".xlsx or .zip", b"\xd0\xcf\x11\xe0": ".xls", b"\x93NUMPY": ".npy"}
_SIGNATURES |= {b"MATLAB 5.0 MAT": ".mat"}
_NOT_TEXT = "it is not {} text. Save it as UTF-8, or name its encoding, as in --encoding cp1252 or utf-16-le."


def text_blocks(blocks: Iterator[bytes], encoding: str | None, log: Log) -> Iterator[str]:
    first = next(blocks)
    for start, suffix in _SIGNATURES.items():
        if first.startswith(start):
            raise DataError(f"it looks like a {suffix} file, not text. Give it by a file name that ends in {suffix}.")
    if encoding is None:
        encoding = _encoding(_whole_characters(first))
        log.note("encoding", f"the text is {encoding}.", "--encoding")
    try:
        yield from _whole_lines(codecs.iterdecode(chain([first], blocks), encoding))
    except UnicodeError as error:
        raise DataError(_NOT_TEXT.format(encoding)) from error


def _encoding(block: bytes) -> str:
    """With no chunk to judge as prose, which figures are not, the library takes the first encoding that fits."""
    match = from_bytes(block, cp_isolation=list(ENCODINGS), steps=1, chunk_size=0, preemptive_behaviour=False).best()
    if match is None:
        raise DataError(_NOT_TEXT.format("UTF-8"))
    return ENCODINGS[match.encoding]


def _whole_characters(block: bytes) -> bytes:
    """A full block may end inside a character. In all of `ENCODINGS`, an ASCII byte at an even offset starts one."""
    if len(block) < BLOCK_BYTES:
        return block
    return block[: 2 * len(block[::2].rstrip(bytes(range(0x80, 0x100)))) - 2]


def _whole_lines(texts: Iterator[str]) -> Iterator[str]:
    """Only the last block may lack its line end. A quoted cell that holds line breaks stays in one block."""
    text = next(texts, "")
    if "\0" in text[:20] and 4 * text[:1000].strip("\0").count("\0") > len(text[:1000]):
        raise DataError(_NOT_TEXT.format("UTF-8"))  # Binary data may happen to decode.
    text = text.lstrip("\ufeff\0")
    for following in texts:
        if end := _block_end(text):
            yield _plain_line_ends(text[:end])
        text = text[end:] + following
        if len(text) > LONGEST_LINE:
            raise DataError(f"a line has over {LONGEST_LINE >> 20} MB, which is the limit.")
    # Loggers pad their last block with NUL, and DOS programs end a file with Ctrl-Z.
    unpadded = _plain_line_ends(text.rstrip("\0\x1a"))
    yield _plain_line_ends(text) if text.endswith("\0") and not unpadded.endswith("\n") else unpadded


def _block_end(text: str) -> int:
    last = end = text.rfind("\n") + 1 or text.rfind("\r", 0, -2) + 1
    is_quoted = '"' in text and text.count('"', 0, end) % 2 == 1
    while is_quoted and end > max(0, last - HEAD_BYTES):
        earlier = text.rfind("\n", 0, end - 1) + 1
        is_quoted ^= text.count('"', earlier, end) % 2 == 1
        end = earlier
    return last if is_quoted else end


def _plain_line_ends(text: str) -> str:
    for end in ("\r\n", "\r\n", "\r"):  # Twice, for the \r\r\n of a serial log that was saved on Windows.
        if "\r" in text:
            text = text.replace(end, "\n")
    return text


def whole_text(blocks: Iterable[str]) -> str:
    kept, size = [], 0
    for block in blocks:
        kept.append(block)
        require_size(size := size + len(block))
    return "".join(kept)


def first_lines(text: str, most: int = HEAD_ROWS) -> list[str]:
    """Without their line ends. Of very long lines, a dozen are enough."""
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < most and (len(lines) < 12 or start < HEAD_BYTES):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        lines.append(text[start:end])
        start = end + 1
    return lines
