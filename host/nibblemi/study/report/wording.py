"""A study's conclusions, in plain sentences."""

from ...result import Ranking
from ...support.text import byte_size, counted, listed
from ..advice import ACCURACY_SLACK, OVERLAP_SLACK, as_accurate, beats_baselines, beats_guessing, cheapest, faithful
from ..features import Part
from ..groups import LEAK, GroupStudy
from ..measurement import Baselines, Measured
from ..outcome import Outcome
from ..validation import R_SQUARED

# An error of a score that is worth a caution.
UNCERTAIN = 0.05

RECOMMENDING = (
    f"A setting is good if its score is within {ACCURACY_SLACK} of that of the 64-bit picks, and its overlap is at "
    f"most {OVERLAP_SLACK} below the floor. The good setting with the least RAM is recommended, among the criteria "
    f"that score within {ACCURACY_SLACK} of the best. Nothing is recommended unless the 64-bit picks beat both random "
    "features and no features."
)


def _priced(result: Measured) -> str:
    return f"{result.setting.name} ({byte_size(result.setting.job.ram_bytes)})"


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:]


def no_features(score_name: str) -> str:
    """What is predicted without features."""
    return "the mean" if score_name == R_SQUARED else "the commonest class"


def picks(ranking: Ranking, most: int = 100) -> str:
    marked = (f"{name} (chance)" if luck else name for name, luck in zip(ranking.names, ranking.by_chance, strict=True))
    return listed(marked, most)


def headline(study: Outcome) -> str:
    best, job = study.recommended, study.recommended.setting.job
    if not study.beats_baselines:
        return "No recommendation: the picks do not beat the baselines."
    if not faithful(best, study.baselines):
        return f"No setting tried is as good as 64 bits. The nearest is {_priced(best)}, for {job.criterion}."
    passes = "one pass" if best.setting.one_pass else f"at most {counted(job.most_passes, 'pass')}"
    return f"Use {job.criterion} and {best.setting.phrase}: {byte_size(job.ram_bytes)} of RAM, in {passes}."


def reasons(study: Outcome) -> str:
    best, base, criterion = study.recommended, study.baselines, study.criterion
    if failure := baseline_failure(criterion, base, study.score_name):
        return failure
    return (
        f"It finds {best.agreement.overlap * study.k:.1f} of the {counted(study.k, 'feature')} that 64 bits pick. "
        f"On resampled rows, 64 bits themselves find {base.floor[criterion] * study.k:.1f}. "
        f"Its picks have {study.score_name} {best.accuracy:.3f}, against {base.exact[criterion]:.3f} at 64 bits."
    )


def baseline_failure(criterion: str, base: Baselines, score_name: str) -> str | None:
    """Why the picks are of no use, if they are not."""
    if beats_baselines(criterion, base):
        return None
    own = f"The 64-bit picks of {criterion} have {score_name} {base.exact[criterion]:.3f}"
    if beats_guessing(criterion, base):
        return f"{own}, and as many random features have {base.random_features:.3f}. Try a smaller k."
    return (
        f"{own}, and always predicting {no_features(score_name)} has {base.commonest_class:.3f}. "
        "Try more rows, other features, a smaller k or another estimator."
    )


def findings(study: Outcome) -> list[str]:
    settings = _alternatives(study) if study.beats_baselines else []
    if study.best_score <= study.baselines.commonest_class + study.baselines.uncertainty:
        return group_findings(study.groups)
    sensors = [line for part in study.parts for line in _sensor(study, part)]
    return [*_criteria(study), *settings, _how_many(study), *sensors, *group_findings(study.groups)]


def _criteria(study: Outcome) -> list[str]:
    scores = sorted(study.baselines.exact.items(), key=lambda item: -item[1])
    words = ", ".join(f"{score:.3f} for {criterion}" for criterion, score in scores)
    return [f"At 64 bits, {study.score_name} is {words}."] if len(scores) > 1 else []


def _alternatives(study: Outcome) -> list[str]:
    best = study.recommended
    rivals = [result for result in study.results if result.setting.job.criterion == study.criterion]
    lines = []
    frugal = cheapest(rivals, lambda result: as_accurate(result, study.baselines))
    if frugal and frugal.setting.job.ram_bytes < best.setting.job.ram_bytes:
        lines.append(
            f"If only {study.score_name} matters, the least RAM is that of {_priced(frugal)}. It picks some other "
            f"features (overlap {frugal.agreement.overlap:.2f}), and they reach {frugal.accuracy:.3f}."
        )
    same = cheapest(rivals, lambda result: result.agreement.order_agreement == 1)
    if same is None:
        lines.append("No setting gives the 64-bit picks in the same order for every seed.")
    elif same is not best:
        lines.append(f"For the 64-bit picks in the same order, the least RAM is that of {_priced(same)}.")
    if (replay := study.replay.job).ram_bytes < 0.8 * (same or best).setting.job.ram_bytes:
        lines.append(
            f"If the rows can be read again, the replay layout has 16-bit counters in {byte_size(replay.ram_bytes)}, "
            f"in at most {counted(replay.most_passes, 'pass')}. Use plan to trade RAM against passes."
        )
    return lines


def _how_many(study: Outcome) -> str:
    scores = study.curve.picked[study.criterion]
    enough, most = study.enough_features, study.curve.k[-1]
    text = f"With {counted(enough, 'feature')}, {study.score_name} is {scores[study.curve.k.index(enough)]:.3f}."
    if enough < most:
        text += f" No number up to {most} adds more than {ACCURACY_SLACK}."
    elif enough < study.features:
        text += " That is the most tried, and more may help."
    everything = study.baselines.all_features
    return text if everything is None or enough == study.features else f"{text} All features give {everything:.3f}."


def _sensor(study: Outcome, part: Part) -> list[str]:
    name, change = study.score_name, part.without - study.best_score
    lines = []
    if part.alone >= study.best_score - ACCURACY_SLACK and part.without_k:
        verdict = "better than all sensors together" if part.alone > study.best_score + ACCURACY_SLACK else "enough"
        lines.append(
            f"{part.name} alone is {verdict}: {name} is {part.alone:.3f} with {counted(part.alone_k, 'feature')}."
        )
    if abs(change) <= ACCURACY_SLACK:
        return [*lines, f"If the other sensors stay, {part.name} can go: {name} is {part.without:.3f}."]
    way = "falls" if change < 0 else "rises"
    return [*lines, f"Without {part.name}, {name} {way} by {abs(change):.3f}, to {part.without:.3f}."]


def group_findings(groups: GroupStudy | None) -> list[str]:
    if groups is None:
        return []
    lines = [
        f"The 64-bit picks of {groups.criterion} score {groups.held_out:.3f} on held-out groups, and "
        f"{groups.shuffled:.3f} on shuffled rows. {_agreement(groups)}"
    ]
    if clean := groups.changed_by_dropping:
        lines.append(
            f"Without the features that drift, they score {clean.held_out:.3f} on held-out groups. {_agreement(clean)}"
        )
    return lines


def _agreement(groups: GroupStudy) -> str:
    if groups.agreement is None:
        return "Too few groups hold several classes to compare their picks."
    steady = [feature.name for feature in groups.features if all(feature.ranks) and not feature.drifts]
    common = "No feature is picked in every group."
    if steady:
        common = f"Picked in every group, with no sign of drift: {listed(steady)}."
    return f"When ranked separately, two groups share {groups.agreement:.0%} of their picks. {common}"


def group_cautions(groups: GroupStudy | None) -> list[str]:
    if groups is None:
        return []
    lines, last = [], groups.without_drift or groups
    if last.shuffled - last.held_out > LEAK:
        lines.append(
            f"The model is much worse on a new group. Expect {last.held_out:.3f} in the field, and not the "
            f"{last.shuffled:.3f} of shuffled rows."
        )
    if groups.drifting:
        lines.append(f"These features predict the class only in the training groups: {listed(groups.drifting)}.")
    if groups.dropped:
        which = "They are" if groups.dropped == groups.drifting else "Those that keep does not name are"
        lines[-1] += f" {which} left out of the settings' results and of the command."
    return lines


def chance_cautions(ranking: Ranking | None) -> list[str]:
    lucky = [name for name, luck in zip(ranking.names, ranking.by_chance, strict=True) if luck] if ranking else []
    return [f"Taken alone, these picks predict no better than chance: {listed(lucky)}."] if lucky else []


def cautions(study: Outcome) -> list[str]:
    base = study.baselines
    lines = [*group_cautions(study.groups), *chance_cautions(study.references[study.criterion])]
    if (floor := base.floor[study.criterion]) < 0.5:
        lines.append(
            f"Even at 64 bits, only {floor:.0%} of the picks stay when the rows are resampled: many features are about "
            "equally good. Use more rows or a smaller k before you rely on any one of them."
        )
    if base.uncertainty > UNCERTAIN:
        scarce = "a class of few rows" if study.balanced else counted(study.validated_rows, "row")
        lines.append(f"With {scarce}, {study.score_name} can be wrong by {base.uncertainty:.2f}.")
    if 1 < study.k == study.features:
        lines.append("Every feature is picked, so overlap is always 1: set a smaller k.")
    return lines
