"""Words whose loss or change alters a fact: numbers, names and negations."""

import re
from collections.abc import Sequence
from functools import lru_cache

from numforest.changes.aligned import AlignedSide
from numforest.text.english import NEGATIONS, NUMBER_WORDS

# What a word states: ("number", "15"), ("name", "lisbon") or ("negation", "").
Fact = tuple[str, str]

_DIGITS = re.compile(r"(?:^[-−])?\.?\d+(?:[.,:/]\d+)*")


@lru_cache(maxsize=1 << 14)
def _fact(word: str) -> Fact | None:
    folded = word.casefold()
    if NEGATIONS.fullmatch(folded):
        return "negation", ""
    if folded in NUMBER_WORDS:
        return "number", NUMBER_WORDS[folded]
    if numbers := _DIGITS.findall(word):
        return "number", " ".join(map(_plain_number, numbers))
    if word[:1].isupper() and word != "I":
        return "name", folded
    return None


def _plain_number(number: str) -> str:
    """Spell 1,000 as 1000 and 2.50 as 2.5."""
    number = re.sub(r",(?=\d{3}(?!\d))", "", number).replace("−", "-")
    return number.rstrip("0").rstrip(".") if number.count(".") == 1 else number


def differences(
    side: AlignedSide, tokens: Sequence[int], other: AlignedSide, other_tokens: Sequence[int]
) -> set[str]:
    """Name the kinds of fact that these tokens of `side` state and those of `other` do not."""
    words, other_words = side.tokens, other.tokens
    kinds = set()
    for index in tokens:
        fact = _fact(words[index])
        if fact is None:
            continue
        if fact[0] == "name":
            if _is_name(side, index) and all(other_words[j].casefold() != fact[1] for j in other_tokens):
                kinds.add("name")
        elif all(_fact(other_words[j]) != fact for j in other_tokens):
            kinds.add(fact[0])
    return kinds


def _is_name(side: AlignedSide, index: int) -> bool:
    """Does this word's capital mark a name, rather than the start of a sentence or a headline's style?"""
    tokens = side.tokens
    word = tokens[index]
    if any(tag in ("NNP", "NNPS") for token, tag in zip(tokens, side.tags, strict=True) if token == word):
        return True
    if len(tokens) > 3 and not any(len(token) > 3 and token.islower() for token in tokens):
        return False
    opens = index == 0 or tokens[index - 1] in (".", "?", "!", ":", '"', "“", "``")
    return not opens or (len(word) > 1 and not word[1:].islower())
