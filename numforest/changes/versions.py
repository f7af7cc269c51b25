"""A source with some of its changes made: the texts that the judge compares."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from numforest.changes.aligned import AlignedPair, AlignedSide
from numforest.changes.change import Change
from numforest.changes.moves import move_runs
from numforest.text.spans import Span, shared_start


@dataclass(frozen=True)
class Version:
    tokens: list[str]
    spaced: list[bool]  # whether a space comes before each token

    @cached_property
    def text(self) -> str:
        return "".join(
            " " * space + token for space, token in zip(self.spaced, self.tokens, strict=True)
        ).strip()

    def part(self, start: int, end: int) -> "Version":
        return Version(self.tokens[start:end], self.spaced[start:end])


def version_of(*pieces: tuple[AlignedSide, Span]) -> Version:
    """Join spans of either side, each spaced as its side has it."""
    tokens: list[str] = []
    spaced = []
    for side, span in pieces:
        for place in span.indices:
            token = side.tokens[place]
            is_apart = place == 0 or side.offsets[place - 1].end < side.offsets[place].start
            # Two words that come from different places must not run together.
            collides = place == span.start and token[:1].isalnum() and tokens and tokens[-1][-1:].isalnum()
            tokens.append(token)
            spaced.append(is_apart or (bool(collides) and token.lower() not in ("n't", "n’t")))
    return Version(tokens, spaced)


def whole(side: AlignedSide) -> Version:
    return version_of((side, Span(0, len(side.tokens))))


def with_changes(pair: AlignedPair, changes: Sequence[Change], made: Collection[int]) -> Version:
    """Return the source with the changes at the positions `made`.

    If they are all those inside a phrase link, this puts the target's phrase in the place of the source's.
    Phrases that moved together move only if all are made; otherwise they are reworded where they stand.
    """
    arriving = {index for index in made if not changes[index].source}
    arriving.update(index for run in move_runs(changes) if set(run).issubset(made) for index in run)
    # What is added or moved goes after the last phrase before it in the target that stays in place.
    followers: dict[int, list[Span]] = {}
    anchor = -1
    for span, index in sorted((change.target, k) for k, change in enumerate(changes) if change.target):
        if index in arriving:
            followers.setdefault(anchor, []).append(span)
        elif changes[index].source and not changes[index].moved:
            anchor = index
    pieces = [(pair.target, span) for span in followers.get(-1, ())]
    for index, change in enumerate(changes):
        if change.source and index not in made:
            pieces.append((pair.source, change.source))
        elif change.target and index in made and index not in arriving:
            pieces.append((pair.target, change.target))
        pieces += [(pair.target, span) for span in followers.get(index, ())]
    return version_of(*pieces)


def differing_parts(first: Version, second: Version, context: int) -> tuple[Version, Version]:
    """Leave out what two versions share at their start and end, but for `context` tokens of each."""
    head = shared_start(first.tokens, second.tokens)
    tail = shared_start(first.tokens[head:][::-1], second.tokens[head:][::-1])
    start, cut = max(head - context, 0), max(tail - context, 0)
    return first.part(start, len(first.tokens) - cut), second.part(start, len(second.tokens) - cut)
