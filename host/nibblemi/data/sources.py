"""From what the user names to files, in folders or in zip archives."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import DataError, OptionError
from ..support.text import quoted
from .decisions import Log
from .files import File, open_zip, with_filename
from .pattern import Pattern

Source = str | os.PathLike[str]

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LIBSVM = (".libsvm", ".svm", ".svmlight")
TEXT = (".csv", ".tsv", ".tab", ".txt", ".log", ".dat", ".data", ".arff", ".lvm", ".jsonl", ".ndjson", *LIBSVM)
# A folder gives the files of one family: the others are mostly settings, sound tracks or packed copies.
FAMILIES = ((*TEXT, *WORKBOOKS, ".parquet", ".pq"), (".json",), (".wav",), (".mat", ".npz", ".npy"), (".zip",))
LABELS_FILE = "info.labels"
"""Edge Impulse's list of the files beside it."""

_HIDDEN = re.compile(r"(?:^|/)(?:\.|__[^/]*/|~\$)")
_DOCUMENT = re.compile(r"(?:^|/)(?:(?i:read_?me|licen[cs]e)(?:\.\w+)?|(?:README|LICEN[CS]E)[^/]*)\.(?i:txt)$")


def as_names(sources: Source | Iterable[Source]) -> list[str]:
    given = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    if not given or not all(isinstance(source, str | os.PathLike) for source in given):
        raise OptionError("read takes a path, a list of paths, '-' or an example such as 'example:digits'.")
    return [os.path.expanduser(os.fspath(source)) for source in given]


class Finder:
    """Lists the files to read, in the order given and each only once, and names what it skips."""

    def __init__(self, log: Log, pattern: Pattern | None = None, others: Iterable[str] = ()) -> None:
        """`others` are files that hold no data, though they may lie among it."""
        self.log, self.pattern = log, pattern
        self.label_lists: list[File] = []
        self._others = {os.path.realpath(name) for name in others}
        self._skipped: dict[str, list[str]] = {}

    def find(self, names: list[str]) -> list[File]:
        found: dict[object, File] = {}
        for name in names:
            listed = self._chosen(name, self._walk(name)) if os.path.isdir(name) else {name: File(name, name)}
            for path, file in listed.items():
                for inner, member in self._unzipped(path, file).items():
                    if self._matches(inner, member, named=not os.path.isdir(name) and not member.member):
                        found.setdefault(_identity(member), member)
        for reason, skipped in self._skipped.items():
            self.log.warn("files", f"Skipped {reason}: {quoted(sorted(skipped), 8)}.", "--pattern")
        if not found:
            paths = quoted(sorted(name for skipped in self._skipped.values() for name in skipped), 3)
            raise OptionError(f"No file matches the pattern. It must match the whole path below the folder: {paths}.")
        return list(found.values())

    def _skip(self, reason: str, name: str) -> None:
        self._skipped.setdefault(reason, []).append(name)

    def _matches(self, path: str, file: File, named: bool) -> bool:
        if self.pattern:
            if (parts := self.pattern.match(path, anywhere=named)) is None:
                self._skip("what does not match the pattern", path)
                return False
            file.parts.update(parts)
        return True

    def _walk(self, folder: str) -> dict[str, File]:
        """By the path below the folder."""

        def refuse(error: OSError) -> None:
            raise DataError(f"Cannot read {error.filename}: {error.strerror}.") from error

        found = {}
        for parent, folders, names in os.walk(folder, onerror=refuse):
            below = parent[len(folder) :].replace(os.sep, "/").strip("/")
            for name in list(folders):
                if _HIDDEN.match(f"{name}/") or os.path.islink(os.path.join(parent, name)):
                    self._skip("what is hidden or not named as a data file", os.path.join(parent, name))
                    folders.remove(name)
            for name in names:
                path = os.path.join(parent, name)
                if os.path.isfile(path) and not (self._others and os.path.realpath(path) in self._others):
                    found[f"{below}/{name}".lstrip("/")] = File(path, path)
        return found

    def _unzipped(self, path: str, file: File) -> dict[str, File]:
        if file.suffix != ".zip":
            return {path: file}
        with with_filename(file.name):
            archive = open_zip(file.name)
        members = {info.filename.replace("\\", "/"): info for info in archive.infolist() if not info.is_dir()}
        stem = file.name[: -len(".zip")]
        files = {name: File(f"{file.name}/{name}", f"{stem}/{name}", (archive, info)) for name, info in members.items()}
        chosen = self._chosen(file.name, files)
        if len(chosen) == 1:
            (only,) = chosen.values()
            alone = File(only.name, stem + only.suffix, only.member)
            return {path if self.pattern and self.pattern.match(path, anywhere=True) else next(iter(chosen)): alone}
        return chosen

    def _chosen(self, place: str, files: dict[str, File]) -> dict[str, File]:
        """The data files of a folder or an archive, in natural order: take2 comes before take10."""
        self.label_lists += [files.pop(path) for path in list(files) if path.rpartition("/")[2] == LABELS_FILE]
        shown = [path for path in files if not _HIDDEN.search(path) and not _DOCUMENT.search(path)]
        if self.pattern:
            unmatched = [path for path in shown if self.pattern.match(path) is None]
            if len(unmatched) < len(shown):
                shown = sorted(set(shown) - set(unmatched))
                for path in unmatched:
                    self._skip("what does not match the pattern", files.pop(path).name)
        families = [[path for path in shown if files[path].suffix in family] for family in FAMILIES]
        chosen = families[0] if len(families[0]) > 1 else max(families, key=len)
        if self.pattern and all(self.pattern.match(path) is not None for path in shown):
            chosen = [path for family in families for path in family] or shown
        if not chosen:
            raise DataError(f"Cannot read {place}: it holds no data files, such as .csv, .txt, .json, .xlsx or .wav.")
        other_kinds = {path for family in families for path in family}
        for path in files.keys() - set(chosen):
            reason = "files of another kind" if path in other_kinds else "what is hidden or not named as a data file"
            self._skip(reason, files[path].name)
        chosen.sort(key=lambda path: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.lower()), path))
        return {path: files[path] for path in chosen}


def _identity(file: File) -> object:
    """The same for two names of one file."""
    try:
        status = os.stat(file.name)
    except (OSError, ValueError):
        return os.path.abspath(file.name)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(file.name)


def would_read(sources: Iterable[str], path: Path) -> bool:
    """Whether `path`, once written, could be among the files of `sources`."""
    real, suffix = path.resolve(), File(path.name, path.name).suffix

    def joins(folder: Path) -> bool:
        if suffix in FAMILIES[0]:
            return True
        return any(suffix in family for family in FAMILIES) and sum(1 for _ in folder.rglob(f"*{suffix}")) > 1

    places = (Path(source).expanduser().resolve() for source in sources)
    return any(place == real or (place in real.parents and joins(place)) for place in places)
