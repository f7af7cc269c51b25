"""One sentence of a parser's file, cut out but not yet understood."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from numforest.errors import InputError
from numforest.forest import Forest

# A piece of a file, and the number of the line on which it starts.
Piece = tuple[int, str]
Lines = Iterator[Piece]
Record = list[Piece]

NO_PARSE = "no successful parse"


class RawForest(NamedTuple):
    """A sentence's text in a file: cheap to cut out and to pickle, so that a worker can build it."""

    builder: Callable[[Record], Forest]
    record: Record
    path: str

    @property
    def line(self) -> int:
        return self.record[0][0]

    def build(self) -> Forest:
        """Return the forest, or raise an InputError that names the file and the line."""
        try:
            return self.builder(self.record).with_details(origin=(self.path, self.line))
        except InputError as error:
            raise error.at(self.path, error.line or self.line) from None


def unparsed(words: Sequence[str], reason: str = NO_PARSE) -> Forest:
    """Return the flat tree that keeps the place of a sentence without a parse."""
    return Forest.flat(list(words)).with_details(fallback=reason)


def pack_parses(parses: Sequence[tuple[int, Forest]], log_scores: Sequence[float] | None) -> Forest:
    """Pack a k-best list of (line, tree)."""
    first_line, first = parses[0]
    if len(parses) == 1:
        return first
    for line, tree in parses[1:]:
        if tree.tokens != first.tokens:
            raise InputError(
                f"this parse has other words than the first of its list, on line {first_line}", line=line
            )
    return Forest.pack([tree for _, tree in parses], log_scores)


def read_score(text: str, line: int) -> float:
    """Read a finite number."""
    try:
        score = float(text)
        if math.isfinite(score):
            return score
    except ValueError:
        pass
    raise InputError(f"expected a finite score, found {excerpt(text)}", line=line)


def excerpt(text: str) -> str:
    """Quote the start of a user's text for a message, with control characters escaped."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:40] + "…")
