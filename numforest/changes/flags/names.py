"""The flag `name`: a name that only one side has, in any spelling."""

from collections.abc import Iterator
from itertools import pairwise

from numforest.changes.flags.difference import Difference, Wording, both_ways
from numforest.changes.words import is_content
from numforest.text import english
from numforest.text.quantities import may_state_number
from numforest.text.spans import Span

_OPENS_SENTENCE = ("", ".", "?", "!", ":", '"', "(", ")")
_LONGEST_ACRONYM = 6


def name_differences(source: Wording, target: Wording) -> Iterator[Difference]:
    return both_ways(_lost_names, source, target)


def _lost_names(own: Wording, other: Wording) -> Iterator[Difference]:
    missing = [
        place
        for place, token in enumerate(own.side.tokens)
        if token[:1].isupper() and own.words[place] not in other.vocabulary and _is_name(own, place)
    ]
    respelled = _run_together_or_apart(own, missing, other) if missing else set()
    for place in missing:
        if place not in respelled and not _has_other_length(own, place, other):
            yield Difference("name", (Span(place, place + 1),), ())


def _is_name(wording: Wording, place: int) -> bool:
    """Does this word's capital mark a name, rather than the start of a sentence or a headline's style?"""
    tokens, token = wording.side.tokens, wording.side.tokens[place]
    is_acronym = len(token) > 1 and not token[1:].islower()
    if may_state_number(token) or not (is_acronym or is_content(wording.words[place])):
        return False  # Dates and numbers have their own rule.
    if wording.word(place - 1) == "°" or (len(token) <= 3 and wording.word(place - 1)[-1:].isdigit()):
        return False  # a unit
    if wording.side.tags[place] in ("NNP", "NNPS"):
        return True
    if len(tokens) > 3 and not any(len(word) > 3 and word.islower() for word in tokens):
        return False
    return is_acronym or wording.word(place - 1) not in _OPENS_SENTENCE


def _has_other_length(own: Wording, place: int, other: Wording) -> bool:
    """Whether the other side has the name with an ending, or cut short."""
    word = own.words[place]
    is_short_form = own.side.tokens[place].endswith(".")
    for found, token in zip(other.words, other.side.tokens, strict=True):
        if found[:1] != word[:1]:
            continue
        shorter, longer = sorted((word, found), key=len)
        is_cut = is_short_form if shorter == word else token.endswith(".")
        if is_cut and shorter.isalpha() and (shorter[0], shorter[-1]) == (longer[0], longer[-1]):
            return True  # Dr. and Doctor
        has_ending = len(shorter) > 3 and longer[len(shorter) :] in english.NAME_ENDINGS
        if shorter.isalpha() and longer.startswith(shorter) and (is_cut or has_ending):
            return True
    return False


def _run_together_or_apart(own: Wording, places: list[int], other: Wording) -> set[int]:
    """Return those of `places` that one side writes as one word or as initials, and the other in full."""
    contractions = {first + second for first, second in pairwise(other.words)}
    contractions.update(*(_initials(other, run) for run in _capital_runs(other)))
    found = {
        place
        for place in places
        if own.words[place] in contractions
        or own.word(place - 1) + own.words[place] in other.vocabulary
        or own.words[place] + own.word(place + 1) in other.vocabulary
    }
    acronyms = {word for word, token in zip(other.words, other.side.tokens, strict=True) if token.isupper()}
    for run in _capital_runs(own) if acronyms else ():
        if not acronyms.isdisjoint(_initials(own, run)):
            found.update(run.indices)
    return found


def _capital_runs(wording: Wording) -> Iterator[Span]:
    """Yield each longest run of capitalised words, which `of`, `for` and `and` do not break."""
    start = end = 0
    for place, token in enumerate([*wording.side.tokens, ""]):
        if token[:1].isupper():
            start, end = start if start < end else place, place + 1
        elif token not in ("of", "for", "and", "-") and start < end:
            yield Span(start, end)
            start = end = 0


def _initials(wording: Wording, run: Span) -> set[str]:
    """Return the acronyms of every stretch of two or more words in `run`."""
    letters = "".join(word[0] for word in wording.words[run.start : run.end] if is_content(word))
    return {
        letters[start : start + size]
        for size in range(2, _LONGEST_ACRONYM + 1)
        for start in range(len(letters) - size + 1)
    }
