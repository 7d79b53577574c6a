"""The signs that a live device has not yet seen enough."""

from ..result import Ranking
from ..support.text import listed

FEW_ROWS = 100
FEW_CLASS_ROWS = 30
MOST_NAMED = 8


def doubts(ranking: Ranking) -> list[str]:
    """Reasons, in plain words, not to trust a ranking made in the field."""
    if not ranking.rows:
        return ["No rows have been counted yet, so this order means nothing."]
    unseen = [name for name, rows in ranking.class_rows.items() if not rows]
    rare = [name for name, rows in ranking.class_rows.items() if 0 < rows < FEW_CLASS_ROWS]
    found = []
    if len(ranking.class_rows) - len(unseen) == 1:
        found.append("Only one class has been seen, so this order means nothing.")
    if ranking.rows < FEW_ROWS:
        found.append(f"Fewer than {FEW_ROWS} rows have been counted: the order is largely chance.")
    if unseen:
        found.append(f"Classes never seen: {listed(unseen, MOST_NAMED)}. The ranking says nothing about them.")
    if rare:
        found.append(f"Classes with fewer than {FEW_CLASS_ROWS} rows: {listed(rare, MOST_NAMED)}. Record more of them.")
    remedy = "Check the sensor, or take the edges from data recorded here."
    if ranking.stuck and ranking.rows >= FEW_CLASS_ROWS:
        found.append(f"Stuck in one bin for all or nearly all rows: {listed(ranking.stuck, MOST_NAMED)}. {remedy}")
    if ranking.crowded and ranking.rows >= FEW_ROWS:
        names = listed(ranking.crowded, MOST_NAMED)
        found.append(f"Most rows fall in one bin, so the edges may not suit this site: {names}. {remedy}")
    return found
