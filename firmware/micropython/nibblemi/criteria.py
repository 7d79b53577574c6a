"""The criteria: a row each, and their formulas."""

from collections import namedtuple

from .portable import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    Entropy = Callable[[int], int]

# Sets of a table's dimensions. In a pair table A and B are the features, and C is the class.
A, B, C = 1, 2, 4


# The term that a table gives, times the table's sum. `pick` is the dimension of the earlier pick.


def mutual_term(entropy: "Entropy", pick: int) -> int:
    return entropy(A) + entropy(B) - entropy(A | B | C)


def _joint_term(entropy: "Entropy", pick: int) -> int:
    return entropy(A | B) + entropy(C) - entropy(A | B | C)


def _conditional_term(entropy: "Entropy", pick: int) -> int:
    return entropy(A | B) + entropy(pick | C) - entropy(pick) - entropy(A | B | C)


# Score and redundancy after one or more picks. `picked` is their total relevance; `point` is the fraction bits.


def _mim(relevance: int, terms: int, picks: int, picked: int, point: int) -> "tuple[int, int]":
    return relevance, 0


def _mrmr(relevance: int, terms: int, picks: int, picked: int, point: int) -> "tuple[int, int]":
    return relevance - terms // picks, terms // picks


def _miq(relevance: int, terms: int, picks: int, picked: int, point: int) -> "tuple[int, int]":
    least_divisor = max(1, ((1 << point) + 5000) // 10000)
    return (relevance << point) // (terms // picks + least_divisor), terms // picks


def _jmi(relevance: int, terms: int, picks: int, picked: int, point: int) -> "tuple[int, int]":
    return terms, relevance + picked // picks - terms // picks


def _cmim(relevance: int, terms: int, picks: int, picked: int, point: int) -> "tuple[int, int]":
    return terms, relevance - terms


# term: None if it needs no pair tables.
# least: it keeps the least of the relevance and the terms, and not the terms' sum.
# by_class: its pair tables have the class as a third dimension.
# chance_last: it may put last the features that are no better than chance.
Criterion = namedtuple("Criterion", ("number", "term", "formula", "least", "by_class", "chance_last"))

CRITERIA = {
    "mim": Criterion(0, None, _mim, least=False, by_class=False, chance_last=True),
    "mrmr": Criterion(1, mutual_term, _mrmr, least=False, by_class=False, chance_last=True),
    "miq": Criterion(2, mutual_term, _miq, least=False, by_class=False, chance_last=True),
    "jmi": Criterion(3, _joint_term, _jmi, least=False, by_class=True, chance_last=False),
    "cmim": Criterion(4, _conditional_term, _cmim, least=True, by_class=True, chance_last=False),
}
