"""Which of the matched phrases moved."""

from collections.abc import Container, Sequence

from numforest.changes.aligned import AlignedSide
from numforest.changes.change import Change
from numforest.changes.matching import Match
from numforest.text.spans import travelling_together

_LETTER = 2.0**-20  # of a word's weight, so that all the letters of a side weigh less than one word


def with_moves(matches: Sequence[Match], source: AlignedSide) -> list[tuple[Match, bool]]:
    """Say of each match, given in source order, whether it moved. Copies that moved together become one."""
    staying = _staying(matches, source)
    marked: list[tuple[Match, bool]] = []
    for index, match in enumerate(matches):
        moved = index not in staying
        if moved and marked and marked[-1][1] and _continues(marked[-1][0], match):
            match = _joined(marked.pop()[0], match)
        marked.append((match, moved))
    return marked


def _staying(matches: Sequence[Match], source: AlignedSide) -> Container[int]:
    """Return the matches that stay put if as many words as possible do or, of equals, as many letters."""
    starts = [match.target.start for match in matches]
    if starts == sorted(starts):
        return range(len(matches))
    # For each match: the weight of the heaviest ordered chain that ends with it, and the match before.
    weights: list[float] = []
    previous: list[int] = []
    for match, start in zip(matches, starts, strict=True):
        heaviest, before = 0.0, -1
        for earlier, weight in enumerate(weights):
            if weight > heaviest and starts[earlier] < start:
                heaviest, before = weight, earlier
        letters = sum(map(len, source.tokens[match.source.start : match.source.end]))
        weights.append(heaviest + match.source.length + match.target.length + _LETTER * letters)
        previous.append(before)
    staying, last = set(), weights.index(max(weights))
    while last >= 0:
        staying.add(last)
        last = previous[last]
    return staying


def _continues(first: Match, second: Match) -> bool:
    touch = first.source.end == second.source.start and first.target.end == second.target.start
    return touch and first.copied and second.copied


def _joined(first: Match, second: Match) -> Match:
    spans = first.source.joined(second.source), first.target.joined(second.target)
    return Match(*spans, min(first.score, second.score), copied=True)


def move_runs(changes: Sequence[Change]) -> list[list[int]]:
    """Group the moved changes that travelled together, such as a clause and a rewording inside it."""
    return travelling_together(
        [change.source and change.target for change in changes], [change.moved for change in changes]
    )
