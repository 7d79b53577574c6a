"""A study's conclusions, in plain sentences."""

import math

from ...support.text import byte_size, counted, listed
from ..advice import ACCURACY_SLACK, OVERLAP_SLACK, as_accurate, cheapest, faithful
from ..groups import LEAK, GroupStudy
from ..measurement import Measured
from ..outcome import Outcome

FEW_ROWS = 400


def _priced(result: Measured) -> str:
    return f"{result.setting.name} ({byte_size(result.setting.job.ram_bytes)})"


def headline(study: Outcome) -> str:
    best, job = study.recommended, study.recommended.setting.job
    if not faithful(best, study.baselines):
        return f"No setting tried is as good as 64 bits. The nearest: {_priced(best)}."
    criterion = f", for {job.criterion}" if len(study.references) > 1 else ""
    passes = f"at most {counted(job.most_passes, 'pass')}" if job.layout == "replay" else "one pass"
    return f"Use {best.setting.phrase}{criterion}: {byte_size(job.ram_bytes)} of RAM, in {passes}."


def reasons(study: Outcome) -> str:
    best, criterion = study.recommended, study.criterion
    return (
        f"It finds {best.agreement.overlap * study.k:.1f} of the {counted(study.k, 'feature')} that 64 bits pick; "
        f"on resampled rows, 64 bits themselves find {study.baselines.floor[criterion] * study.k:.1f}. "
        f"Its picks have {study.score_name} {best.accuracy:.3f}, against {study.baselines.exact[criterion]:.3f}."
    )


def findings(study: Outcome) -> list[str]:
    return [*_alternatives(study), _how_many(study), *_parts(study), *group_findings(study.groups)]


def _alternatives(study: Outcome) -> list[str]:
    best, ram = study.recommended, study.recommended.setting.job.ram_bytes
    rivals = [result for result in study.results if result.setting.job.criterion == study.criterion]
    lines = []
    frugal = cheapest(rivals, lambda result: as_accurate(result, study.baselines))
    if frugal and frugal.setting.job.ram_bytes < ram:
        lines.append(
            f"Cheapest if only accuracy matters: {_priced(frugal)}. It picks some other features "
            f"(overlap {frugal.agreement.overlap:.2f}), and they reach {frugal.accuracy:.3f}."
        )
    same = cheapest(rivals, lambda result: result.agreement.order_agreement == 1)
    if same is not best:
        cost = _priced(same) if same else "none of those tried"
        lines.append(f"Cheapest with the same picks in the same order as 64 bits, for every seed: {cost}.")
    if (replay := study.replay.job).ram_bytes < 0.8 * (same or best).setting.job.ram_bytes:
        lines.append(
            f"If the rows can be read again, the replay layout has 16-bit counters in {byte_size(replay.ram_bytes)}, "
            f"in at most {counted(replay.most_passes, 'pass')}; plan trades RAM against passes."
        )
    return lines


def _how_many(study: Outcome) -> str:
    scores = study.curve.picked[study.criterion]
    enough = study.enough_features
    text = (
        f"With {counted(enough, 'feature')}, {study.score_name} is {scores[study.curve.k.index(enough)]:.3f}; "
        f"no number up to {study.curve.k[-1]} adds more than {ACCURACY_SLACK}."
    )
    if 1 < enough == study.curve.k[-1]:
        text = f"More features still help at {enough}, the most tried, where {study.score_name} is {scores[-1]:.3f}."
    everything = study.baselines.all_features
    return text if everything is None or enough == study.features else f"{text} All of them give {everything:.3f}."


def _parts(study: Outcome) -> list[str]:
    exact = study.baselines.exact[study.criterion]
    lines = []
    for part in study.parts:
        change = part.without - exact
        if abs(change) <= ACCURACY_SLACK:
            lines.append(f"If the other sensors stay, {part.name} can go: {study.score_name} is {part.without:.3f}.")
        else:
            way = "falls" if change < 0 else "rises"
            lines.append(f"Without {part.name}, {study.score_name} {way} by {abs(change):.3f}, to {part.without:.3f}.")
    return lines


def group_findings(groups: GroupStudy | None) -> list[str]:
    if groups is None:
        return []
    lines = [
        f"The 64-bit picks reach {groups.held_out:.3f} on held-out groups, and {groups.shuffled:.3f} on shuffled rows. "
        + _agreement(groups)
    ]
    if clean := groups.without_drift:
        lines.append(f"Without what drifts, they reach {clean.held_out:.3f} on the same groups. {_agreement(clean)}")
    return lines


def _agreement(groups: GroupStudy) -> str:
    if groups.agreement is None:
        return "Too few groups hold several classes to compare their picks."
    steady = [feature.name for feature in groups.features if all(feature.ranks) and not feature.drifts]
    common = (
        f"Picked in all, with no sign of drift: {listed(steady)}."
        if steady
        else "No one feature is picked in all, so look at what each does alone."
    )
    return f"Ranked apart, two groups share {groups.agreement:.0%} of their picks. {common}"


def group_cautions(groups: GroupStudy | None) -> list[str]:
    if groups is None:
        return []
    lines = []
    if groups.shuffled - groups.held_out > LEAK:
        lines.append(
            f"Much of what is learnt does not carry over to a new group: expect {groups.held_out:.3f} in the field, "
            f"not the {groups.shuffled:.3f} of shuffled rows."
        )
    if groups.drifting:
        lines.append(
            f"These drift, and tell the class only in groups trained on: {listed(groups.drifting)}. Drop them."
        )
    return lines


def cautions(study: Outcome) -> list[str]:
    base, lines = study.baselines, group_cautions(study.groups)
    exact = base.exact[study.criterion]
    # Two standard errors of an accuracy near one half.
    doubt = max(ACCURACY_SLACK, 1 / math.sqrt(study.validated_rows))
    if exact <= base.commonest_class + doubt:
        hint = "" if study.balanced or base.commonest_class < 1.5 / study.classes else " Try balanced accuracy."
        lines.append(
            f"Even the 64-bit picks ({exact:.3f}) do little or no better than naming the commonest class "
            f"({base.commonest_class:.3f}), so accuracy says little about the settings.{hint}"
        )
    elif exact <= base.random_features + ACCURACY_SLACK and study.k < study.features:
        lines.append(
            f"Random features ({base.random_features:.3f}) do as well as the 64-bit picks ({exact:.3f}), so accuracy "
            "says little about the settings. Try a smaller k, or another criterion."
        )
    if (floor := base.floor[study.criterion]) < 0.5:
        lines.append(
            f"Even at 64 bits, only {floor:.0%} of the picks stay when the rows are resampled: many features are about "
            "as good as these. Use more rows or a smaller k before relying on any one of them."
        )
    if study.validated_rows < FEW_ROWS:
        lines.append(f"With {counted(study.validated_rows, 'row')}, an accuracy can easily be off by {doubt:.2f}.")
    if 1 < study.k == study.features:
        lines.append("Every feature is picked, so overlap is always 1: set a smaller k.")
    return lines


RECOMMENDING = (
    f"The setting with the least RAM whose accuracy is within {ACCURACY_SLACK} of that of the 64-bit picks, and whose "
    f"overlap is at most {OVERLAP_SLACK} below the floor."
)
