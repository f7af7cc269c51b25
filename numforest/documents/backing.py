"""Which words of a claim its evidence backs, and with which words of its own."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from numforest.alignment import Alignment
from numforest.changes.matching import match_phrases
from numforest.documents.index import Passage
from numforest.text.spans import Span

# A word is backed by a link to the same word, or to one that is at least this alike.
_LEAST_LIKENESS = 0.4


class Backing(NamedTuple):
    claim: Span  # characters of the claim
    sentence: int  # of the sources
    source: Span  # characters of that sentence


def _backing_links(alignment: Alignment) -> list[tuple[int, int]]:
    source, claim = alignment.source.tokens, alignment.target.tokens
    return [
        (i, j)
        for (i, j), likeness in zip(alignment.word_links, alignment.word_likeness, strict=True)
        if likeness >= _LEAST_LIKENESS or source[i].casefold() == claim[j].casefold()
    ]


def unbacked_words(alignment: Alignment, flagged: Sequence[Span]) -> list[Span]:
    """Return the runs of the target's tokens that the source does not back, those `flagged` among them."""
    claim = alignment.target
    weak = np.ones(len(claim.tokens), np.bool_)
    weak[[j for _, j in _backing_links(alignment)]] = False
    weights = np.array(claim.weights)
    # A run of mere function words is no claim, and a single one does not part two runs.
    is_word = np.array([any(map(str.isalnum, token)) for token in claim.tokens])
    matters = is_word & (weights >= 0.5 * weights.mean())
    for start, end in flagged:
        weak[start:end] = matters[start:end] = True
    weak[1:-1] |= weak[:-2] & weak[2:] & ~matters[1:-1]
    runs = []
    for is_weak, run in groupby(range(len(weak)), weak.__getitem__):
        words = [word for word in run if is_word[word] or matters[word]]
        if is_weak and matters[words].any():
            runs.append(Span(words[0], words[-1] + 1))
    return runs


def find_backing(
    alignment: Alignment, passages: Sequence[Passage], unbacked: Sequence[Span]
) -> list[Backing]:
    """List the largest backed phrases. The alignment's source is `passages`, joined by spaces."""
    starts = list(accumulate((len(passage.text) + 1 for passage in passages), initial=0))
    found = []
    for source, target in _backed_phrases(alignment, unbacked, set(starts)):
        words = alignment.source.characters(source)
        for passage, start in zip(passages, starts, strict=False):
            first, last = max(words.start - start, 0), min(words.end - start, len(passage.text))
            if any(map(str.isalnum, passage.text[first : max(first, last)])):
                behind = Span(passage.start + first, passage.start + last)
                found.append(Backing(alignment.target.characters(target), passage.sentence, behind))
    return sorted(found)


def _backed_phrases(
    alignment: Alignment, unbacked: Sequence[Span], starts: set[int]
) -> Iterator[tuple[Span, Span]]:
    """Yield whole phrases where all of one is backed, and else single word links.

    Neighbouring copies are one phrase, except across the characters where a passage `starts`.
    """
    settled = {word for run in unbacked for word in run.indices}
    copies: list[tuple[Span, Span]] = []
    for source, target, _, is_copy in match_phrases(alignment).matches:
        if not settled.isdisjoint(target.indices):
            continue
        settled.update(target.indices)
        is_next = copies and (copies[-1][0].end, copies[-1][1].end) == (source.start, target.start)
        if not is_copy:
            yield source, target
        elif is_next and alignment.source.offsets[source.start].start not in starts:
            copies[-1] = copies[-1][0].joined(source), copies[-1][1].joined(target)
        else:
            copies.append((source, target))
    yield from copies
    for i, j in _backing_links(alignment):
        if j not in settled:
            yield Span(i, i + 1), Span(j, j + 1)
