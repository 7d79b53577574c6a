"""nibblemi rsfs"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...rsfs import defaults
from ...support.text import counted
from ..data import data_argument, warn_of_drift
from ..files import plot_flag, save_plot
from ..flags import all_cores_flag, choice_flag, default_flag, fold_flags, option_flags
from ..output import json_flag, print_json, print_line, print_table

if TYPE_CHECKING:
    from ...data import Dataset


@click.command("rsfs")
@data_argument()
@choice_flag("--method", defaults.METHODS, "'paper' is the published rule, which keeps far more noise.")
@default_flag("--neighbours", "n_neighbors", default=defaults.NEIGHBOURS, help="Neighbours of the kNN classifier.")
@default_flag("--dummies", "n_dummies", default=defaults.DUMMIES, help="Dummy features that a kept feature must beat.")
@default_flag("--draws", default=defaults.DRAWS, help="Times that each column is drawn in a round.")
@default_flag("--max-rows", default=defaults.MAX_ROWS, help="Rows in one iteration, drawn again each time.")
@click.option("--all", "show_all", is_flag=True, help="List the features that were not kept too.")
@fold_flags
@option_flags(only=("only", "drop", "seed"))
@all_cores_flag
@plot_flag
@json_flag
def command(data: "Dataset", show_all: bool, plot: Path | None, as_json: bool, **parameters: Any) -> None:
    """Select features by how well random subsets classify.

    It finds features that matter only together, and decides how many to keep. The shortlist is
    the fewest of the best features that classify about as well as any number of them.
    """
    from ...quantiser.columns import Table
    from ...rsfs.selection import Settings, leaders, select

    settings = Settings(**parameters)
    found = select(Table(data.X).unless_empty(), data.y, data.groups, settings)
    warn_of_drift(data)
    names, kept = data.names, found.relevance > found.threshold
    ranking = [
        {
            "index": j,
            "name": names[j],
            "relevance": float(found.relevance[j]),
            "kept": bool(kept[j]),
            "agreement": None if found.agreement is None else float(found.agreement[j]),
        }
        for j in leaders(found.relevance, found.columns).tolist()
    ]
    result = {
        "rows": len(data.y),
        "features": len(names),
        "target": data.target,
        "method": settings.method,
        "iterations": found.n_iter,
        "folds": found.n_folds,
        "threshold": found.threshold,
        "shortlist": [{"index": j, "name": names[j]} for j in found.shortlist.tolist()],
        "scores": [{"features": count, "score": score} for count, score in found.scores.items()],
        "kept": int(kept.sum()),
        "ranking": ranking,
    }
    if plot:
        from ...rsfs.plots import convergence

        figure = convergence(found.history, names, found.relevance, found.columns, found.threshold, settings.method)
        save_plot(figure, plot)
    if as_json:
        print_json(result)
    else:
        _print(result, show_all, grouped=data.groups is not None)


def _print(result: dict[str, Any], show_all: bool, grouped: bool) -> None:
    if shortlist := [one["name"] for one in result["shortlist"]]:
        scores = {one["features"]: one["score"] for one in result["scores"]}
        print_line(f"Shortlist of {counted(len(shortlist), 'feature')}: {', '.join(shortlist)}")
        everything = f"; all that are kept give {scores[result['kept']]:.3f}" if len(shortlist) < result["kept"] else ""
        print_line(f"Their cross-validated balanced accuracy is {scores[len(shortlist)]:.3f}{everything}.")
        print_line("")
    print_line(
        f"{counted(result['rows'], 'row')}, {result['method']} RSFS, {counted(result['iterations'], 'iteration')}: "
        f"kept {result['kept']:,} of {counted(len(result['ranking']), 'feature')}"
    )
    listed = [one for one in result["ranking"] if show_all or one["kept"]]
    headings = ["feature", "index", "relevance", "kept"]
    rows = [[one["name"], one["index"], f"{one['relevance']:.4f}", "yes" if one["kept"] else "no"] for one in listed]
    if result["method"] != "paper":
        headings.append("group folds won" if grouped else "folds won")
        for row, one in zip(rows, listed, strict=True):
            row.append(f"{round(one['agreement'] * result['folds'])} of {result['folds']}")
    if rows:
        print_table(headings, rows, left=("feature",))
    else:
        print_line("No feature did better than the dummies. --all lists them.")
