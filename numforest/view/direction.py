"""Which way a sentence runs, and the order in which its words are seen."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

_LEFT_TO_RIGHT, _RIGHT_TO_LEFT, _NUMBER, _NEUTRAL = range(4)
_STRONG = {"L": _LEFT_TO_RIGHT, "R": _RIGHT_TO_LEFT, "AL": _RIGHT_TO_LEFT}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
# Under a half, because Arabic and Hebrew quote Latin names far more often than the reverse.
_RIGHT_TO_LEFT_SHARE = 0.4


def runs_right_to_left(text: str) -> bool:
    """Decide by counting words. A browser goes by the first letter, and is misled by a leading "Google"."""
    if text.isascii():
        return False
    kinds = list(map(_kind, text.split()))
    count = kinds.count(_RIGHT_TO_LEFT)
    return count > 0 and count >= _RIGHT_TO_LEFT_SHARE * (count + kinds.count(_LEFT_TO_RIGHT))


def reading_directions(tokens: Sequence[str], right_to_left: bool) -> list[bool]:
    """Return whether each token lies in a run that is read from right to left.

    These are the rules W7 and N0 to N2 of Unicode's bidirectional algorithm (UAX 9), for whole words.
    """
    if not right_to_left and "".join(tokens).isascii():
        return [False] * len(tokens)
    kinds = list(map(_kind, tokens))
    base = last = _RIGHT_TO_LEFT if right_to_left else _LEFT_TO_RIGHT
    for position, kind in enumerate(kinds):  # A number goes with the word before it.
        if kind != _NEUTRAL:
            last = kinds[position] = last if kind == _NUMBER else kind

    resolved: list[int] = []
    for kind, run in groupby(kinds):  # Punctuation follows its neighbours, if they agree.
        end = len(resolved) + len(list(run))
        if kind == _NEUTRAL:
            kind = kinds[end] if resolved and end < len(kinds) and resolved[-1] == kinds[end] else base
        resolved += [kind] * (end - len(resolved))

    opened: list[int] = []
    for position, token in enumerate(tokens):  # Two brackets go the same way.
        if token in _CLOSING:
            opened.append(position)
        elif opened and token == _CLOSING[tokens[opened[-1]]]:
            start = opened.pop()
            inside = kinds[start:position]
            resolved[start] = resolved[position] = base if base in inside else resolved[start]
    return [kind == _RIGHT_TO_LEFT for kind in resolved]


def visual_order(directions: Sequence[bool], right_to_left: bool) -> list[int]:
    """Return the positions of the tokens as they are seen, from left to right."""
    order: list[int] = []
    for direction, run in groupby(range(len(directions)), directions.__getitem__):
        positions = list(run)
        order += positions if direction == right_to_left else positions[::-1]
    return order[::-1] if right_to_left else order


@lru_cache(maxsize=1 << 14)
def _kind(word: str) -> int:
    classes = list(map(unicodedata.bidirectional, word))
    otherwise = _NUMBER if "EN" in classes or "AN" in classes else _NEUTRAL
    return next((_STRONG[name] for name in classes if name in _STRONG), otherwise)
