"""Where sentences end. sentencex proposes the places, and the rules here correct its known slips."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from numforest.text.spans import Span, as_spans

# The splitter can panic inside a space of several bytes, so it sees plain ones.
_ODD_SPACE = re.compile(r"[^\S \n]")
_BLANK_LINE = re.compile(r"\n[ \n]*\n")
# It knows that a reference such as [1] belongs to the sentence before, but not Markdown's [^a].
_FOOTNOTE = re.compile(r"(?<=\[)\^[\w-]+(?=\])")
_QUOTES = re.compile("[\"“”„«»「」『』]|(?<!\\w)['‘’]|['‘’](?!\\w)")
_BRACKETS = re.compile(r"[()\[\]]")
_CLOSERS = " \t\r\n\"'”’“»«」』)]"
_OPENING_QUOTE = re.compile(r"""(?<=\s)["'“‘]+$""")
# A whole sentence in brackets, which the splitter joins to the next.
_ASIDE = re.compile(r"\s*\([^\W\d](?:[^()]|\([^()]*\)){15,}?(?<=[.!?])\)\s+(?=[A-Z])")
_LIST_NUMBER = re.compile(r"(?<!\S)(\d{1,2})\.\s*$")
_LABEL = re.compile(r"\W*(?:\d+(?:\.\d+)*|[A-Za-z]|[IVXivx]+)\.\s*")


def sentence_starts(text: str, language: str = "en") -> list[int]:
    """Return the place in `text` where each sentence but the first starts. A blank line ends a sentence."""
    starts, start, last_number = [], 0, None
    for place in _proposed_starts(text, language):
        before = text[max(start, place - 200) : place]
        if before.count("\n", len(before.rstrip())) < 2:
            if _LABEL.fullmatch(before) or not _is_break(text, place):
                continue
            if number := _LIST_NUMBER.search(before):
                opens_list = before[: number.start()].rstrip().endswith((":", ";"))
                counts_on = int(number[1]) - 1 == last_number or (number[1] == "1" and text[place].islower())
                if opens_list or counts_on:
                    last_number = int(number[1])
                    continue
        starts.append(place)
        start, last_number = place, None
    return starts


def sentence_spans(text: str, offsets: list[Span], language: str = "en") -> list[Span]:
    """Return the sentences of a tokenised text, as spans of tokens that tile it."""
    token_starts = [start for start, _ in offsets]
    cuts = {0, len(offsets)}
    for place in sentence_starts(text, language):
        cut = bisect_left(token_starts, place)
        if 0 < cut < len(offsets):
            start, end = offsets[cut - 1]
            # A full stop inside a token, as in `Corp.`, was put there because the sentence goes on.
            if text.count("\n", end, place) > 1 or not any(map(str.isalnum, text[start:end])):
                cuts.add(cut)
    return as_spans(pairwise(sorted(cuts)))


def sentence_ends(text: str, language: str = "en") -> set[int]:
    """Return the place after each sentence's last character, closing quotes and brackets aside.

    Sentences inside brackets count too.
    """
    places = {len(text), *_proposed_starts(text, language)}
    if (bare := _BRACKETS.sub(" ", text)) != text:
        places.update(place for place in _proposed_starts(bare, language) if text[place].isupper())
    return {start + len(text[start:end].rstrip(_CLOSERS)) for start, end in pairwise([0, *sorted(places)])}


def _proposed_starts(text: str, language: str) -> Iterator[int]:
    """Yield the splitter's places, and those inside quotations, which it takes as one sentence."""
    text = _BLANK_LINE.sub(lambda blank: "\n" * len(blank[0]), _ODD_SPACE.sub(" ", text))
    text = _FOOTNOTE.sub(lambda mark: "0" * len(mark[0]), text)
    parts = [part for part in get_sentence_boundaries(language, text) if any(map(str.isalnum, part["text"]))]
    for number, part in enumerate(parts):
        start, sentence = part["start_index"], part["text"]
        if number:
            # The splitter can leave an opening quote with the sentence before, or a closing bracket.
            quote = not sentence[0].isspace() and _OPENING_QUOTE.search(text, max(start - 3, 0), start)
            yield quote.start() if quote else start + len(sentence) - len(sentence.lstrip(" \n)]"))
        if aside := _ASIDE.match(sentence):
            yield start + aside.end()
        elif (bare := _QUOTES.sub(" ", sentence)) != sentence:
            for inner in get_sentence_boundaries(language, bare)[1:]:
                place = inner["start_index"]
                unquoted = sentence[:place].rstrip() == sentence[: len(bare[:place].rstrip())]
                if unquoted and sentence[place].isalpha() and not sentence[place].islower():
                    yield start + place


def _is_break(text: str, place: int) -> bool:
    """Latin punctuation ends a sentence only before a space: `os.Path` is none."""
    return text[place - 1].isspace() or not text[place - 1].isascii() or not text[place].isascii()
