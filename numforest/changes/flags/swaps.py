"""The flag `swap`: two things that have exchanged roles.

Two phrases swap if they change places around the same words, as in "A sued B" and "B sued A", or if they
keep their places while the verb between them turns passive. The rule reads the words and not their links,
since an aligner may well link the two phrases by their places.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from numforest.changes.flags.difference import Difference, Proof, Wording, both_ways
from numforest.changes.words import anchors, is_content
from numforest.text import english
from numforest.text.spans import Span, shared_start

_LIST_MARKS = english.COORDINATORS | set(",;/()-") | {"--"}
_INSIDE_PASSIVE = english.FOCUS_ADVERBS | {"not"}
_PERSONS = {
    form: f"<{subject}>" for other, subject in english.SUBJECT_PRONOUNS.items() for form in (other, subject)
}
_MOST_BLOCKS = 40  # Beyond this, only blocks that are near in the list are compared.


class Block(NamedTuple):
    """A run of words that both sentences have, less the function words at its ends."""

    source: Span
    target: Span


def swap_differences(source: Wording, target: Wording) -> Iterator[Difference]:
    before, after = _with_persons(source.words), _with_persons(target.words)
    for first, second in exchanges(before, after):
        if roles_swap(before, after, first, second):
            of_numbers = before[first.source.start][0].isdigit()
            proof = Proof.CONTRADICTION if of_numbers else Proof.NEITHER_FOLLOWS
            yield Difference("swap", (first.source, second.source), (first.target, second.target), proof)
    yield from both_ways(_false_passives, source, target)


def _with_persons(words: list[str]) -> list[str]:
    """Make `he` and `him` one content word, so that pronouns can swap too."""
    return list(map(_PERSONS.get, words, words))


def exchanges(source: list[str], target: list[str]) -> Iterator[tuple[Block, Block]]:
    """Yield the pairs of blocks that stand in one order in the source, and in the other in the target."""
    shared = anchors(source, target)
    places = [place for _, place in shared]
    if places == sorted(places):
        return
    for (k, first), (later, second) in combinations(enumerate(_blocks(source, target, shared)), 2):
        if later - k <= _MOST_BLOCKS and second.target.end <= first.target.start:
            yield first, second


def _blocks(source: list[str], target: list[str], shared: list[tuple[int, int]]) -> list[Block]:
    """Grow each anchor over equal neighbours, which no block may share with the one before it."""
    blocks: list[Block] = []
    for i, j in shared:
        floor = blocks[-1].source.end if blocks else 0
        if i < floor:
            continue
        left, right = 0, shared_start(source[i + 1 :], target[j + 1 :])
        while i - left > floor and j > left and source[i - left - 1] == target[j - left - 1]:
            left += 1
        while not is_content(source[i - left]):
            left -= 1
        while not is_content(source[i + right]):
            right -= 1
        blocks.append(Block(Span(i - left, i + right + 1), Span(j - left, j + right + 1)))
    return blocks


def roles_swap(source: list[str], target: list[str], first: Block, second: Block) -> bool:
    """Whether each block takes the other's role, around words that stay and are no mere list."""
    before = source[first.source.end : second.source.start]
    after = target[second.target.end : first.target.start]
    if (source[first.source.start][0].isdigit()) != (source[second.source.start][0].isdigit()):
        return False
    if _is_symmetric(before) or _is_symmetric(after) or not _mostly_equal(before, after):
        return False
    old_roles = _marker(source, first.source), _marker(source, second.source)
    return old_roles == (_marker(target, second.target), _marker(target, first.target))


def _marker(words: list[str], span: Span) -> str:
    """Return the preposition that gives a phrase its role, if any."""
    place = span.start - 1
    while place >= 0 and (words[place] in english.DETERMINERS or words[place] in ('"', "$", "€", "£")):
        place -= 1
    return words[place] if place >= 0 and words[place] in english.PREPOSITIONS else ""


def _mostly_equal(before: list[str], after: list[str]) -> bool:
    old, new = (set(words) - english.DETERMINERS - {",", '"'} for words in (before, after))
    if ("'s" in old) != ("'s" in new):
        return False  # "A's B" is "B of A".
    return bool(old & new) and 2 * len(old & new) >= max(len(old), len(new))


def _is_symmetric(between: list[str]) -> bool:
    """Whether the words between two phrases leave their order free: "A, B and C", "A is B", "A met B"."""
    words = [word for word in between if word not in english.DETERMINERS and word != '"']
    if not words or (words[0] in _LIST_MARKS and words[-1] in _LIST_MARKS):
        return True
    free = english.PASSIVE_AUXILIARIES | english.FOCUS_ADVERBS | _LIST_MARKS
    if english.SYMMETRIC_WORDS.intersection(words) or english.NAMING_WORDS.intersection(words[1:]):
        free |= english.SYMMETRIC_WORDS | english.NAMING_WORDS | {"as", "with", "to"}
    return free.issuperset(words)


def _false_passives(passive: Wording, active: Wording) -> Iterator[Difference]:
    """Yield each "A was seen by B" of the first side that the second has as "A saw B"."""
    if "by" not in passive.vocabulary:
        return
    for by in (place for place, word in enumerate(passive.words) if word == "by"):
        verb, auxiliary = by - 1, by - 2
        while passive.word(auxiliary).endswith("ly") or passive.word(auxiliary) in _INSIDE_PASSIVE:
            auxiliary -= 1
        if passive.word(auxiliary) not in english.PASSIVE_AUXILIARIES or not is_content(passive.word(verb)):
            continue
        subject = _nearest_partner(passive, range(auxiliary - 1, -1, -1), active)
        agent = _nearest_partner(passive, range(by + 1, len(passive.words)), active)
        if subject is None or agent is None:
            continue
        between = active.words[subject + 1 : agent]
        is_passive_too = "by" in between or (
            passive.words[verb] in between and not english.PASSIVE_AUXILIARIES.isdisjoint(between)
        )
        if not is_passive_too and any(_same_verb(passive.words[verb], word) for word in between):
            opposite = Span(subject + 1, agent)
            yield Difference("swap", (Span(auxiliary, by + 1),), (opposite,), Proof.NEITHER_FOLLOWS)


def _nearest_partner(own: Wording, places: range, other: Wording) -> int | None:
    """Return where the other side has the first content word or pronoun among `places` that it has once."""
    for place in places[:6]:
        word = own.words[place]
        if (is_content(word) or word in english.PRONOUNS) and other.words.count(word) == 1:
            return other.words.index(word)
    return None


def _same_verb(participle: str, word: str) -> bool:
    if not is_content(word):
        return participle == word
    if len(word) > 2 and participle.startswith(word):  # bit, bitten
        return True
    if participle.endswith("ed"):
        stem = participle[: max(len(participle) - 3, 2)]  # carried, stopped
        is_verb_form = len(word) < len(participle) or word.endswith(("s", "ed", "ing"))  # not "protection"
        return word.startswith(stem) and len(word) <= len(participle) + 1 and is_verb_form
    if participle[0] not in word[:3]:  # saw and seen; ate and eaten
        return False
    import simplemma  # Its dictionary is slow to load, and only irregular verbs need it.

    return simplemma.lemmatize(participle, "en") == simplemma.lemmatize(word, "en")
