"""The inputs of a run, as one stream of raw pairs that are cheap to read and to send to a worker."""

import hashlib
import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numforest.files import byte_blocks
from numforest.formats import RawForest, split_forests
from numforest.tables.binary import is_parquet, is_workbook
from numforest.tables.pairs import Layout, Pair, checked, in_step, read_pairs, read_parallel

_QUICKLY_READ = 20_000_000  # bytes
_PARSER_OUTPUT = re.compile(r"\s*(<\?xml|<sentence\b|\(\s*[A-Z1]*\s*\([A-Z]+ .*\)\)|sentence \d+ :$)")


class ParsedPair(NamedTuple):
    id: str
    source: RawForest
    target: RawForest


RawPair = Pair | ParsedPair


@dataclass(frozen=True)
class OnePair:
    source: str
    target: str
    paths = ()

    def __iter__(self) -> Iterator[RawPair]:
        yield checked(Pair("0", self.source, self.target, 0))

    def count(self) -> int:
        return 1


@dataclass(frozen=True)
class Table:
    paths: tuple[str] = field(repr=False)
    layout: Layout

    def __iter__(self) -> Iterator[RawPair]:
        return read_pairs(self.paths[0], self.layout)

    def count(self) -> int:
        """Count the pairs, or in a large text file the lines, which is near enough for a progress bar."""
        path = self.paths[0]
        if (
            os.path.getsize(path) < _QUICKLY_READ
            or is_parquet(start := next(byte_blocks(path)))
            or is_workbook(start)
        ):
            return _count(self)
        return sum(block.count(b"\n") or block.count(b"\r") for block in byte_blocks(path))


@dataclass(frozen=True)
class ParallelTexts:
    paths: tuple[str, str] = field(repr=False)

    def __iter__(self) -> Iterator[RawPair]:
        for pair in read_parallel(*self.paths):
            if pair.line == 1 and any(_PARSER_OUTPUT.match(str(side)) for side in (pair.source, pair.target)):
                logging.getLogger("numforest").warning(
                    "This text looks like a parser's output, which belongs in --forest-s and --forest-t."
                )
            yield pair

    def count(self) -> int:
        """Count the pairs, and so refuse unequal files before any is aligned."""
        return _count(self)


@dataclass(frozen=True)
class ParallelForests:
    paths: tuple[str, str] = field(repr=False)
    format: str | None

    def __iter__(self) -> Iterator[RawPair]:
        sources, targets = (split_forests(path, self.format) for path in self.paths)
        for position, (source, target) in enumerate(in_step(sources, targets, *self.paths, "sentences")):
            yield ParsedPair(str(position), source, target)

    def count(self) -> int:
        """Count the pairs, and so refuse unequal files before any is aligned."""
        return _count(self)


# The repr of each says how its files are read, but not where they are: a resumed run may find them elsewhere.
Corpus = OnePair | Table | ParallelTexts | ParallelForests


def _count(pairs: Iterable[RawPair]) -> int:
    """Read the pairs without the notices, which the run's own reading will give."""
    log = logging.getLogger("numforest")
    log.disabled = True
    try:
        return sum(1 for _ in pairs)
    finally:
        log.disabled = False


def describe_inputs(corpus: Corpus) -> dict[str, Any]:
    """Return what a journal keeps of a run's input, by the names that a refusal will use."""
    digests = []
    for path in corpus.paths:
        with open(path, "rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return {"input": digests, "input options": repr(corpus)}
