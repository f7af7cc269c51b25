"""Words whose loss or change alters a fact: numbers, names and negations. The word lists are English."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

Side = dict[str, Any]
# What a word states: ("number", "15"), ("name", "lisbon") or ("negation", "").
Fact = tuple[str, str]

_NEGATIONS = re.compile(r"no|not|never|none|nobody|nothing|nowhere|neither|nor|cannot|without|\w*n['’]t")
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: str(n) for n, word in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())},
    **{word: str(n) for n, word in enumerate(_ORDINALS.split(), 1)},
    **{word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)},
    **{word: word for word in ("half", "dozen", "hundred", "thousand", "million", "billion", "trillion")},
}
_DIGITS = re.compile(r"(?:^[-−])?\.?\d+(?:[.,:/]\d+)*")


@lru_cache(maxsize=1 << 14)
def _fact(word: str) -> Fact | None:
    folded = word.casefold()
    if _NEGATIONS.fullmatch(folded):
        return "negation", ""
    if folded in _NUMBER_WORDS:
        return "number", _NUMBER_WORDS[folded]
    if numbers := _DIGITS.findall(word):
        return "number", " ".join(map(_plain_number, numbers))
    if word[:1].isupper() and word != "I":
        return "name", folded
    return None


def _plain_number(number: str) -> str:
    """Spell 1,000 as 1000 and 2.50 as 2.5."""
    number = re.sub(r",(?=\d{3}(?!\d))", "", number).replace("−", "-")
    return number.rstrip("0").rstrip(".") if number.count(".") == 1 else number


def differences(side: Side, tokens: Sequence[int], other: Side, other_tokens: Sequence[int]) -> set[str]:
    """Name the kinds of fact that these tokens of `side` state and those of `other` do not."""
    words, other_words = side["tokens"], other["tokens"]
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


def _is_name(side: Side, index: int) -> bool:
    """Does this word's capital mark a name, rather than the start of a sentence or a headline's style?"""
    tokens = side["tokens"]
    word = tokens[index]
    if f"(NNP {word})" in side["tree"] or f"(NNPS {word})" in side["tree"]:
        return True
    if len(tokens) > 3 and not any(len(token) > 3 and token.islower() for token in tokens):
        return False
    opens = index == 0 or tokens[index - 1] in (".", "?", "!", ":", '"', "“", "``")
    return not opens or (len(word) > 1 and not word[1:].islower())
