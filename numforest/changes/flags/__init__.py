"""Rules that find differences of fact between two sentences. They need no model."""

from typing import NamedTuple

from numforest.changes.aligned import AlignedPair
from numforest.changes.flags.classes import modal_differences, quantifier_differences
from numforest.changes.flags.difference import Difference, wordings_of
from numforest.changes.flags.names import name_differences
from numforest.changes.flags.negations import negation_differences
from numforest.changes.flags.numbers import cancel_numbers, equal_values, number_differences
from numforest.changes.flags.swaps import swap_differences
from numforest.text.spans import Span

__all__ = ["Difference", "Facts", "compare_facts", "find_differences"]

_ENGLISH_RULES = (
    name_differences,
    negation_differences,
    modal_differences,
    quantifier_differences,
    swap_differences,
)


class Facts(NamedTuple):
    differences: list[Difference]
    equal_values: list[tuple[Span, Span]]  # the tokens of each value that both sides state, in any spelling


def compare_facts(pair: AlignedPair) -> Facts:
    """Numbers are compared in any language, and the rest where both sides are English."""
    if pair.source.text == pair.target.text and pair.source.language == pair.target.language:
        return Facts([], [])
    source, target = wordings_of(pair)
    numbers = cancel_numbers(source, target)
    differences = list(number_differences(source, target, numbers))
    if pair.source.language == pair.target.language == "en":
        differences += [difference for rule in _ENGLISH_RULES for difference in rule(source, target)]
    return Facts(differences, equal_values(numbers))


def find_differences(pair: AlignedPair) -> list[Difference]:
    return compare_facts(pair).differences
