"""From a table of cells to features, labels and groups. Each rule records what it decides."""

from collections.abc import Sequence

import numpy as np

from ...errors import DataError, OptionError
from ...quantiser.columns import find_columns
from ...support.text import counted, listed, quoted
from ..batch import Cells, Words, is_absent
from ..column import Column
from ..spelling import LABEL_NAMES, folded, is_number, tidy
from .doubts import (
    LABEL_WORDS,
    doubt_label,
    doubt_long_form,
    doubt_markers,
    doubt_no_label,
    is_called_label,
    label_like,
)
from .draft import CATEGORIES, COPY, DURATIONS, EMPTY, EVEN, ID, NUMBERS, ROW_NUMBER, TIMESTAMP, Draft
from .file_names import is_by_path, labels_by_path
from .identifiers import kind_of_numbers, kind_of_text
from .moments import as_seconds
from .totals import drop_totals
from .types import MANY_CLASSES, NumberStyle, are_numbers, read_categories, read_labels, read_numbers


def choose_label(draft: Draft) -> None:
    table = draft.table

    def source(option: str, wanted: str | int) -> str:
        return str(wanted).lower() if is_by_path(str(wanted).lower(), table.files) else table.find(option, wanted)

    draft.groups_from = None if draft.asked_groups is None else source("groups", draft.asked_groups)
    others = [name for name in table.columns if name != draft.groups_from]
    named = [name for usual in LABEL_NAMES for name in others if len(name) < 8 and folded(name) == usual]
    if draft.labels or draft.asked_target is not None:
        draft.target = "@labels" if draft.asked_target is None else source("target", draft.asked_target)
    elif named:
        draft.target = named[0]
        table.log.note("label", f"The label is the column called {named[0]!r}.", "--target")
    elif draft.classes:
        if holders := [name for name in others if _holds_any(table.columns[name], draft.classes)]:
            draft.target = holders[-1]
            table.log.note("label", f"The label is the column that holds the classes, {draft.target!r}.", "--target")
    else:
        filled = [name for name in others if not table.columns[name].unfilled]
        draft.target = "@file" if len(table.files) > 1 else (filled or list(table.columns))[-1]
        draft.label_is_guessed = True
        which = "each file's name" if len(table.files) > 1 else f"the last column, {draft.target!r}"
        table.log.note("label", f"No column is called label, class or target, so the label is {which}.", "--target")
    if draft.target == draft.groups_from and draft.target in table.columns:
        raise OptionError(f"{draft.target!r} cannot be both the label and the groups.")
    features = [name for name in others if name != draft.target]
    draft.included = {features[j] for j in find_columns("include", draft.include, features)}
    if draft.included:
        by_number = any(part.strip().isdecimal() for item in draft.include for part in str(item).split(","))
        table.log.note("columns", f"Included {quoted(sorted(draft.included))}.", "--include", notice=by_number)


def _holds_any(column: Column, classes: Sequence[str]) -> bool:
    """Only words count: a sensor may also give 0 and 1."""
    wanted = {folded(name) for name in classes if not is_number(name)}
    return any(folded(tidy(cell)) in wanted for _, words in column.worded() for cell in words.distinct[:MANY_CLASSES])


def judge_columns(draft: Draft) -> None:
    table = draft.table
    files = table.origins(table.judged)[0]
    first = next(iter(table.columns.values()))
    only_nameless = len(table.columns) > 2 and [one for one in table.columns.values() if not one.named] == [first]
    for name, column in table.columns.items():
        kind, cells = EMPTY if column.unfilled else NUMBERS, table.evidence(column)
        if kind != EMPTY and (column.declared or isinstance(cells, Words)):
            kind, cells = _judge_words(draft, column, Words.of(cells))
        if kind == NUMBERS and not isinstance(cells, Words) and len(cells) == len(files):
            kind = kind_of_numbers(name if column.named else "", cells, files, column is first)
            # pandas and R write their row numbers first, in the only column without a name, and in any order.
            if column is first and only_nameless and (cells == np.floor(abs(cells))).all():
                kind = ROW_NUMBER
        draft.kinds[name], draft.evidence[name] = kind, cells


def _judge_words(draft: Draft, column: Column, words: Words) -> tuple[str, Cells]:
    if (kind := kind_of_text(column.name, words)) or column.declared:
        return kind or CATEGORIES, words
    style = draft.styles[column.name] = NumberStyle.of(words, draft.table.decimal)
    numbers, strays = style.numbers(words)
    if are_numbers(words, numbers, strays):
        return NUMBERS, words.lookup(numbers)
    counts, is_feature = words.counts(), column.name not in (draft.target, draft.groups_from)
    if is_feature and 0 < 2 * counts[strays].sum() < counts.sum():
        text = f"{column.name!r} is read as categories: among its numbers is {tidy(words.distinct[strays[0]])[:40]!r}."
        draft.table.log.warn("types", text, "--missing")
    return CATEGORIES, words


def _values_of(draft: Draft, source: str, is_label: bool) -> Words:
    table = draft.table
    if source in table.columns:
        return read_labels(table, table.columns.pop(source), draft.letter_case)
    if source == "@labels" and draft.labels:
        return draft.labels(table, draft.kinds)
    return table.by_file(labels_by_path(table.files, source, is_label, draft.letter_case, table.log))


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


def find_label_copies(draft: Draft) -> None:
    """A column that looks like a label, and has one value for each class, would give the answer away. So does a
    perfect sensor, and only its name or its words can tell the two apart."""
    table, y = draft.table, draft.y
    if y is None:
        return
    for name in label_like(draft):
        if not draft.target.startswith("@") and not is_called_label(name):
            continue
        cells, classes = Words.of(table.evidence(table.columns[name])), y[table.judged]
        pairs = set(zip(cells.codes.tolist(), classes.codes.tolist(), strict=True))
        if not len(pairs) == len(np.unique(cells.codes)) == len(np.unique(classes.codes)):
            continue
        spells_the_classes = _spellings(cells) == _spellings(classes) or is_called_label(name)
        if folded(name) in LABEL_WORDS or (draft.kinds[name] == CATEGORIES and spells_the_classes):
            draft.kinds[name] = COPY
        else:
            raise DataError(
                f"{name!r} has one value for each class. If it is the label in another form, give --target {name}. "
                f"If it is a sensor, give --include {name}."
            )


def _spellings(words: Words) -> set[str]:
    return {folded(tidy(cell)) for cell in words.distinct}


def leave_out_identifiers(draft: Draft) -> None:
    table = draft.table
    for name in [name for name in table.columns if name not in draft.included]:
        if draft.kinds[name] in (ROW_NUMBER, ID, TIMESTAMP, EMPTY, COPY):
            draft.left_out[name] = draft.kinds[name]
            del table.columns[name]
        elif draft.kinds[name] == EVEN:
            text = f"{name!r} rises in even steps, and is kept. If it is a clock, --drop it."
            table.log.warn("columns", text, "--drop")
        elif draft.asked_target is None and folded(name) in LABEL_NAMES:
            table.log.warn("label", f"The label is {draft.target!r}, so {name!r} is ranked as a feature.", "--drop")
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
        kind = draft.kinds[name]
        if kind == DURATIONS or not isinstance(draft.evidence[name], Words):
            read_numbers(table, column, draft.styles.get(name) or NumberStyle(table.decimal, "", kind == DURATIONS))
        elif kind == TIMESTAMP:
            column.fill(as_seconds(name, Words.of(column.whole())))
        else:
            words = read_categories(table.log, column, Words.of(column.whole()), draft.letter_case)
            column.fill(words.codes)
            column.categories = words.distinct


RULES = (
    drop_totals,
    choose_label,
    judge_columns,
    doubt_long_form,
    doubt_label,
    doubt_no_label,
    doubt_markers,
    take_labels,
    take_groups,
    find_label_copies,
    leave_out_identifiers,
    read_features,
)
