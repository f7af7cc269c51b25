"""Text to tokens. English follows the conventions of its treebanks.

ICU finds the words; the patterns here only say where the treebanks differ.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from icu4py.breakers import WordBreaker

from numforest.text.english import CLITIC_ENDINGS
from numforest.text.sentences import sentence_ends
from numforest.text.spans import Span, as_spans

_ENDINGS = "|".join(CLITIC_ENDINGS)
_ONE_TOKEN = re.compile(
    rf"""(?<![\w.+-])(?:https?://|www\.)[^\s<>"]*[\w/]   # web address
      | (?<![\w.+-])[\w.+-]+@\w[\w.-]*\w                # e-mail address
      | (?<!\d)\d+(?:[:/]\d+)+                          # 3:30, 1/2
      | \b[A-Z]{{1,2}}&[A-Z]{{1,2}}\b                   # R&D
      | (?<!\w)['’](?:{_ENDINGS}|\d0s)\b                # a clitic written apart, '90s
      | \.{{2,}} | -{{2,}} | `` | ''""",
    re.VERBOSE,
)
_CLITIC = re.compile(rf"(?<=[\w\u0300-\u036f])(?:n['’]t|['’](?:{_ENDINGS}))\b|(?<=\bcan)not\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"(?<![\w.'’])(?:(?:[^\W\d]{1,2}\.)+[^\W\d]|[A-Z][a-z]{0,3}|etc|vs?|al)\.(?!\.)")
_WORD = re.compile(r"\S+")


def tokenize(text: str, language: str = "en") -> list[Span]:
    """Return each token's place in `text`, in code points. Only whitespace is left out.

    `language` is a code such as "de". Only English has its clitics split off.
    """
    cuts = set(accumulate(map(len, WordBreaker(text, language)), initial=0))
    if language == "en":
        cuts.update(clitic.start() for clitic in _CLITIC.finditer(text))
    for token in _ONE_TOKEN.finditer(text):
        cuts.difference_update(range(token.start() + 1, token.end()))
    if abbreviations := list(_ABBREVIATION.finditer(text)):
        ends = sentence_ends(text, language)
        cuts.difference_update(word.end() - 1 for word in abbreviations if word.end() not in ends)
    return as_spans(
        [word.span() for start, end in pairwise(sorted(cuts)) for word in _WORD.finditer(text, start, end)]
    )


def token_texts(text: str) -> list[str]:
    """Return the tokens themselves of an English text."""
    return [text[start:end] for start, end in tokenize(text)]


def split_at_spaces(text: str) -> list[Span]:
    """Return the places of the tokens of a text that its author has tokenised."""
    return as_spans(word.span() for word in _WORD.finditer(text))


def joined_offsets(tokens: Sequence[str]) -> list[Span]:
    """Return the places of `tokens` in `" ".join(tokens)`."""
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return as_spans((start, start + len(token)) for start, token in zip(starts, tokens, strict=False))
