"""What `sweep` and `plan` share."""

from typing import TYPE_CHECKING

import click

from ..options import DEFAULT_K
from ..study.defaults import DEFAULT_ESTIMATOR, DEFAULT_SEEDS, ESTIMATORS, POSING_OPTIONS, ROW_BOUNDS
from ..support.text import counted
from .flags import Flags, all_cores_flag, default_flag, fold_flags, option_flags, together
from .output import print_line, print_table

if TYPE_CHECKING:
    from ..study.groups import GroupStudy


def study_flags(without: tuple[str, ...] = ()) -> Flags:
    """The flags that pose the problem, and those of the method."""
    return together(
        click.option(
            "-k", "--k", type=int, help=f"Features to pick.  [default: {DEFAULT_K}, or half of them if that is fewer]"
        ),
        option_flags(only=POSING_OPTIONS, without=("k", *without)),
        click.option(
            "--seeds", type=int, help=f"Seeds to average over.  [default: {DEFAULT_SEEDS}; fewer for large data]"
        ),
        default_flag(
            "--estimator",
            default=DEFAULT_ESTIMATOR,
            help="The classifier that judges the picks.",
            type=click.Choice(ESTIMATORS),
        ),
        click.option("--balanced", is_flag=True, help="Give every class the same weight in the accuracy."),
        fold_flags,
        click.option(
            "--max-rows", type=int, help=f"Rows to cross-validate on; 0 for all.  [default: up to {ROW_BOUNDS[1]:,}]"
        ),
        all_cores_flag,
    )


def sizes(rows: int, features: int, classes: int) -> str:
    return f"{counted(rows, 'row')}, {counted(features, 'feature')}, {counted(classes, 'class')}"


def print_groups(groups: "GroupStudy | None") -> None:
    from ..study.report.tables import groups_sheet

    if groups:
        print_line("")
        print_line("Each feature's rank in each group, and the accuracy of that feature alone")
        print_table(*groups_sheet(groups))
        if groups.without_drift:
            print_line("")
            print_line("The same, without what drifts")
            print_table(*groups_sheet(groups.without_drift))
