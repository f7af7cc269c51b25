"""The two similarity corpora: interpretable STS (aligned chunks) and the STS benchmark (graded pairs)."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, product
from pathlib import Path

from numforest.datasets.splits import hold_out
from numforest.datasets.word_corpora import WordLinks
from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.text.spans import Span, as_spans

ISTS_SETS = ("headlines", "images")

_GROUP = re.compile(r"([0-9 ]+)<==>([0-9 ]+)//\s*(\S+)\s*//\s*([0-5](?:\.[0-9]*)?|NIL)\s*//.*")


@dataclass(frozen=True)
class ChunkGroup:
    """Aligned tokens, counted from 0. A side may join several chunks, not always adjacent ones."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    type: str
    score: float


@dataclass(frozen=True)
class ChunkPair:
    """A pair of interpretable STS. Unaligned chunks are in no group."""

    name: str
    source: list[str]
    target: list[str]
    source_chunks: list[Span]
    target_chunks: list[Span]
    groups: list[ChunkGroup] = field(default_factory=list)

    @property
    def links(self) -> WordLinks:
        """Every token pair of every group."""
        return frozenset(link for group in self.groups for link in product(group.source, group.target))


@dataclass(frozen=True)
class GradedPair:
    """A pair of the STS benchmark: plain text, a score from 0 to 5, and its source set, such as `MSRvid`."""

    origin: str
    source: str
    target: str
    score: float


def ists_corpus(data: FilePath, name: str, split: str) -> list[ChunkPair]:
    """Read `train`, `dev` or `test` of one of `ISTS_SETS`, with its gold chunks."""
    stem = "test/STSint.testinput" if split == "test" else "train/STSint.input"
    return hold_out(read_ists(Path(data, "ists", f"{stem}.{name}.wa")), split)


def read_ists(path: FilePath) -> list[ChunkPair]:
    """Read a `.wa` file of gold alignments, and the two files of gold chunks beside it."""
    stem = Path(path).with_suffix("")
    sources, targets = (_read_chunks(f"{stem}.sent{side}.chunk.txt") for side in (1, 2))
    if len(sources) != len(targets):
        problem = f"has {len(targets)} sentences, but the first sentences number {len(sources)}"
        raise InputError(problem, f"{stem}.sent2.chunk.txt")
    pairs = [
        ChunkPair(f"{stem.suffix[1:]}:{number}", source[0], target[0], source[1], target[1])
        for number, (source, target) in enumerate(zip(sources, targets, strict=True), 1)
    ]
    _add_groups(pairs, path)
    return pairs


def stsb_corpus(data: FilePath, split: str) -> list[GradedPair]:
    """Read `train`, `dev` or `test` of the STS benchmark."""
    path = Path(data, "stsb", f"sts-{split}.csv")
    pairs = []
    for number, line in numbered_lines(path):
        cells = line.split("\t")
        if len(cells) >= 7 and re.fullmatch(r"[0-5](\.[0-9]*)?", cells[4]):
            pairs.append(GradedPair(cells[1], cells[5], cells[6], float(cells[4])))
        elif line.strip():
            raise InputError(
                "expected seven tab-separated columns, the fifth a score of 0 to 5", path, number
            )
    if not pairs:
        raise InputError("there are no sentence pairs here", path)
    return pairs


def _read_chunks(path: str) -> list[tuple[list[str], list[Span]]]:
    sentences = []
    for number, line in numbered_lines(path):
        if not (text := " ".join(line.split())):
            continue
        if not (text.startswith("[ ") and text.endswith(" ]")):
            raise InputError("expected chunks written as [ a b ] [ c ]", path, number)
        chunks = [chunk.split() for chunk in text[2:-2].split(" ] [ ")]
        spans = as_spans(pairwise(accumulate(map(len, chunks), initial=0)))
        sentences.append(([token for chunk in chunks for token in chunk], spans))
    return sentences


def _add_groups(pairs: list[ChunkPair], path: FilePath) -> None:
    """Fill each pair's groups from a `.wa` file, which only looks like XML."""
    blocks, inside = 0, False
    for number, line in numbered_lines(path):
        if line.strip() in ("<alignment>", "</alignment>"):
            inside = line.strip() == "<alignment>"
            blocks += inside
        elif inside and line.strip() and blocks <= len(pairs):
            if not (match := _GROUP.fullmatch(line)):
                raise InputError("expected a line like 1 2 <==> 3 // EQUI // 5 // comment", path, number)
            source, target = (tuple(int(n) - 1 for n in side.split()) for side in match.group(1, 2))
            if min(source, default=-1) < 0 or min(target, default=-1) < 0:
                continue
            pair = pairs[blocks - 1]
            if max(source) >= len(pair.source) or max(target) >= len(pair.target):
                raise InputError("a token number lies past the end of its sentence", path, number)
            pair.groups.append(ChunkGroup(source, target, match[3], float(match[4].replace("NIL", "0"))))
    if blocks != len(pairs) or not pairs:
        raise InputError(f"has {blocks} alignments for {len(pairs)} chunked pairs", path)
