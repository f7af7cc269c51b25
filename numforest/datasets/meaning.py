"""Corpora of pairs labelled for meaning: gzipped, tab-separated, with a header and no quoting."""

from pathlib import Path
from typing import NamedTuple

from numforest.errors import InputError
from numforest.files import numbered_lines


class LabelledPair(NamedTuple):
    source: str
    target: str
    label: str
    note: str  # the corpus's fourth column: an id, a part or a kind


def read_labelled(path: Path) -> list[LabelledPair]:
    pairs = []
    for number, line in numbered_lines(path):
        cells = line.split("\t")
        if len(cells) < 4 and line.strip():
            raise InputError("expected two sentences, a label and a note, between tabs", path, number)
        if number > 1 and line.strip():
            pairs.append(LabelledPair(*cells[:4]))
    return pairs


def paws_corpus(data: Path, split: str) -> list[LabelledPair]:
    """Read `dev` or `test` of PAWS-Wiki. The label is 1 for the same meaning, else 0."""
    return read_labelled(data / "paws-wiki" / f"{split}.tsv.gz")


def refuted_corpus(data: Path, split: str) -> list[LabelledPair]:
    """Read contradictions from wiki-refuted: part 0 is `test`, part 1 `dev`, and the rest `train`."""
    parts = {"test": "0", "dev": "1", "train": "234"}[split]
    return [pair for pair in read_labelled(data / "wiki-refuted" / "pairs.tsv.gz") if pair.note in parts]


def passives_corpus(data: Path, split: str) -> list[LabelledPair]:
    """Read MultiNLI's passives: `entailment` if the roles are kept. Even ones are `dev`, odd ones `test`."""
    pairs = read_labelled(data / "multinli" / "role-swaps.tsv.gz")
    return [pair for pair in pairs if pair.note == "passive"][split == "test" :: 2]


def edited_corpus(data: Path) -> list[LabelledPair]:
    """Read the training pairs of Wikipedia entailment whose hypothesis is an edit of its premise."""
    return read_labelled(data / "wiki-nli" / "edit_premise-train.tsv.gz")
