"""Making the result for (B, A) the exact mirror image of that for (A, B).

Networks and the breaking of ties both have a direction. So every pair is aligned in one fixed order of its
two sides, whichever the user gave first, and the result is mirrored if need be.
"""

import numpy as np

from numforest.models import Scores, Sentence


def compare(source: Sentence, target: Sentence) -> int:
    """Return 1 if the target comes first in that order, -1 if the source does, and 0 if they are equal."""
    first, second = ((side.tokens, side.text, side.language) for side in (source, target))
    if first == second:
        first, second = _structure(source), _structure(target)  # type: ignore[assignment]
    return (first > second) - (first < second)


def _structure(sentence: Sentence) -> tuple[list[str], bytes]:
    return sentence.forest.labels, sentence.forest.block.tobytes()


def diagonal(scores: Scores) -> Scores:
    """A sentence against itself has no order to fix, so each node and word may link to itself alone."""
    nodes, words = (np.eye(len(table), dtype=bool) for table in (scores.link_costs, scores.word_scores))
    return scores._replace(
        link_costs=np.where(nodes, scores.link_costs, np.float32(np.inf)),
        word_scores=scores.word_scores * words,
        proposed=words & (scores.source_weights > 0),
        target_weights=scores.source_weights,  # A joint encoder weighs the two copies differently.
    )
