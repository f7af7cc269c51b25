"""From checked sides to sentences that a model can score, on threads and each only once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

from numforest.alignment.symmetry import compare
from numforest.models import Model, Sentence, Text
from numforest.models.interface import Mapper

Checked = Text | Sentence

# Pairs that a joint encoder reads at once.
_JOINED_AT_ONCE = 32


@contextmanager
def on_threads(threads: int) -> Iterator[Mapper]:
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map if threads > 1 else _map_at_once
    finally:
        pool.shutdown(cancel_futures=True)


def _map_at_once(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """A network that takes turns with other work loses its place in the CPU's cache, and runs slower."""
    return list(map(work, items))


def prepared(sides: Sequence[Checked], model: Model, threads: int) -> Iterator[Sentence]:
    """Yield each side as soon as it is ready. One that another model has prepared keeps its forest."""
    work = [_work_left(side, model) for side in sides]
    texts = {_key(side): side for side in work if isinstance(side, Text)}
    if not texts:
        yield from work  # type: ignore[misc]
        return
    ready: dict[Hashable, Sentence] = {}
    with on_threads(threads) as mapper:
        fresh = iter(model.prepare(list(texts.values()), mapper))
        for given, side in zip(sides, work, strict=True):
            if isinstance(side, Sentence):
                yield side
                continue
            if (key := _key(side)) not in ready:
                ready[key] = next(fresh)
            if isinstance(given, Sentence):
                given.twins[model.fingerprint] = ready[key]
            yield ready[key]


def prepared_pairs(
    pairs: Sequence[tuple[Checked, Checked]], model: Model, threads: int
) -> Iterator[tuple[Sentence, Sentence]]:
    """Prepare the sides, then let a joint encoder read each pair in its fixed order."""
    sentences = prepared([side for pair in pairs for side in pair], model, threads)
    apart = zip(sentences, sentences, strict=True)
    while batch := list(islice(apart, _JOINED_AT_ONCE)):
        filled = [pair for pair in batch if pair[0].tokens and pair[1].tokens]
        ordered = [
            (second, first) if compare(first, second) > 0 else (first, second) for first, second in filled
        ]
        joined = iter(model.join(ordered))
        for pair in batch:
            if pair[0].tokens and pair[1].tokens:
                first, second = next(joined)
                pair = (second, first) if compare(*pair) > 0 else (first, second)
            yield pair


def _work_left(side: Checked, model: Model) -> Checked:
    if isinstance(side, Text) or side.model == model.fingerprint or not side.tokens:
        return side
    twin = side.twins.get(model.fingerprint)
    return twin or Text(side.text, side.tokens, side.offsets, side.forest, side.language)


def _key(text: Text) -> Hashable:
    return text.text, tuple(text.offsets), id(text.forest), text.language
