"""Patterns for the paths of files, such as `{group}/{label}{take:d}.csv`."""

import re

from ..errors import OptionError

MOST_WILDCARDS = 8
"""Matching may try every way to share a name among them."""

_TOKEN = re.compile(r"(\*\*/|\*\*|\*|\?|\{[^{}]*\})")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Pattern:
    """
    >>> Pattern("*/{label}{take:d}.csv").match("lab/open12.CSV")
    {'label': 'open', 'take': '12'}
    """

    def __init__(self, text: str) -> None:
        self.names: list[str] = []
        tokens = _TOKEN.split(text.replace("\\", "/").removeprefix("./"))
        if len(tokens) // 2 > MOST_WILDCARDS:
            raise OptionError(f"pattern may have at most {MOST_WILDCARDS} wildcards and named parts.")
        self._regex = re.compile("".join(map(self._translated, tokens)), re.IGNORECASE)

    def _translated(self, token: str) -> str:
        if "{" not in token and "}" not in token:
            return _WILDCARDS.get(token) or re.escape(token)
        if not (part := re.fullmatch(r"\{([A-Za-z]\w*)?(:d)?\}", token)):
            raise OptionError(f"pattern has {token!r}, but a part is written {{name}}, or {{name:d}} for digits.")
        name, body = (part[1] or "").lower(), r"\d+" if part[2] else "[^/]+?"
        if name in self.names:
            return f"(?P={name})"
        if not name:
            return body
        self.names.append(name)
        return f"(?P<{name}>{body})"

    def match(self, path: str, anywhere: bool = False) -> dict[str, str] | None:
        """The named parts, if the whole path matches; with `anywhere`, if its last components do."""
        components = path.replace("\\", "/").split("/")
        for first in reversed(range(len(components))) if anywhere else [0]:
            if match := self._regex.fullmatch("/".join(components[first:])):
                return match.groupdict()
        return None
