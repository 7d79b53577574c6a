"""A sweep as one HTML file."""

from typing import Any

from markupsafe import Markup

from ...support import progress
from ...support.pages import render_page
from ...support.text import listed
from ..advice import faithful
from ..outcome import Outcome
from . import plots, tables, wording

RULE_NOTES = {
    "rescale": "Tables for all pairs. A full table is rescaled, so every row has the same weight.",
    "rescale+16": "The same, with 16-bit counters in the few tables of a feature against the class.",
    "sample": "16-bit class tables over all rows, and a random sample of rows for redundancy.",
    "halve": "Tables for all pairs. A full table is halved, which forgets the earlier rows.",
    "halve-cell": "Tables for all pairs. A full counter alone is halved.",
    "paper": "As halve, with logarithms as narrow as the counters.",
}
SYMBOLS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼", "P": "✚"}


def render(study: Outcome, title: str, made_by: str, to_run: str) -> str:
    keywords = ", ".join(f"{name}={value!r}" for name, value in study.options.items())
    rules = dict.fromkeys(result.setting.rule for result in study.results)
    criteria = sorted(study.references, key=lambda criterion: criterion != study.criterion)
    with progress.task("Drawing", len(criteria)) as advance:
        sections = []
        for criterion in criteria:
            sections.append(_section(study, criterion))
            advance(1)
    return render_page(
        __file__,
        "sweep.html.jinja",
        study=study,
        title=title,
        command=made_by,
        to_run=to_run or f"nibblemi.rank(X, y, {keywords})",
        wording=wording,
        listed=listed,
        tables=tables,
        faithful=faithful(study.recommended, study.baselines),
        key=[(rule, plots.STYLES[rule][0], SYMBOLS[plots.STYLES[rule][1]], RULE_NOTES[rule]) for rule in rules],
        sections=sections,
        curve=Markup(plots.accuracy_against_k(study)),
    )


def _section(study: Outcome, criterion: str) -> dict[str, Any]:
    results = [result for result in study.results if result.setting.job.criterion == criterion]
    counters = [result for result in results if result.setting.rule != "sample"]
    # Replay's RAM buys something else than that of a single pass, and does not belong on the same axis.
    single = [result for result in results if result.setting.job.layout != "replay"] or results
    costs = [("RAM", "ram_bytes", single)] + ([("bits", "bits", counters)] if counters else [])
    rules = dict.fromkeys([study.recommended.setting.rule, *(result.setting.rule for result in results)])
    return {
        "criterion": criterion,
        "reference": study.references[criterion],
        "plots": [
            (f"{measure.capitalize()} against {name}", Markup(plots.against(study, shown, measure, cost)))
            for name, cost, shown in costs
            for measure in ("overlap", "accuracy")
        ],
        "moves": [
            (rule, Markup(plots.rank_moves(study, [result for result in results if result.setting.rule == rule])))
            for rule in list(rules)[:2]
        ],
    }
