"""The record of what the reader decided for the user."""

import re
from dataclasses import dataclass, field, replace

from ..support.text import counted

FILES_NAMED = 4


@dataclass(frozen=True)
class Decision:
    """One thing that the reader decided."""

    rule: str
    """Such as `separator`, `header` or `label`."""
    text: str
    flag: str = ""
    """The flag that overrules it, if there is one."""
    files: tuple[str, ...] = ()
    """The files that it is about; none if it is about the whole table."""
    notice: bool = False
    """Whether it was also given as a warning."""

    def __str__(self) -> str:
        if not self.files:
            return self.text
        more = f" Likewise in {counted(len(self.files) - 1, 'more file')}." if len(self.files) > 1 else ""
        return f"{'Standard input' if self.files[0] == '-' else self.files[0]}: {self.text}{more}"


@dataclass(frozen=True)
class Log:
    """Collects decisions. The logs that `about` makes share one list."""

    file: str | None = None
    entries: list[Decision] = field(default_factory=list)

    def about(self, file: str) -> "Log":
        return Log(file, self.entries)

    def note(self, rule: str, text: str, flag: str = "", *, notice: bool = False) -> None:
        """For `inspect`."""
        self.entries.append(Decision(rule, text, flag, (self.file,) if self.file else (), notice))

    def warn(self, rule: str, text: str, flag: str = "") -> None:
        """For every run: something was skipped, dropped or merged."""
        self.note(rule, text, flag, notice=True)

    def repeat(self, decisions: list[Decision]) -> None:
        for decision in decisions:
            self.note(decision.rule, decision.text, decision.flag, notice=decision.notice)

    def decisions(self) -> list[Decision]:
        """What is true of many files is listed once; a notice, whatever its figures."""
        alike: dict[tuple[str, str], list[Decision]] = {}
        for entry in dict.fromkeys(self.entries):
            wording = re.sub(r"\d[\d,]*|'.*'", "", entry.text) if entry.files and entry.notice else entry.text
            alike.setdefault((entry.rule, wording), []).append(entry)
        decisions = []
        for entries in alike.values():
            files = tuple(dict.fromkeys(file for entry in entries for file in entry.files))
            merged = len(files) > FILES_NAMED or len({entry.text for entry in entries}) == 1
            decisions += [replace(entries[0], files=files)] if merged else entries
        return decisions
