"""Pairs of whole documents with their sentences' links: PLABA, ArgRewrite, and documents made by a script."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from numforest.datasets.sts import stsb_corpus
from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.text.sentences import sentence_starts

Link = tuple[int, int]


class LinkedDocuments(NamedTuple):
    old: list[str]
    new: list[str]
    links: frozenset[Link]

    def reversed(self) -> "LinkedDocuments":
        return LinkedDocuments(self.new, self.old, frozenset((j, i) for i, j in self.links))


def _split_of(number: int) -> str:
    """Neither corpus comes divided, so the number of the question or of the writer decides."""
    return {1: "dev", 4: "test"}.get(number % 5, "train")


def plaba_corpus(data: FilePath, split: str) -> list[LinkedDocuments]:
    """Read abstracts and their plain-language versions. numforest's own splitter divides each rewrite."""
    path = Path(data, "plaba", "data.json.gz")
    try:
        questions = json.loads("\n".join(line for _, line in numbered_lines(path)))
        return [
            _adapted(abstract["abstract"], rewrites)
            for number, question in questions.items()
            if _split_of(int(number)) == split
            for key, abstract in question.items()
            if key.isdigit()
            for rewrites in abstract["adaptations"].values()
        ]
    except (json.JSONDecodeError, KeyError, AttributeError, TypeError):
        raise InputError("expected PLABA's questions, with their abstracts and adaptations", path) from None


def _adapted(abstract: dict[str, str], rewrites: dict[str, str]) -> LinkedDocuments:
    new: list[str] = []
    links = set()
    for i, key in enumerate(abstract):
        text = rewrites.get(key, "").strip(" _")
        for start, end in pairwise([0, *sentence_starts(text), len(text)]) if text else ():
            links.add((i, len(new)))
            new.append(text[start:end].strip())
    return LinkedDocuments([text.strip() for text in abstract.values()], new, frozenset(links))


def argrewrite_corpus(data: FilePath, split: str) -> list[LinkedDocuments]:
    """Read successive drafts of essays."""
    from python_calamine import CalamineWorkbook

    pairs = []
    for path in sorted(Path(data, "argrewrite", "annotations").glob("*/*/*argrewrite_*.xlsx")):
        if _split_of(int(re.findall(r"argrewrite_(\d+)", path.name)[0])) == split:
            book = CalamineWorkbook.from_path(path)
            old, new = (_draft(book.get_sheet_by_name(f"{age} Draft").to_python()) for age in ("Old", "New"))
            links = frozenset((i, j) for i, (_, partners) in enumerate(old) for j in partners)
            pairs.append(LinkedDocuments([text for text, _ in old], [text for text, _ in new], links))
    if not pairs:
        raise InputError("there are no annotated drafts here", Path(data, "argrewrite", "annotations"))
    return pairs


def _draft(rows: list[list[Any]]) -> list[tuple[str, list[int]]]:
    """Return each sentence, with its partners' numbers from 0."""
    text, partners = rows[0].index("Sentence Content"), rows[0].index("Aligned Index")
    return [
        (str(row[text]).strip(), [int(float(n)) - 1 for n in re.findall(r"[\d.]+", str(row[partners]))])
        for row in rows[1:]
        if row[0] != ""
    ]


def rearranged(pair: LinkedDocuments, rng: random.Random) -> LinkedDocuments:
    """Merge a tenth of the new sentences into the one before, then move a fifth to random places."""
    runs: list[list[int]] = []
    merged = set(rng.sample(range(1, len(pair.new)), round(len(pair.new) / 10))) if pair.new else set()
    for j in range(len(pair.new)):
        if j in merged:
            runs[-1].append(j)
        else:
            runs.append([j])
    for run in rng.sample(runs, round(len(runs) / 5)):
        runs.remove(run)
        runs.insert(rng.randint(0, len(runs)), run)
    places = {j: place for place, run in enumerate(runs) for j in run}
    new = [_merged([pair.new[j] for j in run]) for run in runs]
    return LinkedDocuments(pair.old, new, frozenset((i, places[j]) for i, j in pair.links))


def _merged(sentences: list[str]) -> str:
    text, *others = sentences
    for sentence in others:
        text = f"{text.rstrip('.!? ')}, and {sentence[:1].lower()}{sentence[1:]}"
    return text


def assembled(
    pairs: Sequence[tuple[str, str]], rng: random.Random, sizes: Sequence[int], unpaired: float
) -> Iterator[LinkedDocuments]:
    """Deal pairs of sentences into documents, in one order. The share `unpaired` keeps only one side."""
    left = rng.sample(pairs, len(pairs))
    while left:
        size = rng.choice(sizes)
        old: list[str] = []
        new: list[str] = []
        links = set()
        for source, target in left[-size:]:
            if rng.random() >= unpaired:
                links.add((len(old), len(new)))
                old.append(source)
                new.append(target)
            elif rng.random() < 0.5:
                old.append(source)
            else:
                new.append(target)
        del left[-size:]
        yield LinkedDocuments(old, new, frozenset(links))


def loose_corpus(data: FilePath, split: str) -> list[LinkedDocuments]:
    """Make documents of the STS benchmark's pairs that score 2 to 4, with unpaired sentences between."""
    pairs = [(pair.source, pair.target) for pair in stsb_corpus(data, split) if 2 <= pair.score <= 4]
    return list(assembled(pairs, random.Random(0), sizes=[20], unpaired=0.25))
