"""nibblemi merge"""

from dataclasses import asdict
from pathlib import Path

import click

from ...errors import DataError
from ...support.saving import save
from ...support.text import byte_size
from ..files import OutputFile
from ..output import json_flag, print_json, print_line, print_table, say
from ..rankings import print_ranking

LARGEST_FILE = 2**29


@click.command("merge")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=OutputFile(), help="Write the pooled state to this file.")
@click.option("--same-size", is_flag=True, help="Keep the nodes' own counters, so that a board can resume from it.")
@json_flag
def command(files: tuple[Path, ...], output: Path | None, same_size: bool, as_json: bool) -> None:
    """Rank the pooled counts of saved FILES, and show which node disagrees with the rest."""
    from ...link import doubts
    from ...node import disagreements, merge
    from ...node.merging import alike
    from ...result import compare

    if output and output.exists() and any(output.samefile(file) for file in files):
        raise click.UsageError(f"{output} would replace one of the FILES: write it elsewhere.")
    nodes = alike(_states(files))
    pooled = merge(nodes, same_size=same_size)
    ranking = pooled.rank()
    fleet = [
        asdict(found) | {"rows": node.rows, "overlap": compare(node.rank(), ranking).overlap}
        for node, found in zip(nodes.values(), disagreements(nodes), strict=True)
    ]
    if output:
        save(output, pooled.save())
    if as_json:
        print_json(ranking.to_dict() | {"nodes": fleet, "warnings": doubts(ranking)})
    else:
        print_ranking(ranking)
        if len(fleet) > 1:
            _print_fleet(fleet)
        for warning in doubts(ranking):
            print_line(f"Warning: {warning}")
    if output:
        say(f"Wrote {output}.")


def _states(files: tuple[Path, ...]) -> dict[str, bytes]:
    first_with: dict[bytes, Path] = {}
    for file in files:
        if file.stat().st_size > LARGEST_FILE:
            raise DataError(f"{file} is no saved state: it is larger than {byte_size(LARGEST_FILE)}.")
        state = file.read_bytes()
        if state in first_with:
            raise DataError(f"{file} is the same as {first_with[state]}, so its rows would count twice.")
        first_with[state] = file
    return {str(file): state for state, file in first_with.items()}


def _print_fleet(fleet: list[dict]) -> None:
    headings = ("node", "rows", "same picks", "differs most in", "by", "note")
    rows = [
        (
            node["node"],
            f"{node['rows']:,}",
            f"{node['overlap']:.0%}",
            node["feature"],
            f"{node['distance']:.0%}",
            "disagrees" if node["disagrees"] else "",
        )
        for node in fleet
    ]
    print_line("")
    print_table(headings, rows, left=("node", "differs most in", "note"))
    for node in fleet:
        if node["disagrees"]:
            print_line(f"{node['node']} disagrees with the rest: check its {node['feature']}, or merge without it.")
