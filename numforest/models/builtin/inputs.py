"""What the network reads and writes, for training and for running alike."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from numforest.models.pieces import Pieces
from numforest.text.spelling import plain

Array = TypeVar("Array")
LOWER, CAPITAL, UPPER, MARK = range(N_SHAPES := 4)
# The most pieces encoded at once. Training sentences are seldom longer.
WINDOW = 160
REACH = 2  # The linker's blocks look at most this many words to either side.


class Input(NamedTuple):
    """One sentence. Slot 0 is the opening marker, slot k + 1 token k, and the last the closing marker."""

    ids: list[int]  # by piece
    slots: list[int]  # by piece
    shapes: list[int]  # by slot: the capitals that an uncased encoder cannot see


class Encoded(NamedTuple, Generic[Array]):
    """One row for each token."""

    vectors: Array  # for `Linker`
    weights: Array  # how much the word counts towards similarity
    tags: Array  # scores
    opening: Array  # a span's log odds is its first word's `opening` times its last word's `closing`
    closing: Array
    label_opening: Array  # for `Labeller`
    label_closing: Array


def make_input(pieces: Pieces, tokens: Sequence[str]) -> Input:
    ids, owners = pieces.frame(list(map(pieces.of, tokens)))
    slots = [owner + 1 for owner in owners]
    slots[len(ids) - len(pieces.closing) :] = [len(tokens) + 1] * len(pieces.closing)
    return Input(ids, slots, [LOWER, *map(_shape, tokens), LOWER])


def _shape(token: str) -> int:
    if token[:1].isupper():
        return UPPER if len(token) > 1 and token.isupper() else CAPITAL
    return LOWER if token.isalnum() or any(map(str.isalnum, plain(token))) else MARK
