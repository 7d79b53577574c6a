"""A sweep as one HTML file."""

from typing import Any

from ...support import progress
from ...support.pages import render_page
from ..advice import faithful
from ..defaults import RULES
from ..outcome import Outcome
from . import plots, tables, wording

SYMBOLS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼", "P": "✚", "X": "✖"}


def render(study: Outcome, title: str, made_by: str, to_run: str) -> str:
    keywords = ", ".join(f"{name}={value!r}" for name, value in study.recommended.setting.options.items())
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
        tables=tables,
        recommends=study.beats_baselines and faithful(study.recommended, study.baselines),
        key=[(rule, plots.STYLES[rule][0], SYMBOLS[plots.STYLES[rule][1]], RULES[rule].note) for rule in rules],
        sections=sections,
        curve=plots.accuracy_against_k(study),
    )


def _section(study: Outcome, criterion: str) -> dict[str, Any]:
    """The recommended criterion gets every plot, and another only those against RAM."""
    results = [result for result in study.results if result.setting.job.criterion == criterion]
    leads = criterion == study.criterion
    counters = [result for result in results if not RULES[result.setting.rule].by_ram]
    # Replay's RAM buys something else than that of a single pass, and does not belong on the same axis.
    single = [result for result in results if result.setting.one_pass] or results
    costs = [("RAM", "ram_bytes", single)] + ([("bits", "bits", counters)] if counters and leads else [])
    measures = {"overlap": "Overlap", "accuracy": wording.capitalised(study.score_name)}
    rules = dict.fromkeys([study.recommended.setting.rule, *(result.setting.rule for result in results)])
    return {
        "criterion": criterion,
        "reference": study.references[criterion],
        "plots": [
            (f"{caption} against {name}", plots.against(study, shown, measure, cost))
            for name, cost, shown in costs
            for measure, caption in measures.items()
        ],
        "moves": [
            (rule, plots.rank_moves(study, [result for result in results if result.setting.rule == rule]))
            for rule in list(rules)[:2]
            if leads
        ],
    }
