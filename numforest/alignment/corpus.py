"""Aligning any number of pairs in constant memory: chunks go to an executor and come back in order."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from numforest.alignment.aligner import Aligner
from numforest.alignment.inputs import ParsedPair, RawPair
from numforest.alignment.output import Writer
from numforest.alignment.result import Alignment
from numforest.alignment.settings import Settings
from numforest.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK_PAIRS = 128
CHUNK_CHARACTERS = 500_000  # One Egret forest can be as large as a thousand sentences.
IN_FLIGHT = 32


_loading = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """An aligner on its way to a worker. Unpickling an Aligner loads its model, even on Dask's scheduler."""

    settings: Settings
    device: str
    threads: int
    signature: str

    @classmethod
    def of(cls, aligner: Aligner) -> "Recipe":
        return cls(aligner.settings, aligner.device, aligner.threads, aligner.signature)

    def align_batch(self, pairs: Sequence[Any]) -> list[Alignment]:
        with _loading:  # A process keeps its model, so of a worker's threads only the first loads it.
            aligner = Aligner(settings=self.settings, device=self.device, threads=self.threads)
        if aligner.signature != self.signature:
            raise InputError(
                f"a worker has another model or version: {aligner.signature}, not {self.signature}"
            )
        return aligner.align_batch(pairs)


def align_stream(
    aligner: Aligner, pairs: Iterable[Any], executor: Executor | None = None, in_flight: int | None = None
) -> Iterator[Alignment]:
    """Yield an alignment for each (source, target) or (source, target, id), lazily and in order.

    At most `in_flight` chunks are on `executor` at a time. A pair without an id has its position.
    """
    chunks = chunked(_with_id(pair, position) for position, pair in enumerate(pairs))
    batches: Iterator[list[Alignment]]
    if executor is None:
        batches = map(aligner.align_batch, chunks)
    else:
        work = tasks(Recipe.of(aligner).align_batch, chunks)
        batches = in_order(executor.submit, work, lambda: in_flight or IN_FLIGHT)
    for batch in batches:
        yield from batch


def _with_id(pair: Any, position: int) -> tuple[Any, ...]:
    if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
        raise InputError(f"pair {position} is not (source, target) or (source, target, id): {pair!r:.60}")
    return (*pair, str(position))[:3]


def chunked(items: Iterable[Item], size: Callable[[Item], int] = lambda item: 0) -> Iterator[list[Item]]:
    """Cut `items` into lists, bounded in length and in total `size`."""
    chunk: list[Item] = []
    total = 0
    for item in items:
        chunk.append(item)
        total += size(item)
        if len(chunk) == CHUNK_PAIRS or total >= CHUNK_CHARACTERS:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def characters(pair: RawPair) -> int:
    if isinstance(pair, ParsedPair):
        return sum(len(text) for side in (pair.source, pair.target) for _, text in side.record)
    return len(pair.source) + len(pair.target)


def tasks(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Callable[[], Result]]:
    """Bind `work` to each item. Given as an argument, an item's tuples could pass for Dask's own tasks."""
    return (partial(work, item) for item in items)


def in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], in_flight: Callable[[], int]
) -> Iterator[Result]:
    """Like `Executor.map`, which would read all of `items` at once."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            while pending and (pending[0].done() or len(pending) >= in_flight()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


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
