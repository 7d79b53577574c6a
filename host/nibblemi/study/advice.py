"""The rules by which a sweep recommends a setting, or none."""

from collections.abc import Callable, Sequence

from .measurement import Baselines, Measured

# How far a setting may fall below the accuracy of the 64-bit picks, and below their overlap with themselves.
ACCURACY_SLACK = 0.01
OVERLAP_SLACK = 0.05
ROUNDING = 1e-9


def beats_guessing(criterion: str, baselines: Baselines) -> bool:
    """Its 64-bit picks predict better than no features do, by more than luck would."""
    return baselines.exact[criterion] > baselines.commonest_class + max(ACCURACY_SLACK, baselines.uncertainty)


def beats_baselines(criterion: str, baselines: Baselines) -> bool:
    """They also predict better than as many random features, unless every feature is picked."""
    beats_random = baselines.exact[criterion] > baselines.random_features + ACCURACY_SLACK
    return beats_guessing(criterion, baselines) and (beats_random or not baselines.has_choice)


def as_accurate(result: Measured, baselines: Baselines) -> bool:
    return result.accuracy + ROUNDING >= baselines.exact[result.setting.job.criterion] - ACCURACY_SLACK


def faithful(result: Measured, baselines: Baselines) -> bool:
    """It differs from 64 bits about as little as another draw of the rows would."""
    floor = baselines.floor[result.setting.job.criterion]
    return as_accurate(result, baselines) and result.agreement.overlap + ROUNDING >= floor - OVERLAP_SLACK


def cheapest(results: Sequence[Measured], wanted: Callable[[Measured], bool]) -> Measured | None:
    """One pass goes before less RAM, and a tie goes to the rule that was named first."""

    def cost(result: Measured) -> tuple[bool, int]:
        return not result.setting.one_pass, result.setting.job.ram_bytes

    return min(filter(wanted, results), key=cost, default=None)


def cheapest_faithful(results: Sequence[Measured], baselines: Baselines) -> Measured:
    """Among the criteria that are about as accurate as the best. If none is faithful, the nearest to 64 bits."""
    enough = max(baselines.exact.values()) - ACCURACY_SLACK
    criteria = [criterion for criterion, score in baselines.exact.items() if score >= enough]
    criteria = [criterion for criterion in criteria if beats_baselines(criterion, baselines)] or criteria
    rivals = [result for result in results if result.setting.job.criterion in criteria]
    nearest = max(rivals, key=lambda result: (result.agreement.overlap, result.accuracy))
    return cheapest(rivals, lambda result: faithful(result, baselines)) or nearest
