"""Any number of pairs in constant memory: chunks go to an executor and come back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from numforest.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK_PAIRS = 128
CHUNK_CHARACTERS = 500_000  # One Egret forest can be as large as a thousand sentences.
IN_FLIGHT = 32


def with_id(position: int, pair: Any) -> tuple[Any, ...]:
    """Return (source, target, id). A pair without an id has its position."""
    if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
        raise InputError(
            f"pair {position} is not (source, target) or (source, target, id), "
            f"but the {type(pair).__name__} {pair!r:.60}"
        )
    return (*pair, str(position))[:3]


def chunked(
    items: Iterable[Item], size: Callable[[Item], int] = lambda item: 0, most_size: int | None = None
) -> Iterator[list[Item]]:
    """Cut `items` into lists, bounded in length and in total `size`. A failure comes after all before it."""
    chunk: list[Item] = []
    total = 0
    try:
        for item in items:
            chunk.append(item)
            total += size(item)
            if len(chunk) == CHUNK_PAIRS or total >= (most_size or CHUNK_CHARACTERS):
                yield chunk
                chunk, total = [], 0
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
