"""Any number of pairs in constant memory: chunks go to an executor and come back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from operator import length_hint
from typing import Any, TypeVar

from numforest.errors import InputError
from numforest.forest import Forest
from numforest.models import Sentence, Text

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK_PAIRS = 128
_CHUNK_WORDS = 10_000
_WORD_PAIRS_A_WORD = 100  # Scoring this many pairs of words takes about as long as encoding one word.
_BYTES_A_WORD = 5
IN_FLIGHT = 32


def with_id(position: int, pair: Any) -> tuple[Any, ...]:
    """Return (source, target, id). A pair without an id has its position."""
    if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
        raise InputError(
            f"pair {position} is not (source, target) or (source, target, id), "
            f"but the {type(pair).__name__} {pair!r:.60}"
        )
    return (*pair, str(position))[:3]


def share_of_chunk(sides: Sequence[Any]) -> float:
    """Estimate a pair's work, where 1 fills a chunk. Two sides of 1,000 words do so alone."""
    n, m = _n_words(sides[0]), _n_words(sides[1])
    return (n + m + n * m / _WORD_PAIRS_A_WORD) / _CHUNK_WORDS


def _n_words(side: Any) -> float:
    if isinstance(side, str):  # Counting bytes serves scripts without spaces too.
        return len(side.encode(errors="replace")) / _BYTES_A_WORD
    words = side.tokens if isinstance(side, Forest | Sentence | Text) else side
    return length_hint(words)


def chunked(items: Iterable[Item], share: Callable[[Item], float]) -> Iterator[list[Item]]:
    """Cut `items` into lists, each ended by its length or when the items' `share`s add up to 1.

    A failure comes after all before it.
    """
    chunk: list[Item] = []
    total = 0.0
    try:
        for item in items:
            chunk.append(item)
            total += share(item)
            if len(chunk) == CHUNK_PAIRS or total >= 1:
                yield chunk
                chunk, total = [], 0.0
    except Exception:
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


def tasks(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Callable[[], Result]]:
    """Bind `work` to each item. Given as an argument, an item's tuples could pass for Dask's own tasks."""
    return (partial(work, item) for item in items)


def in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], in_flight: Callable[[], int]
) -> Iterator[Result]:
    """Like `Executor.map`, which would read all of `items` at once. A failure comes after all before it."""
    pending: deque[Future[Result]] = deque()
    try:
        for submitted in _futures(submit, items):
            pending.append(submitted)
            while pending and (pending[0].done() or len(pending) >= in_flight()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _futures(submit: Callable[[Item], Future[Result]], items: Iterable[Item]) -> Iterator[Future[Result]]:
    try:
        for item in items:
            yield submit(item)
    except Exception as error:
        failure: Future[Result] = Future()
        failure.set_exception(error)
        yield failure
