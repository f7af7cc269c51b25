"""Tokens to an encoder's word pieces, long texts to overlapping windows, and many texts to batches."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from tokenizers import Tokenizer

from numforest.models.interface import Mapper
from numforest.text.spelling import is_pictograph, plain

# The pieces that stand for one token. A longer token, such as a hash, is represented by its two ends.
MOST_PIECES = 24
# A thread's task is a quarter of the work, within these sizes. Less than the first is not worth a thread.
SMALL_GROUP, LARGE_GROUP = 64, 512

Item = TypeVar("Item")
Result = TypeVar("Result")


class Window(NamedTuple):
    """Tokens `start` to `end` are encoded together, and this window answers for `first` to `last`."""

    start: int
    first: int
    last: int
    end: int


def windows(lengths: Sequence[int], room: int) -> Iterator[Window]:
    """Cover tokens of `lengths` pieces each, keeping context on both sides of every cut."""
    before = list(accumulate(lengths, initial=0))
    margin, n, first = room // 8, len(lengths), 0
    while first < n:
        start = bisect_left(before, before[first] - margin)
        end = bisect_right(before, before[start] + room) - 1
        last = n if end == n else bisect_right(before, before[end] - margin) - 1
        yield Window(start, first, last := max(last, first + 1), max(end, last))
        first = last


class Pieces:
    """Splits each token alone, so that indices always refer to the user's tokens."""

    def __init__(self, tokenizer: Tokenizer):
        self.tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A user's "[SEP]" is text.
        sample = tokenizer.encode("a", "a")
        first, second = (
            [k for k, found in enumerate(sample.sequence_ids) if found == side] for side in (0, 1)
        )
        self.opening = sample.ids[: first[0]]
        self.between = sample.ids[first[-1] + 1 : second[0]]
        self.closing = sample.ids[second[-1] + 1 :]
        # No vocabulary has this mark.
        self.unknown = tuple(tokenizer.encode("\u2e2e", add_special_tokens=False).ids)
        self._unknown_ids = {tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}
        self.of = lru_cache(maxsize=1 << 14)(self._split)

    @classmethod
    def load(cls, path: Path) -> "Pieces":
        return cls(Tokenizer.from_file(str(path)))

    def _split(self, token: str) -> tuple[int, ...]:
        ids = self.tokenizer.encode(" " + plain(token), add_special_tokens=False).ids
        if len(ids) > MOST_PIECES:
            ids = ids[: MOST_PIECES // 2] + ids[-MOST_PIECES // 2 :]
        return tuple(ids) or self.unknown

    def unread(self, tokens: Sequence[str]) -> list[int]:
        """Return the places of tokens that the encoder lacks, and of emoji, which it takes to be alike."""
        return [
            place
            for place, token in enumerate(tokens)
            if not token.isascii()
            and (not self._unknown_ids.isdisjoint(self.of(token)) or any(map(is_pictograph, token)))
        ]

    def frame(self, *sides: Sequence[tuple[int, ...]]) -> tuple[list[int], list[int]]:
        """Return the encoder's input for one side or two, and each piece's token number (-1 for a marker)."""
        ids, owners, token = list(self.opening), [-1] * len(self.opening), 0
        for number, side in enumerate(sides, 1):
            markers = self.closing if number == len(sides) else self.between
            ids += chain(*side, markers)
            for pieces in side:
                owners += [token] * len(pieces)
                token += 1
            owners += [-1] * len(markers)
        return ids, owners


def runs_within(items: Iterable[Item], sizes: Iterable[int], budget: int) -> Iterator[list[Item]]:
    """Cut `items` into runs whose sizes sum to at most `budget`. A larger item is a run by itself."""
    run: list[Item] = []
    total = 0
    for item, size in zip(items, sizes, strict=True):
        if run and total + size > budget:
            yield run
            run, total = [], 0
        run.append(item)
        total += size
    if run:
        yield run


def in_groups(
    work: Callable[[list[Item]], list[Result]], items: Sequence[Item], sizes: Sequence[int], mapper: Mapper
) -> Iterator[Result]:
    """Give each item's result. `sizes` count pieces or tokens.

    The encoder empties the CPU's cache, after which the other steps take up to four times as long for the
    first item as for the next.
    """
    groups = list(runs_within(items, sizes, min(max(SMALL_GROUP, sum(sizes) // 4), LARGE_GROUP)))
    return chain.from_iterable((mapper if len(groups) > 1 else map)(work, groups))


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices of like length, each group at most `budget` in size once padded."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        end = start + max(1, budget // lengths[order[start]])
        yield order[start:end]
        start = end
