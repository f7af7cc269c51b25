"""The inputs of a run, as one stream of raw pairs that are cheap to read and to send to a worker."""

import hashlib
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numforest.files import open_bytes
from numforest.formats import RawForest, split_forests
from numforest.tables.pairs import Layout, Pair, checked, in_step, read_pairs, read_parallel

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
        """Count lines, which is near enough for a progress bar."""
        with open_bytes(self.paths[0]) as stream:
            return sum(not line.isspace() for line in stream)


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
        return sum(1 for _ in read_parallel(*self.paths))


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
        return sum(1 for _ in self)


# The repr of each says how its files are read, but not where they are: a resumed run may find them elsewhere.
Corpus = OnePair | Table | ParallelTexts | ParallelForests


def describe_inputs(corpus: Corpus) -> dict[str, Any]:
    """Return what a journal keeps of a run's input, by the names that a refusal will use."""
    digests = []
    for path in corpus.paths:
        with open(path, "rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return {"input": digests, "input options": repr(corpus)}
