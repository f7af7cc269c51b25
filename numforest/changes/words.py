"""A sentence's words as the rules compare them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from numforest.text.english import FUNCTION_WORDS
from numforest.text.spans import shared_start
from numforest.text.spelling import plain


@lru_cache(maxsize=1 << 14)
def fold(token: str) -> str:
    """Return a token without case, accents or typography, so that Zürich is zurich and U.S. is us."""
    letters = unicodedata.normalize("NFD", plain(token).casefold())
    word = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    return word.replace(".", "") if word[:1].isalpha() else word


@lru_cache(maxsize=1 << 14)
def is_content(folded: str) -> bool:
    return folded not in FUNCTION_WORDS and any(map(str.isalnum, folded))


def anchors(source: Sequence[str], target: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places of the content words that two folded sentences each have once, where they differ."""
    head = shared_start(source, target)
    tail = shared_start(source[head:][::-1], target[head:][::-1])
    before, after = source[head : len(source) - tail], target[head : len(target) - tail]
    counts = Counter(before)
    counts.update(after)
    places = {word: place for place, word in enumerate(after, head)}
    return [
        (place, places[word])
        for place, word in enumerate(before, head)
        if counts[word] == 2 and word in places and is_content(word)
    ]
