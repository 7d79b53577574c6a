"""A study's tables, as text that the terminal and the report both show."""

from collections.abc import Iterator
from typing import NamedTuple

from ...result import Ranking
from ...support.sheets import Sheet
from ...support.text import byte_size, counted, listed, spreadsheet_cell
from ..advice import faithful
from ..groups import GroupStudy
from ..measurement import Measured
from ..outcome import Outcome
from .wording import no_features

CSV_COLUMNS = (
    *("name", "criterion", "rule", "bits", "relevance_bits", "layout", "ram_bytes", "overlap", "least_overlap"),
    *("order_agreement", "relevance_error", "redundancy_error", "accuracy", "least_accuracy", "faithful", "picks"),
    *("spread", "score"),
)


class _Baseline(NamedTuple):
    name: str
    overlap: float | None = None
    accuracy: float | None = None
    spread: float | None = None


def _shown(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:z.{digits}f}"


def settings_sheet(study: Outcome, criterion: str) -> Sheet:
    rows = [
        [
            result.setting.name,
            byte_size(result.setting.job.ram_bytes),
            _shown(result.agreement.overlap, 2),
            _shown(result.agreement.least_overlap, 2),
            _shown(result.agreement.order_agreement, 2),
            _shown(result.agreement.relevance_error + result.agreement.redundancy_error, 3),
            _shown(result.accuracy, 3),
            _shown(result.spread, 3),
            _verdict(study, result),
        ]
        for result in study.results
        if result.setting.job.criterion == criterion
    ]
    rows += [
        [one.name, "", _shown(one.overlap, 2), "", "", "", _shown(one.accuracy, 3), _shown(one.spread, 3), ""]
        for one in _baselines(study, criterion)
    ]
    headings = ["setting", "RAM", "overlap", "worst", "order", "error", study.score_name, "spread", ""]
    return Sheet(headings, rows, ("setting", ""))


def _verdict(study: Outcome, result: Measured) -> str:
    if not study.beats_baselines or not faithful(result, study.baselines):
        return ""
    return "best" if result is study.recommended else "good"


def _baselines(study: Outcome, criterion: str) -> Iterator[_Baseline]:
    base, spread = study.baselines, study.baselines.spread
    yield _Baseline("64 bits", 1.0, base.exact[criterion], spread[criterion])
    yield _Baseline("64 bits, resampled", base.floor[criterion])
    if base.all_features is not None:
        yield _Baseline(f"all {counted(study.features, 'feature')}", None, base.all_features, spread["all_features"])
    yield _Baseline(counted(study.k, "random feature"), None, base.random_features, spread["random_features"])
    guess = no_features(study.score_name).removeprefix("the ")
    yield _Baseline(guess, None, base.commonest_class, spread["commonest_class"])


def picks_sheet(ranking: Ranking) -> Sheet:
    picks = zip(ranking.names, ranking.by_chance, ranking.relevance, ranking.redundancy, ranking.scores, strict=True)
    rows = [
        [name, str(place), *(f"{value:.4f}" for value in values), "chance" if luck else ""]
        for place, (name, luck, *values) in enumerate(picks, 1)
    ]
    return Sheet(["feature", "pick", "relevance", "redundancy", "score", ""], rows, ("feature", ""))


def curve_sheet(study: Outcome) -> Sheet:
    curve = study.curve
    lines = curve.picked | {"random": curve.random}
    rows = [[str(k), *(_shown(scores[at], 3) for scores in lines.values())] for at, k in enumerate(curve.k)]
    return Sheet(["features", *lines], rows)


def parts_sheet(study: Outcome) -> Sheet:
    rows = [
        [
            part.name,
            f"{len(part.columns):,}",
            _shown(part.alone, 3),
            str(part.alone_k),
            _shown(part.without, 3),
            str(part.without_k),
            f"{part.without - study.best_score:+z.3f}",
            listed(part.alone_picks) or "none",
        ]
        for part in study.parts
    ]
    headings = ["sensor", "columns", "it alone", "at k", "without it", "at k", "change", "its picks alone"]
    return Sheet(headings, rows, ("sensor", "its picks alone"))


def groups_sheet(groups: GroupStudy) -> Sheet:
    rows = [
        [
            feature.name,
            *(str(rank or "-") for rank in feature.ranks),
            _shown(feature.shuffled, 3),
            _shown(feature.held_out, 3),
            "drifts" if feature.drifts else "",
        ]
        for feature in groups.features
    ]
    sets = [names[0] + (f" +{len(names) - 1}" if len(names) > 1 else "") for names in groups.sets]
    return Sheet(["feature", *sets, "shuffled", "held out", ""], rows, ("feature", ""))


def csv_rows(study: Outcome) -> Iterator[list[object]]:
    records = study.records()
    for criterion, reference in study.references.items():
        baselines = [one._asdict() | {"criterion": criterion} for one in _baselines(study, criterion)]
        baselines[0]["picks"] = spreadsheet_cell("; ".join(reference.names))
        records += baselines
    yield list(CSV_COLUMNS)
    for record in records:
        cells = map((record | {"score": study.score_name}).get, CSV_COLUMNS)
        yield [round(cell, 6) if isinstance(cell, float) else cell for cell in cells]
