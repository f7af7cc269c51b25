"""A worker's task: a chunk of raw pairs to finished output."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from numforest.alignment import Alignment
from numforest.alignment.aligner import Recipe
from numforest.alignment.stream import share_of_chunk
from numforest.errors import InputError
from numforest.runs.inputs import ParsedPair, RawPair
from numforest.runs.writers import Writer
from numforest.tables.pairs import Pair

_CHUNK_OF_PARSES = 500_000  # characters; one Egret forest can be as large as a thousand sentences
_LONG_PAIR = 0.35  # of a chunk: about 500 words a side


class Finished(NamedTuple):
    """A chunk's output. `statuses` counts each of its pairs once, a failed one as "error"."""

    data: bytes
    statuses: Counter[str]
    errors: list[str]


@dataclass(frozen=True)
class Job(ABC):
    """Turns raw pairs into finished output. All that holds the GIL is in here, and so in the workers."""

    recipe: Recipe

    statuses: ClassVar[tuple[str, ...]] = ("ok", "error")  # as the closing count lists them

    @property
    def signature(self) -> str:
        """All that decides the output, besides the input and the format. A resumed run must have the same."""
        return self.recipe.signature

    @abstractmethod
    def share_of_chunk(self, pair: RawPair) -> float:
        """Estimate a pair's work, where 1 fills a chunk."""

    def needs_much_memory(self, chunk: Sequence[RawPair]) -> bool:
        return False

    @abstractmethod
    def __call__(self, chunk: Sequence[RawPair]) -> Finished: ...


@dataclass(frozen=True)
class AlignJob(Job):
    write: Writer

    statuses = ("ok", "fallback", "error")

    @property
    def signature(self) -> str:
        return super().signature + " links" * (self.write.links and self.write.format == "text")

    def share_of_chunk(self, pair: RawPair) -> float:
        if isinstance(pair, ParsedPair):
            return characters(pair) / _CHUNK_OF_PARSES
        return share_of_chunk((pair.source, pair.target))

    def needs_much_memory(self, chunk: Sequence[RawPair]) -> bool:
        return any(self.share_of_chunk(pair) > _LONG_PAIR for pair in chunk if isinstance(pair, Pair))

    def __call__(self, chunk: Sequence[RawPair]) -> Finished:
        built = [_build(pair) for pair in chunk]
        sound = [pair for pair in built if not isinstance(pair, Alignment)]
        aligned = iter(self.recipe.align_batch(sound))
        alignments = [pair if isinstance(pair, Alignment) else next(aligned) for pair in built]
        return Finished(
            "".join(map(self.write, alignments)).encode(errors="replace"),
            Counter(alignment.status for alignment in alignments),
            [
                describe_error(pair, a.message)
                for pair, a in zip(chunk, alignments, strict=True)
                if a.status == "error"
            ],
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


def describe_error(pair: RawPair, message: str | None) -> str:
    place = "" if isinstance(pair, ParsedPair) or not pair.line else f" (line {pair.line})"
    return f"pair {pair.id!r:.100}{place}: {message}"


def characters(pair: RawPair) -> int:
    if isinstance(pair, ParsedPair):
        return sum(len(text) for side in (pair.source, pair.target) for _, text in side.record)
    return len(pair.source) + len(pair.target)
