"""Carrying a span of characters across an alignment's word links."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from numforest.errors import InputError
from numforest.text.spans import Span

# What a token costs the span that takes it in, against link scores of 0 to 1. Chosen on MTRef dev.
TOKEN_COST = 0.1


def tokens_under(start: int, end: int, text: str, offsets: Sequence[Span]) -> np.ndarray:
    """Return bool[tokens]: which have a character from `start` up to `end`."""
    if not (isinstance(start, Integral) and isinstance(end, Integral)):
        raise InputError(
            f"a span's ends are whole numbers, not {type(start).__name__} and {type(end).__name__}"
        )
    if not 0 <= start <= end <= len(text):
        raise InputError(f"({start}, {end}) is not a span of a text of {len(text):,} characters")
    return np.array([max(start, token.start) < min(end, token.end) for token in offsets], np.bool_)


def best_span(inside: np.ndarray, tokens: np.ndarray, scores: np.ndarray) -> Span | None:
    """Return the span of the other side's tokens that best matches the links marked `inside`.

    `tokens` has the other side's token for each link. Such a token counts for the span by its best link
    from inside, and against it by its best link from outside. So a stray link does not stretch the span
    over words that belong to something else.
    """
    if not inside.any():
        return None
    support, opposition = np.zeros((2, tokens.max() + 1))
    np.maximum.at(support, tokens[inside], scores[inside])
    np.maximum.at(opposition, tokens[~inside], scores[~inside])
    totals = np.cumsum([0, *(support - opposition - TOKEN_COST)])
    ends = np.unique(tokens[inside])
    gains = np.where(ends[:, None] <= ends, totals[ends + 1] - totals[ends, None], -np.inf)
    first, last = np.unravel_index(gains.argmax(), gains.shape)
    return Span(int(ends[first]), int(ends[last]) + 1)
