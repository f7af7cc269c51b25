"""Text to tokens and sentences, in the conventions of the English treebanks.

ICU finds the words and sentencex the sentences; the patterns here only say where the treebanks differ.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from icu4py.breakers import WordBreaker
from sentencex import get_sentence_boundaries

Span = tuple[int, int]

_ONE_TOKEN = re.compile(
    r"""(?<![\w.+-])(?:https?://|www\.)[^\s<>"]*[\w/]   # web address
      | (?<![\w.+-])[\w.+-]+@\w[\w.-]*\w                # e-mail address
      | (?<!\d)\d+(?:[:/]\d+)+                          # 3:30, 1/2
      | \b[A-Z]{1,2}&[A-Z]{1,2}\b                       # R&D
      | (?<!\w)['’](?:s|re|ve|ll|d|m|\d0s)\b            # a clitic written apart, '90s
      | \.{2,} | -{2,} | `` | ''""",
    re.VERBOSE,
)
_CLITIC = re.compile(
    r"(?<=[\w\u0300-\u036f])(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b|(?<=\bcan)not\b", re.IGNORECASE
)
_ABBREVIATION = re.compile(r"(?<![\w.'’])(?:(?:[^\W\d]{1,2}\.)+[^\W\d]|[A-Z][a-z]{0,3}|etc|vs?|al)\.(?!\.)")
_NOT_ASCII = re.compile("[^ -~]")
_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"'}
_WORD = re.compile(r"\S+")
_SENTENCE_END = re.compile(r"""[.!?]+|["'”’)\]]+""")


def tokenize(text: str) -> list[Span]:
    """Return each token's place in `text`, in code points. Only whitespace is left out."""
    cuts = set(accumulate(map(len, WordBreaker(text, "en")), initial=0))
    cuts.update(clitic.start() for clitic in _CLITIC.finditer(text))
    for token in _ONE_TOKEN.finditer(text):
        cuts.difference_update(range(token.start() + 1, token.end()))
    if abbreviations := list(_ABBREVIATION.finditer(text)):
        ends = {part["start_index"] + len(part["text"].rstrip(" \t\r\n\"'”’)]")) for part in _sentences(text)}
        cuts.difference_update(word.end() - 1 for word in abbreviations if word.end() not in ends)
    return [word.span() for start, end in pairwise(sorted(cuts)) for word in _WORD.finditer(text, start, end)]


def split_at_spaces(text: str) -> list[Span]:
    """Return the places of the tokens of a text that its author has tokenised."""
    return [word.span() for word in _WORD.finditer(text)]


def joined_offsets(tokens: Sequence[str]) -> list[Span]:
    """Return the places of `tokens` in `" ".join(tokens)`."""
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]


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
    return list(pairwise(sorted(cuts)))


def _sentences(text: str) -> list[dict]:
    # The splitter can panic inside a character of several bytes, so it sees ASCII of the same length.
    return get_sentence_boundaries("en", _NOT_ASCII.sub(_ascii, text))


def _ascii(match: re.Match[str]) -> str:
    character = match[0]
    return " " if character.isspace() else _QUOTES.get(character, "X" if character.isupper() else "x")
