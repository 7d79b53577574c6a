"""Says how two jobs differ."""

from itertools import accumulate, pairwise

from ..fewbit.job import Job, edge_bytes

# What the counts mean depends on these. Counts of different widths or capacities can still be pooled.
COUNTING = ("features", "classes", "samples", "criterion", "layout", "fit_margins", "overflow")


def difference(ours: Job, theirs: Job, names: list[str], whole: bool = False) -> str | None:
    """Of their counts, or with `whole` of any setting but the seed."""
    own, other = (job.config | vars(job) for job in (ours, theirs))
    for setting in [name for name in ours.config if name != "seed"] if whole else COUNTING:
        if setting != "tile" and own[setting] != other[setting]:
            if setting in ("features", "classes", "bits"):
                return f"it has {other[setting]} {setting}, not {own[setting]}"
            return f"its {setting} is {other[setting]}, not {own[setting]}"
    ends = accumulate((edge_bytes(bytes([levels]), ours.samples) for levels in ours.shape.levels), initial=0)
    for feature, (start, end) in enumerate(pairwise(ends)):
        if (
            ours.shape.levels[feature] != theirs.shape.levels[feature]
            or ours.edges[start:end] != theirs.edges[start:end]
        ):
            return f"it has other edges for {names[feature]!r}"
    if whole:
        return "it has other kept features or another log table"
    return None if ours.commonest == theirs.commonest else "its tables leave out other levels"
