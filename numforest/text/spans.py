"""Stretches of a sequence, and links between two of them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple


class Span(NamedTuple):
    """The tokens or characters from `start` up to, but without, `end`. It equals and prints as a pair."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def indices(self) -> range:
        return range(self.start, self.end)

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def joined(self, other: "Span") -> "Span":
        """Return the least span that holds both."""
        return Span(min(self.start, other.start), max(self.end, other.end))

    def __repr__(self) -> str:
        return f"({self.start}, {self.end})"


class Link(NamedTuple):
    """Two phrases that correspond, as spans of tokens."""

    source: Span
    target: Span
    score: float
    compositional: bool  # False for a link that the two trees forbid, such as a moved phrase's


# The same spans recur in every sentence. Sharing them spares the garbage collector a tenth of a lexical run.
shared_span = lru_cache(maxsize=1 << 14)(Span)


def as_spans(pairs: Iterable[Sequence[int]]) -> list[Span]:
    """Turn `(start, end)` pairs into spans."""
    return list(starmap(shared_span, pairs))


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """Return the length of the longest start that two sequences share."""
    shortest = min(len(first), len(second))
    return next((place for place in range(shortest) if first[place] != second[place]), shortest)


def travelling_together(
    destinations: Sequence[Sequence[int] | None], moved: Sequence[bool]
) -> list[list[int]]:
    """Group the positions of the moved phrases that are neighbours both before and after.

    `destinations` has each phrase's span on the other side. A phrase with None parts no neighbours.
    """
    paired = [index for index, span in enumerate(destinations) if span]
    arrivals = sorted((span[0], index) for index, span in enumerate(destinations) if span)
    rank = {index: place for place, (_, index) in enumerate(arrivals)}
    runs: list[list[int]] = []
    for before, index in zip([-1, *paired], paired, strict=False):
        if not moved[index]:
            continue
        if runs and runs[-1][-1] == before and rank[index] == rank[before] + 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs
