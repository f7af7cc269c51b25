"""Claims with the sources that they should follow from: QAGS and WiCE."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines

QAGS_SETS = {"cnndm": "CNN/DM", "xsum": "XSum"}

Item = TypeVar("Item")


class Summary(NamedTuple):
    article: str
    sentences: list[str]
    supported: list[bool]


class CitedClaim(NamedTuple):
    claim: str
    source: list[str]
    label: str  # "supported", "partially_supported" or "not_supported"
    evidence: list[frozenset[int]]  # Any one of these sets is a right answer.
    tokens: list[str]  # of a sub-claim
    unsupported: list[bool]  # for each of its tokens


def qags_corpus(data: FilePath, name: str, split: str) -> list[Summary]:
    """Even lines are `dev`, odd ones `test`. A sentence is supported if two of its three readers say so."""

    def summary(record: Any) -> Summary:
        sentences = record["summary_sentences"]
        votes = [
            sum(answer["response"] == "yes" for answer in sentence["responses"]) for sentence in sentences
        ]
        return Summary(
            record["article"], [sentence["sentence"] for sentence in sentences], [n >= 2 for n in votes]
        )

    return _records(Path(data, "qags", f"mturk_{name}.jsonl.gz"), summary)[split == "test" :: 2]


def wice_corpus(data: FilePath, split: str, part: str = "claim") -> list[CitedClaim]:
    """Read whole claims, or with the `part` "non_supported_tokens" sub-claims whose tokens are labelled."""

    def claim(record: Any) -> CitedClaim:
        evidence = [frozenset(map(int, numbers)) for numbers in record["supporting_sentences"] if numbers]
        tokens = record.get("claim_tokens", []), record.get("non_supported_spans", [])
        return CitedClaim(record["claim"], record["evidence"], record["label"], evidence, *tokens)

    return _records(Path(data, "wice", part, f"{split}.jsonl.gz"), claim)


def _records(path: Path, build: Callable[[Any], Item]) -> list[Item]:
    items = []
    for number, line in numbered_lines(path):
        try:
            if line.strip():
                items.append(build(json.loads(line)))
        except (ValueError, KeyError, TypeError):
            raise InputError("this is not a whole record of the corpus", path, number) from None
    return items
