"""The flag `negation`: a word that is negated on one side and not on the other."""

from collections.abc import Iterator
from functools import lru_cache

from numforest.changes.flags.difference import Difference, Proof, Wording, both_ways
from numforest.changes.words import is_content
from numforest.text import english
from numforest.text.spans import Span

_CLAUSE_ENDS = english.CLAUSE_OPENERS | set(",;:.?!()")


def negation_differences(source: Wording, target: Wording) -> Iterator[Difference]:
    yield from both_ways(_unanswered, source, target)
    yield from both_ways(_prefixed, source, target)


@lru_cache(maxsize=1 << 14)
def _is_negation(word: str) -> bool:
    return english.NEGATIONS.fullmatch(word) is not None


def _negations(wording: Wording) -> list[int]:
    if "yet" not in wording.vocabulary and not any(map(_is_negation, wording.vocabulary)):
        return []
    return [
        place
        for place, word in enumerate(wording.words)
        if (_is_negation(word) or (word == "yet" and wording.word(place + 1) == "to"))
        and f"{word} {wording.word(place + 1)}" not in english.NOT_NEGATING
        and f"{wording.word(place - 1)} {word}" not in english.NOT_NEGATING
        and " ".join(wording.words[place : place + 3]) not in english.QUANTIFIERS  # no more than
        and not (word == "no" and wording.word(place + 1 + (wording.word(place + 1) == ".")).isdigit())
    ]


def _unanswered(own: Wording, other: Wording) -> Iterator[Difference]:
    """Yield each negation of a word whose partner stands in a clause that nothing negates."""
    ours = _negations(own)
    theirs = _negations(other) if ours else []
    for place in ours:
        if own.words[place] == "nor" and theirs:
            continue  # It carries on an earlier negation.
        negation = (Span(place, place + 1),)
        negated = _negated_word(own, place, other)
        if negated is None:
            # New words may say the same another way, as "falls short" does of "not enough".
            new = set(filter(is_content, other.vocabulary - own.vocabulary))
            if len(theirs) < len(ours) and len(new) <= 1 and not _imply_negation(new, own):
                yield Difference("negation", negation, ())
            continue
        partners = own.partners(negated, other)
        clauses = [_clause(other, partner) for partner in partners]
        if any(found in clause.indices for clause in clauses for found in theirs):
            continue
        nearby = {
            word for clause in clauses for word in other.words[clause.start : clause.end]
        } - own.vocabulary
        if _imply_negation(nearby, own):
            continue
        new_words = sum(map(is_content, nearby))
        if not new_words and _is_kept(own, place, negated, other):
            yield Difference("negation", negation, (), Proof.CONTRADICTION)
        elif len(theirs) < len(ours) and (new_words <= 1 or _is_kept(own, place, negated, other)):
            # A new word may be an opposite, as in "not open" and "closed", which the judge can tell.
            yield Difference("negation", negation, ())


def _imply_negation(words: set[str], opposite: Wording) -> bool:
    return any(word in english.NEGATING_WORDS or _negates(word, opposite) for word in words)


def _negates(word: str, opposite: Wording) -> bool:
    """Whether a word carries its own negation: `unclear`, or `illegal` where the other side has `legal`."""
    root = _root(word)
    is_clear = word.startswith(("un", "non")) and not word.startswith(("under", "uni"))
    return root is not None and (is_clear or root in opposite.vocabulary)


def _is_kept(own: Wording, place: int, negated: int, other: Wording) -> bool:
    """Whether the very next content word after a negation has a partner with the same stem."""
    stem = own.words[negated][:4]
    is_next = not any(map(is_content, own.words[place + 1 : negated]))
    return is_next and any(other.words[partner][:4] == stem for partner in own.partners(negated, other))


def _negated_word(own: Wording, place: int, other: Wording) -> int | None:
    """Return the first word with a partner that a negation bears on, or None if its clause was dropped.

    That is one of the next two content words or, as in "Ben did not", the nearest word before it.
    """
    if own.words[place] == "no" and own.word(place + 1) == ",":  # an answer, as in "No, we will stay"
        return None
    clause = _clause(own, place)
    after, before = range(place + 1, clause.end), range(place - 1, clause.start - 1, -1)
    candidates = [word for word in after if is_content(own.words[word])][:2]
    candidates = candidates or sorted(before, key=lambda word: not is_content(own.words[word]))[:1]
    # An unlinked word has no partner in its twin if that may belong to another of the same spelling.
    alone = (word for word in candidates if own.words.count(own.words[word]) == 1 or own.has_link(word))
    return next((word for word in alone if own.partners(word, other)), None)


def _clause(wording: Wording, place: int) -> Span:
    start, end = place, place + 1
    while start > 0 and wording.words[start - 1] not in _CLAUSE_ENDS:
        start -= 1
    while end < len(wording.words) and wording.words[end] not in _CLAUSE_ENDS:
        end += 1
    return Span(start, end)


def _prefixed(own: Wording, other: Wording) -> Iterator[Difference]:
    """Yield each word such as `unsafe` whose root stands, not negated, in its place."""
    for word in sorted(filter(_root, own.vocabulary - other.vocabulary)):
        if (root := _root(word)) in other.vocabulary and root not in own.vocabulary:
            place, opposite = own.words.index(word), other.words.index(root)
            spans = Span(place, place + 1), Span(opposite, opposite + 1)
            negated = [
                any(found in _clause(side, at).indices for found in _negations(side))
                for side, at in ((own, place), (other, opposite))
            ]
            if negated[0] == negated[1] and own.in_same_place(spans[0], other, spans[1]):
                yield Difference("negation", spans[:1], spans[1:], Proof.CONTRADICTION)


@lru_cache(maxsize=1 << 14)
def _root(word: str) -> str | None:
    """Return a word without its negating prefix, if it has one."""
    prefix = next((prefix for prefix in english.NEGATING_PREFIXES if word.startswith(prefix)), None)
    if prefix is None or word in english.NOT_NEGATED_BY_PREFIX or len(word) - len(prefix) < 4:
        return None
    return word.removeprefix(prefix).lstrip("-")
