"""Rules that find differences of fact between two sentences. They need no model."""

from numforest.changes.aligned import AlignedPair
from numforest.changes.flags.classes import modal_differences, quantifier_differences
from numforest.changes.flags.difference import Difference, wordings_of
from numforest.changes.flags.names import name_differences
from numforest.changes.flags.negations import negation_differences
from numforest.changes.flags.numbers import number_differences
from numforest.changes.flags.swaps import swap_differences

__all__ = ["Difference", "find_differences"]

_ENGLISH_RULES = (
    name_differences,
    negation_differences,
    modal_differences,
    quantifier_differences,
    swap_differences,
)


def find_differences(pair: AlignedPair) -> list[Difference]:
    """Numbers are compared in any language, and the rest where both sides are English."""
    if pair.source.text == pair.target.text and pair.source.language == pair.target.language:
        return []
    source, target = wordings_of(pair)
    differences = list(number_differences(source, target))
    if pair.source.language == pair.target.language == "en":
        differences += [difference for rule in _ENGLISH_RULES for difference in rule(source, target)]
    return differences
