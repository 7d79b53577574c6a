"""What `sweep` and `plan` share."""

import click

from ..options import DEFAULT_K
from ..study.defaults import DEFAULT_ESTIMATOR, DEFAULT_SEEDS, ESTIMATORS, ROW_BOUNDS, StudyOptions
from .flags import Flags, all_cores_flag, default_flag, fold_flags, option_flags, together


def study_flags(*more: str) -> Flags:
    """The flags of `rank` that a study passes on, with `more` of them, and those of the method."""
    return together(
        click.option(
            "-k", "--k", type=int, help=f"Features to pick.  [default: {DEFAULT_K}, or half of them if that is fewer]"
        ),
        option_flags(only=(*StudyOptions.__annotations__, *more)),
        click.option(
            "--seeds", type=int, help=f"Seeds to average over.  [default: {DEFAULT_SEEDS}; fewer for large data]"
        ),
        default_flag(
            "--estimator",
            default=DEFAULT_ESTIMATOR,
            help="The model that scores the picks.",
            type=click.Choice(ESTIMATORS),
        ),
        click.option(
            "--balanced/--no-balanced",
            default=None,
            help="Score by balanced accuracy.  [default: if the classes are unequal]",
        ),
        fold_flags,
        click.option(
            "--max-rows", type=int, help=f"Rows to cross-validate on; 0 for all.  [default: up to {ROW_BOUNDS[1]:,}]"
        ),
        all_cores_flag,
    )


def parse_sensors(specs: tuple[str, ...]) -> dict[str, list[str]]:
    """From the values of --sensor NAME=GLOB."""
    sensors: dict[str, list[str]] = {}
    for spec in specs:
        name, _, columns = spec.partition("=")
        if not name or not columns:
            raise click.BadParameter(f"{spec!r} is not NAME=GLOB, such as gyro='g*'.", param_hint="--sensor")
        sensors.setdefault(name, []).append(columns)
    return sensors
