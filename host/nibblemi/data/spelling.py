"""How people spell one cell: a missing value, a number, a date or a word."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!")
MISSING = frozenset(
    ("", "?", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaT", "\\N", "NULL", "null", "Null")
) | {"NaN", "nan", "NAN", "Nan", "-nan", "-NaN", *SPREADSHEET_ERRORS}
# Among words these are ordinary categories: "none" is often a class. Arduino prints "ovf" for too large a float.
MISSING_AMONG_NUMBERS = frozenset(
    ("none", "nil", "missing", "unknown", "ovf", ".", "-", "--", "---", "\u2013", "\u2014")
)
LABEL_NAMES = ("label", "class", "target")

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u200b\ufeff]")
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_NUMBER = re.compile(
    r"(?P<sign>[-+(]?) ?(?P<currency>[$€£¥]?) ?(?P<inner_sign>-?)"
    r"(?P<digits>\d(?:[\d.,]|[ '\u2019](?=\d{3}))*|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?"
    r"(?P<end>[-)]?)(?: ?(?P<unit>[%$€£¥]|°?[^\W\d_]{1,4}(?:/[^\W\d_]{1,3}\^?\d?)?|°))?"
)
_DIGITS = {
    mark: re.compile(rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+)(?:[{mark}](?P<fraction>\d*))?")
    for mark, other in (".,", ",.")
}
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,:]\d+)?(?: ?[ap]m)?(?: ?(?:z|[a-z]{3,4})?(?:[-+]\d\d:?\d\d)?)"
_DAY = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
)
_DURATION = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_MOMENT = re.compile(rf"(?:[a-z]{{3,9}},? )?{_DAY}(?:(?:,? |[t_-]){_CLOCK})?|{_CLOCK}", re.IGNORECASE)


def tidy(cell: object) -> str:
    """Without the differences that nobody sees: stray spaces, colour codes and the two forms of an accent."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def folded(text: str) -> str:
    """The same for two spellings of one word."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def words_in(name: str) -> list[str]:
    """Of a name such as `deviceId` or `time_ms`, in lower case."""
    return [word.lower() for word in _WORDS.findall(name)]


def duration(text: str) -> float | None:
    """Seconds, for text such as 2:41."""
    match = _DURATION.fullmatch(text)
    return 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3].replace(",", ".")) if match else None


def is_moment(text: str) -> bool:
    """A date, a time of day or both."""
    return bool(_MOMENT.fullmatch(text))


def is_missing_number(text: str) -> bool:
    return text in MISSING or text.lower() in MISSING_AMONG_NUMBERS


@lru_cache(maxsize=4096)
def readings(text: str) -> tuple[dict[str, float], str]:
    """The value under each decimal mark that makes `text` a number, and its unit. `1,234` has two values."""
    if _MAYBE_THOUSANDS.fullmatch(text):
        return {".": float(text), ",": float(text.replace(".", ""))}, ""
    if _PLAIN_NUMBER.fullmatch(text):
        return dict.fromkeys("." if "." in text else ".,", float(text)), ""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2013", "-"))
    if not match:
        if re.fullmatch(r"0[xX][0-9a-fA-F]{1,13}", text):
            return dict.fromkeys(".,", float(int(text, 16))), ""
        infinite = text.lower().lstrip("+-") in ("inf", "infinity", "∞")
        return dict.fromkeys(".,", float("-inf" if text[0] == "-" else "inf")) if infinite else {}, ""
    if (match["sign"] == "(") != (match["end"] == ")"):
        return {}, ""
    sign = "-" if match["sign"] in ("-", "(") or match["inner_sign"] or match["end"] else ""
    values = {}
    for mark, digits in _DIGITS.items():
        if parts := digits.fullmatch(match["digits"]):
            whole = re.sub(r"\D", "", parts["whole"])
            values[mark] = float(f"{sign}{whole}.{parts['fraction'] or 0}{match['exponent'] or ''}")
    return values, match["currency"] + (match["unit"] or "")


def is_number(text: str) -> bool:
    return bool(readings(text)[0])


def likely_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of the numbers among `texts` insist on."""
    lead = sum(("." in values) - ("," in values) for values, _ in map(readings, texts))
    return "." if lead > 0 else "," if lead < 0 else None
