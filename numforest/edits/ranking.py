"""Average precision and reciprocal rank, averaged exactly over every order of tied candidates.

Corpora list the right answers first, so ties broken by position would give a constant score top marks.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from numforest.edits.parsed_pairs import TreePair


def questions(pairs: Sequence[TreePair]) -> list[list[int]]:
    """Group the pairs' positions by their source, the question."""
    groups = defaultdict(list)
    for position, pair in enumerate(pairs):
        groups[pair.source.words].append(position)
    return list(groups.values())


def usable_questions(pairs: Sequence[TreePair]) -> list[list[int]]:
    """Return the questions with both a right and a wrong candidate; on others every ranking scores alike."""
    return [group for group in questions(pairs) if len({pairs[position].label for position in group}) == 2]


def rank_quality(scores: Sequence[float], labels: Sequence[bool]) -> tuple[float, float]:
    """Return the expected average precision and reciprocal rank of one question's candidates."""
    precisions = reciprocal_rank = 0.0
    above = right_above = 0
    none_yet = 1.0  # The chance that every candidate so far was wrong.
    for _, group in groupby(sorted(zip(scores, labels, strict=True), reverse=True), key=lambda item: item[0]):
        tied = [label for _, label in group]
        size, right = len(tied), sum(tied)
        for place in range(size):
            rank = above + place + 1
            # If this one is right, each earlier place of the tie is right with the chance below.
            right_before = right_above + place * (right - 1) / max(size - 1, 1)
            precisions += right / size * (right_before + 1) / rank
            first_here = none_yet * min(right / (size - place), 1)
            reciprocal_rank += first_here / rank
            none_yet -= first_here
        above, right_above = above + size, right_above + right
    return precisions / right_above, reciprocal_rank
