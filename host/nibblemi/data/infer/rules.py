"""From a table of cells to features, labels and groups. Each rule records what it decides."""

import numpy as np

from ...errors import DataError, OptionError
from ...quantiser.columns import find_columns
from ...support.text import counted, listed, quoted
from ..batch import Words, is_absent
from ..column import Column
from ..spelling import LABEL_NAMES, duration, folded, tidy
from .doubts import doubt_label, doubt_long_form, doubt_markers
from .draft import CATEGORIES, DURATIONS, EMPTY, NUMBERS, Draft
from .file_names import is_by_path, labels_by_path
from .identifiers import EVEN, ID, ROW_NUMBER, TIMESTAMP, are_durations, what_numbers_identify, what_text_identifies
from .moments import as_seconds
from .types import NumberStyle, are_numbers, read_categories, read_labels, read_numbers


def choose_label(draft: Draft) -> None:
    table, request = draft.table, draft.request

    def source(option: str, wanted: str | int) -> str:
        return str(wanted).lower() if is_by_path(str(wanted).lower(), table.files) else table.find(option, wanted)

    draft.groups_from = None if request.groups is None else source("groups", request.groups)
    others = [name for name in table.columns if name != draft.groups_from]
    named = [name for usual in LABEL_NAMES for name in others if len(name) < 8 and folded(name) == usual]
    if request.labels or request.target is not None:
        draft.target = "@labels" if request.target is None else source("target", request.target)
    elif named:
        draft.target = named[0]
        table.log.note("label", f"The label is the column called {named[0]!r}.", "--target")
    elif request.require_label:
        filled = [name for name in others if not table.columns[name].unfilled]
        draft.target = "@file" if len(table.files) > 1 else (filled or list(table.columns))[-1]
        draft.label_is_guessed = True
        which = "each file's name" if len(table.files) > 1 else f"the last column, {draft.target!r}"
        table.log.note("label", f"No column is called label, class or target, so the label is {which}.", "--target")
    if request.target is None and (rivals := [name for name in named if name != draft.target]):
        table.log.warn("label", f"The label is {draft.target!r}, so {quoted(rivals)} is ranked as a feature.", "--drop")
    if draft.target == draft.groups_from and draft.target in table.columns:
        raise OptionError(f"{draft.target!r} cannot be both the label and the groups.")
    features = [name for name in others if name != draft.target]
    draft.included = {features[j] for j in find_columns("include", draft.request.include, features)}
    if draft.included:
        by_number = any(part.strip().isdecimal() for item in request.include for part in str(item).split(","))
        table.log.note("columns", f"Included {quoted(sorted(draft.included))}.", "--include", notice=by_number)


def judge_columns(draft: Draft) -> None:
    table = draft.table
    same_file = np.diff(table.origins(table.judged)[0]) == 0
    first = next(iter(table.columns.values()))
    only_nameless = len(table.columns) > 2 and [one for one in table.columns.values() if not one.named] == [first]
    for name, column in table.columns.items():
        cells, kind = table.evidence(column), EMPTY if column.unfilled else None
        if column.declared or isinstance(cells, Words):
            cells = Words.of(cells)
            kind = kind or (DURATIONS if are_durations(name, cells) else what_text_identifies(name, cells))
            style = draft.styles[name] = NumberStyle.of(cells[:0] if kind else cells, table.decimal)
            if kind or column.declared or not are_numbers(cells, style):
                draft.kinds[name], draft.evidence[name] = kind or CATEGORIES, cells
                continue
            cells = cells.lookup(style.numbers(cells)[0])
        # pandas and R write their row numbers first, in the only column without a name, and in any order.
        if column is first and only_nameless and (cells == np.floor(abs(cells))).all():
            kind = ROW_NUMBER
        elif not kind and len(cells) == len(table.judged):
            kind = what_numbers_identify(name if column.named else "", cells, same_file, column is first)
        if kind == EVEN and name not in (draft.target, draft.groups_from, *draft.included):
            table.log.warn(
                "columns", f"{name!r} rises in even steps, and is kept. If it is a clock, --drop it.", "--drop"
            )
        draft.kinds[name], draft.evidence[name] = NUMBERS if kind in (None, EVEN) else kind, cells


def _values_of(draft: Draft, source: str, is_label: bool) -> Words:
    if source in draft.table.columns:
        return read_labels(draft.table, draft.table.columns.pop(source), draft.request.letter_case)
    if source == "@labels" and draft.request.labels:
        return draft.request.labels(draft.table, draft.kinds)
    return draft.table.by_file(labels_by_path(draft.table.files, source, is_label, draft.table.log))


def take_labels(draft: Draft) -> None:
    """Also drops the rows that have none."""
    table = draft.table
    if not draft.target:
        return
    y = _values_of(draft, draft.target, is_label=True)
    if (absent := is_absent(y)).all():
        raise DataError(f"The label column {draft.target!r} is empty. Name another with --target.")
    if count := int(absent.sum()):
        which = "that has no label:" if count == 1 else "that have no label, from"
        table.log.warn("rows", f"Dropped {counted(count, 'row')} {which} {table.place(int(absent.argmax()))}.")
        table.keep(~absent)
    draft.y = y[~absent] if count else y


def take_groups(draft: Draft) -> None:
    if draft.groups_from is not None:
        draft.groups = _values_of(draft, draft.groups_from, is_label=False)
        if (absent := is_absent(draft.groups)).any():
            place = draft.table.place(int(absent.argmax()))
            raise DataError(f"Every row needs a group, but {draft.groups_from!r} is empty in {place}.")


def leave_out_identifiers(draft: Draft) -> None:
    table = draft.table
    for name in list(table.columns):
        if draft.kinds[name] in (ROW_NUMBER, ID, TIMESTAMP, EMPTY) and name not in draft.included:
            draft.left_out[name] = draft.kinds[name]
            del table.columns[name]
    if draft.left_out:
        kinds = (f"{name!r} ({kind})" for name, kind in draft.left_out.items())
        table.log.warn("columns", f"Left out {listed(kinds, 8)}. --include COLUMN puts one back.", "--include")
    if not table.columns:
        raise DataError(
            f"There are no features: apart from the label, {draft.target!r}, no column is left. "
            + ("Put one back with --include." if draft.left_out else "If the file has more, give --separator.")
        )


def read_features(draft: Draft) -> None:
    table = draft.table
    for name, column in table.columns.items():
        kind, cells = draft.kinds[name], draft.evidence[name]
        if not isinstance(cells, Words):
            read_numbers(table, column, draft.styles.get(name) or NumberStyle(table.decimal, ""))
        elif kind == DURATIONS:
            words = Words.of(column.whole())
            column.fill(words.lookup([duration(tidy(cell)) for cell in words.distinct]))
            table.log.warn("types", f"{name!r} holds durations, which are read as seconds: 2:41 is 161.")
        elif kind == TIMESTAMP:
            column.fill(as_seconds(name, Words.of(column.whole())))
        else:
            _read_as_categories(draft, column, cells)


def _read_as_categories(draft: Draft, column: Column, evidence: Words) -> None:
    strays, counts = draft.styles[column.name].numbers(evidence)[1], evidence.counts()
    if strays and not column.declared and 2 * counts[strays].sum() < counts.sum():
        word = tidy(evidence.distinct[strays[0]])[:40]
        draft.table.log.warn(
            "types", f"{column.name!r} is read as categories: among its numbers is {word!r}.", "--missing"
        )
    words = read_categories(draft.table, column, draft.request.letter_case)
    column.fill(words.codes)
    column.categories = words.distinct


RULES = (
    choose_label,
    judge_columns,
    doubt_long_form,
    doubt_label,
    doubt_markers,
    take_labels,
    take_groups,
    leave_out_identifiers,
    read_features,
)
