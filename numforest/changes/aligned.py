"""What finding changes reads of an `Alignment`."""

from collections.abc import Sequence
from typing import Protocol

from numforest.text.spans import Link, Span


class AlignedSide(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def tokens(self) -> list[str]: ...
    @property
    def offsets(self) -> list[Span]: ...
    @property
    def tags(self) -> list[str]: ...
    @property
    def language(self) -> str: ...
    def characters(self, tokens: Span) -> Span: ...


class AlignedPair(Protocol):
    @property
    def source(self) -> AlignedSide: ...
    @property
    def target(self) -> AlignedSide: ...
    @property
    def links(self) -> Sequence[Link]: ...
    @property
    def word_links(self) -> Sequence[tuple[int, int]]: ...
    @property
    def word_scores(self) -> Sequence[float]: ...


def text_of(side: AlignedSide, span: Span) -> str:
    """Return a span of tokens as the user wrote it."""
    start, end = side.characters(span)
    return side.text[start:end]
