"""The parsed paraphrase, entailment and answer selection corpora of Heilman and Smith (2010)."""

from pathlib import Path

from numforest.edits.inputs import read_tree_pairs
from numforest.edits.parsed_pairs import TreePair

FILES = {
    "paraphrase": "msrp/parsed-mst/par_{}.dat",
    "entailment": "rte/parsed-mst/{}Data.dat",
    "answers": "trecqa/parsed-mst/{}-less-than-40.xml",
}


def parsed_path(data: Path, task: str, split: str) -> Path:
    return data / FILES[task].format(split)


def parsed_corpus(data: Path, task: str, split: str) -> list[TreePair]:
    """Read `train`, `dev` or `test` of a task's corpus."""
    return list(read_tree_pairs(parsed_path(data, task, split)))
