"""A study's tables, as text that the terminal and the report both show."""

from collections.abc import Iterator

from ...result import Ranking
from ...support.sheets import Sheet
from ...support.text import byte_size, counted, listed, spreadsheet_cell
from ..advice import faithful
from ..groups import GroupStudy
from ..outcome import Outcome


def settings_sheet(study: Outcome, criterion: str) -> Sheet:
    rows = []
    for result in study.results:
        if result.setting.job.criterion == criterion:
            agreement, good = result.agreement, faithful(result, study.baselines)
            rows.append(
                [
                    result.setting.name,
                    byte_size(result.setting.job.ram_bytes),
                    *(f"{share:.2f}" for share in (agreement.overlap, agreement.least_overlap)),
                    f"{agreement.order_agreement:.2f}",
                    f"{agreement.relevance_error + agreement.redundancy_error:.3f}",
                    f"{result.accuracy:.3f}",
                    "" if not good else "best" if result is study.recommended else "good",
                ]
            )
    for name, overlap, accuracy in _baselines(study, criterion):
        shown = ["" if overlap is None else f"{overlap:.2f}", "", "", "", "" if accuracy is None else f"{accuracy:.3f}"]
        rows.append([name, "", *shown, ""])
    return Sheet(["setting", "RAM", "overlap", "worst", "order", "error", "accuracy", ""], rows, ("setting", ""))


def _baselines(study: Outcome, criterion: str) -> Iterator[tuple[str, float | None, float | None]]:
    base = study.baselines
    yield "64 bits", 1.0, base.exact[criterion]
    yield "64 bits, resampled", base.floor[criterion], None
    if base.all_features is not None:
        yield f"all {counted(study.features, 'feature')}", None, base.all_features
    yield counted(study.k, "random feature"), None, base.random_features
    yield "commonest class", None, base.commonest_class


def picks_sheet(ranking: Ranking) -> Sheet:
    picks = zip(ranking.names, ranking.relevance, ranking.redundancy, ranking.scores, strict=True)
    rows = [[name, str(at + 1), *(f"{value:.4f}" for value in values)] for at, (name, *values) in enumerate(picks)]
    return Sheet(["feature", "pick", "relevance", "redundancy", "score"], rows, ("feature",))


def curve_sheet(study: Outcome) -> Sheet:
    curve = study.curve
    lines = curve.picked | {"random": curve.random}
    rows = [[str(k), *(f"{scores[at]:.3f}" for scores in lines.values())] for at, k in enumerate(curve.k)]
    return Sheet(["features", *lines], rows, ())


def parts_sheet(study: Outcome) -> Sheet:
    exact = study.baselines.exact[study.criterion]
    rows = [
        [
            part.name,
            f"{len(part.columns):,}",
            f"{part.without:.3f}",
            f"{part.without - exact:+.3f}",
            f"{part.alone:.3f}",
            listed(part.picks) or "none",
        ]
        for part in study.parts
    ]
    return Sheet(["sensor", "columns", "without it", "change", "it alone", "its picks"], rows, ("sensor", "its picks"))


def groups_sheet(groups: GroupStudy) -> Sheet:
    rows = [
        [
            feature.name,
            *(str(rank or "-") for rank in feature.ranks),
            f"{feature.shuffled:.3f}",
            f"{feature.held_out:.3f}",
            "drifts" if feature.drifts else "",
        ]
        for feature in groups.features
    ]
    sets = [names[0] + (f" +{len(names) - 1}" if len(names) > 1 else "") for names in groups.sets]
    return Sheet(["feature", *sets, "shuffled", "held out", ""], rows, ("feature", ""))


def csv_rows(study: Outcome) -> Iterator[list[object]]:
    columns = (
        *("name", "criterion", "rule", "bits", "relevance_bits", "layout", "ram_bytes", "overlap", "least_overlap"),
        *("order_agreement", "relevance_error", "redundancy_error", "accuracy", "least_accuracy", "faithful", "picks"),
    )
    records = study.records()
    for criterion, reference in study.references.items():
        for name, overlap, accuracy in _baselines(study, criterion):
            picks = spreadsheet_cell("; ".join(reference.names)) if name == "64 bits" else None
            records.append(
                {"name": name, "criterion": criterion, "overlap": overlap, "accuracy": accuracy, "picks": picks}
            )
    yield list(columns)
    for record in records:
        yield [round(cell, 6) if isinstance(cell, float) else cell for cell in map(record.get, columns)]
