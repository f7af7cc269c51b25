"""A worker's task: a chunk of raw pairs to finished output."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numforest.alignment import Alignment
from numforest.alignment.aligner import Recipe
from numforest.errors import InputError
from numforest.runs.inputs import ParsedPair, RawPair
from numforest.runs.writers import Writer


class Finished(NamedTuple):
    """A chunk's output."""

    data: bytes
    statuses: Counter[str]
    errors: list[str]


@dataclass(frozen=True)
class Job:
    """Turns raw pairs into finished output. All that holds the GIL is in here, and so in the workers."""

    recipe: Recipe
    write: Writer

    def __call__(self, chunk: Sequence[RawPair]) -> Finished:
        built = [_build(pair) for pair in chunk]
        sound = [pair for pair in built if not isinstance(pair, Alignment)]
        aligned = iter(self.recipe.align_batch(sound))
        alignments = [pair if isinstance(pair, Alignment) else next(aligned) for pair in built]
        return Finished(
            "".join(map(self.write, alignments)).encode(errors="replace"),
            Counter(alignment.status for alignment in alignments),
            [_describe(pair, a) for pair, a in zip(chunk, alignments, strict=True) if a.status == "error"],
        )


def _build(pair: RawPair) -> tuple[Any, Any, str] | Alignment:
    """Return a pair for `align_batch`, or the alignment that says why there is none."""
    if isinstance(pair, ParsedPair):
        try:
            return pair.source.build(), pair.target.build(), pair.id
        except InputError as error:
            return Alignment.failed(pair.id, str(error))
    if pair.problem:
        return Alignment.failed(pair.id, pair.problem, str(pair.source), str(pair.target))
    return pair.source, pair.target, pair.id


def _describe(pair: RawPair, failed: Alignment) -> str:
    place = "" if isinstance(pair, ParsedPair) or not pair.line else f" (line {pair.line})"
    return f"pair {pair.id!r}{place}: {failed.message}"


def characters(pair: RawPair) -> int:
    if isinstance(pair, ParsedPair):
        return sum(len(text) for side in (pair.source, pair.target) for _, text in side.record)
    return len(pair.source) + len(pair.target)
