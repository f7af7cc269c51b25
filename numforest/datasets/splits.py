"""Dividing corpora, and telling where they overlap."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Words = str | Sequence[str]  # a sentence as text or as tokens


def hold_out(items: list[Item], split: str) -> list[Item]:
    """Divide a training file that has no development set: every tenth item is `dev`, the rest `train`."""
    if split == "test":
        return items
    return [item for number, item in enumerate(items, 1) if (number % 10 == 0) == (split == "dev")]


def sentence_key(sentence: Words) -> str:
    """Return what two copies of a sentence share whatever their case, spacing and punctuation."""
    text = re.sub(r"-[lr][rsc]b-", "", "".join(sentence).casefold())
    return "".join(filter(str.isalnum, text))


def pair_key(source: Words, target: Words) -> frozenset[str]:
    """Return what two copies of a pair share, in either order."""
    return frozenset((sentence_key(source), sentence_key(target)))


def unseen_positions(pairs: Iterable[tuple[Words, Words]], seen: Iterable[tuple[Words, Words]]) -> list[int]:
    """Return the positions of the pairs that share no sentence with `seen`."""
    known = {sentence for pair in seen for sentence in pair_key(*pair)}
    return [position for position, pair in enumerate(pairs) if known.isdisjoint(pair_key(*pair))]
