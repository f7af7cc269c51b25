"""Where sentences end. sentencex finds them."""

import re
from bisect import bisect_left
from itertools import pairwise

from sentencex import get_sentence_boundaries

from numforest.text.spans import Span, as_spans

_NOT_ASCII = re.compile("[^ -~]")
_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"'}
_SENTENCE_END = re.compile(r"""[.!?]+|["'”’)\]]+""")


def sentence_spans(text: str, offsets: list[Span]) -> list[Span]:
    """Return the sentences of a tokenised text, as spans of tokens that tile it."""
    starts = [start for start, _ in offsets]
    cuts = {0, len(offsets)}
    for sentence in _sentences(text)[1:]:
        cut = bisect_left(starts, sentence["start_index"])
        # A full stop inside a token, as in `Corp.`, was put there because the sentence goes on.
        ended = 0 < cut < len(offsets) and _SENTENCE_END.fullmatch(text, *offsets[cut - 1])
        if ended and any(map(str.isalnum, sentence["text"])):
            cuts.add(cut)
    return as_spans(pairwise(sorted(cuts)))


def sentence_ends(text: str) -> set[int]:
    """Return the place after each sentence's last character, closing quotes and brackets aside."""
    return {part["start_index"] + len(part["text"].rstrip(" \t\r\n\"'”’)]")) for part in _sentences(text)}


def _sentences(text: str) -> list[dict]:
    # The splitter can panic inside a character of several bytes, so it sees ASCII of the same length.
    return get_sentence_boundaries("en", _NOT_ASCII.sub(_ascii, text))


def _ascii(match: re.Match[str]) -> str:
    character = match[0]
    return " " if character.isspace() else _QUOTES.get(character, "X" if character.isupper() else "x")
