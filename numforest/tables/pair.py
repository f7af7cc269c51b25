"""One row of a user's table."""

from typing import NamedTuple

from numforest.errors import shortened
from numforest.files import DAMAGED, Overlong, is_damaged, mark_damage


class Pair(NamedTuple):
    """A side is text or a list of tokens. Without an id of its own a pair has its position."""

    id: str
    source: str | list[str]
    target: str | list[str]
    line: int
    extra: tuple[str, ...] = ()
    problem: str | None = None


def faulty(id: str, source: str, target: str, line: int, problem: str) -> Pair:
    """Return the pair that keeps the place of a row that cannot be read, with enough of it to know it by."""
    id, source, target, problem = map(_excerpt, (id, source, target, problem))
    return Pair(id, source, target, line, problem=problem)


def checked(pair: Pair) -> Pair:
    """Return `pair`, with a problem if it holds bytes that could not be decoded."""
    source, target = (
        side if isinstance(side, str) else " ".join(side) for side in (pair.source, pair.target)
    )
    if any(map(is_damaged, (pair.id, source, target))):
        return faulty(pair.id, source, target, pair.line, DAMAGED)
    return pair


def _excerpt(text: str) -> str:
    return mark_damage(text[:200] + "…" if isinstance(text, Overlong) else shortened(text))
