"""The flags `modal` and `quantifier`: a word of one class, such as `must`, in the place of another's."""

from collections.abc import Iterator
from itertools import compress, count
from typing import NamedTuple

from numforest.changes.flags.difference import Difference, Proof, Wording
from numforest.changes.words import is_content
from numforest.text import english
from numforest.text.spans import Span

_LONGEST = 3  # words in a phrase of either list
_BEFORE_NOUNS = english.PREPOSITIONS | {"a", "the", "his", "her", "last"}
_OPENINGS = {
    flag: frozenset(phrase.split()[0] for phrase in phrases)
    for flag, phrases in (("modal", english.MODALS), ("quantifier", english.QUANTIFIERS))
}


class _Mention(NamedTuple):
    kind: str
    span: Span
    governed: int  # the first content word after it


def modal_differences(source: Wording, target: Wording) -> Iterator[Difference]:
    before, after = (_modals(side) for side in (source, target))
    yield from _conflicts("modal", source, before, target, after)
    yield from _lost_modals(source, before, target, after)
    yield from map(Difference.mirrored, _lost_modals(target, after, source, before))


def quantifier_differences(source: Wording, target: Wording) -> Iterator[Difference]:
    before, after = (_quantifiers(side) for side in (source, target))
    return _conflicts("quantifier", source, before, target, after)


def _mentions(wording: Wording, flag: str, classes: dict[str, str]) -> Iterator[_Mention]:
    """Yield the longest listed phrase at each place."""
    end, words, openings = 0, wording.words, _OPENINGS[flag]
    for start in compress(count(), map(openings.__contains__, words)):
        if start < end:
            continue
        for stop in range(min(start + _LONGEST, len(words)), start, -1):
            if kind := classes.get(" ".join(words[start:stop])):
                later = (k for k in range(stop, len(words)) if is_content(words[k]) and words[k] != "not")
                end = stop
                yield _Mention(kind, Span(start, stop), next(later, len(words)))
                break


def _modals(wording: Wording) -> list[_Mention]:
    """Leave out nouns: the month of May, a can, her will."""
    return [
        _under_negation(wording, mention)
        for mention in _mentions(wording, "modal", english.MODALS)
        if wording.word(mention.span.start - 1) not in _BEFORE_NOUNS
        and not wording.word(mention.span.end).isdigit()
        and not (mention.kind == "future" and _opens_modal(wording, mention.span.end))
        and not (mention.span.start and wording.side.tokens[mention.span.start].istitle())
    ]


def _opens_modal(wording: Wording, place: int) -> bool:
    """In `will have to` and `will be able to`, the second modal is the one that counts."""
    place += wording.word(place) == "be"
    return " ".join(wording.words[place : place + 2]) in english.MODALS


def _under_negation(wording: Wording, modal: _Mention) -> _Mention:
    """`must not` forbids as `cannot` does, while `need not` and `not have to` only excuse."""
    start, end = modal.span
    if modal.kind == "obligation" and any(
        word in ("not", "n't") for word in (wording.word(start - 1), wording.word(end))
    ):
        return modal._replace(kind="possibility" if wording.word(start) in ("must", "shall") else "exemption")
    return modal


def _quantifiers(wording: Wording) -> list[_Mention]:
    """Leave out `the most`, `how many`, `as much`, and `some` before a number."""
    return [
        mention
        for mention in _mentions(wording, "quantifier", english.QUANTIFIERS)
        if (wording.word(mention.span.start - 1), mention.kind)
        not in (("the", "most"), ("how", "many"), ("as", "many"), ("at", "all"))
        and not (mention.kind == "some" and wording.word(mention.span.end)[:1].isdigit())
    ]


def _conflicts(
    flag: str, source: Wording, before: list[_Mention], target: Wording, after: list[_Mention]
) -> Iterator[Difference]:
    for old in before:
        rivals = [new for new in after if _are_rivals(source, old, target, new)]
        if rivals and not any(_agree(source, old, target, new) for new in rivals):
            # The judge knows that "some" follows from "all", but not what follows from "shall" or "at most".
            is_graded = flag == "quantifier" and {old.kind, rivals[0].kind}.isdisjoint(("above", "below"))
            proof = Proof.NOT_SAME if is_graded else Proof.NEITHER_FOLLOWS
            yield Difference(flag, (old.span,), (rivals[0].span,), proof)


def _are_rivals(source: Wording, old: _Mention, target: Wording, new: _Mention) -> bool:
    return source.is_linked(old.span, new.span) or new.governed in source.partners(old.governed, target)


def _agree(source: Wording, old: _Mention, target: Wording, new: _Mention) -> bool:
    """`shall` is also a future, and `any` is at times `some`. A hope or a question commits to no modal."""
    start = old.span.start
    if old.kind in english.MODALS.values() and (
        english.HOPING_WORDS.intersection(source.words[max(start - 5, 0) : start])
        or (start == 0 and source.word(1) in ("we", "i"))
    ):
        return True
    words = {source.words[old.span.start], target.words[new.span.start]}
    kinds = {old.kind, new.kind}
    return (
        len(kinds) == 1
        or ("shall" in words and "future" in kinds)
        or ("some" in kinds and any(word.startswith("any") for word in words))
    )


def _lost_modals(
    own: Wording, ours: list[_Mention], other: Wording, theirs: list[_Mention]
) -> Iterator[Difference]:
    """Yield each weighty modal whose verb the other side states outright, as in `may cause` and `causes`."""
    for mention in ours if len(ours) > len(theirs) else ():
        modal = own.words[mention.span.start]
        if modal not in english.WEIGHTY_MODALS or modal in other.vocabulary:
            continue
        if any(_are_rivals(own, mention, other, rival) for rival in theirs):
            continue
        subjects = own.partners(mention.span.start - 1, other)
        if any(
            0 < verb - subject <= 2 for verb in own.partners(mention.governed, other) for subject in subjects
        ):
            yield Difference("modal", (mention.span,), (), Proof.NEITHER_FOLLOWS)
