"""Gaps: runs of words with no link. Two gaps face each other if their neighbours on one side are linked."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from numforest.text.spans import Span


class Facing(NamedTuple):
    source: Span
    target: Span
    by_start: bool  # whether the words before the two gaps are linked
    by_end: bool


def facing_gaps(linked: np.ndarray) -> list[Facing]:
    """The sentences' starts count as linked, and so do their ends, unless no word is linked at all."""
    n, m = linked.shape
    sources, targets = (words.tolist() for words in linked.nonzero())
    anchors = {(-1, -1), (n, m), *zip(sources, targets, strict=True)} if sources else set()
    source_gaps, target_gaps = _gaps(sources, n), _gaps(targets, m)
    found = []
    for source in source_gaps:
        for target in target_gaps:
            by_start, by_end = (
                (source.start - 1, target.start - 1) in anchors,
                (source.end, target.end) in anchors,
            )
            if by_start or by_end:
                found.append(Facing(source, target, by_start, by_end))
    return found


def _gaps(linked_words: list[int], n_words: int) -> list[Span]:
    bounds = pairwise([-1, *sorted(linked_words), n_words])
    return [Span(before + 1, after) for before, after in bounds if after - before > 1]
