"""A study as plain text, for `print` and for the commands."""

from collections.abc import Iterable, Iterator

from ...support.sheets import Sheet
from ...support.text import counted, printable
from ..groups import GroupStudy
from ..outcome import Outcome
from . import tables, wording

Block = list[str | Sheet]


def joined(blocks: Iterable[Block]) -> str:
    """With an empty line between the blocks."""
    return "\n\n".join(
        "\n".join(str(part) if isinstance(part, Sheet) else printable(part) for part in block) for block in blocks
    )


def sizes(rows: int, features: int, classes: int) -> str:
    return f"{counted(rows, 'row')}, {counted(features, 'feature')}, {counted(classes, 'class')}"


def sweep_blocks(study: Outcome) -> Iterator[Block]:
    score = wording.capitalised(study.score_name)
    yield [f"{sizes(study.rows, study.features, study.classes)}. {study.method['Folds']}"]
    for criterion, reference in study.references.items():
        yield [f"{criterion} at 64 bits picks {wording.picks(reference)}", tables.settings_sheet(study, criterion)]
    yield [f"{score} against the number of features", tables.curve_sheet(study)]
    if study.parts:
        yield [
            f"{score} with each sensor alone, and without it. All give {study.best_score:.3f}.",
            tables.parts_sheet(study),
        ]
    yield from group_blocks(study.groups)
    yield [*wording.findings(study), *wording.cautions(study), f"{wording.headline(study)} {wording.reasons(study)}"]


def group_blocks(groups: GroupStudy | None) -> Iterator[Block]:
    if groups:
        yield ["Each feature's rank in each group, and the score of that feature alone", tables.groups_sheet(groups)]
    if groups and groups.changed_by_dropping:
        yield ["The same, without the features that drift", tables.groups_sheet(groups.changed_by_dropping)]
