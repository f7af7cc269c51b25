"""The paper's 33 counts over an edit sequence."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from numforest.edits.dependencies import DependencyTree
from numforest.edits.search import OPERATIONS, Edit, EditSequence

# Penn and Universal tags. Proper nouns are nouns too.
TAG_CLASSES = {
    "noun": "NN.*|NOUN|PROPN",
    "proper noun": "NNP.*|PROPN",
    "pronoun": "PRP.*|PRON",
    "verb": "VB.*|VERB|AUX",
    "number": "CD|NUM",
    "modifier": "JJ.*|RB.*|ADJ|ADV",
}
# The labels of the MST parser, then Stanford's, spaCy's and Universal Dependencies'. In MST's trees VC
# joins an auxiliary and its verb; the others draw that edge the other way, as aux.
EDGE_CLASSES = {
    "subject": "SUB|SBJ|[ncx]subj.*",
    "object": "[di]?obj(:.*)?|dative",
    "verb complement": "VC|[cx]comp(:.*)?|aux.*",
    "root": "root",
}
_UNEDITED = ("number", "verb", "noun", "proper noun")

EDIT_FEATURES = (
    "edits",
    *OPERATIONS,
    "relabels keeping the tag",
    "relabels keeping the lemma",
    "relabels between noun and pronoun",
    "relabels of a proper noun",
    "relabels changing a number",
    "inserts: noun or verb",
    "inserts: proper noun",
    "deletes: noun or verb",
    "deletes: proper noun",
    *(f"deletes: {name}" for name in EDGE_CLASSES),
    *(f"edge relabels: {name}" for name in EDGE_CLASSES),
    "unedited",
    *(f"unedited: {name}" for name in _UNEDITED),
    "no sequence found",
)
_COLUMNS = {name: column for column, name in enumerate(EDIT_FEATURES)}


@lru_cache(1024)
def tag_classes(tag: str) -> frozenset[str]:
    return frozenset(name for name, tags in TAG_CLASSES.items() if re.fullmatch(tags, tag, re.IGNORECASE))


@lru_cache(1024)
def edge_classes(edge: str) -> frozenset[str]:
    return frozenset(name for name, edges in EDGE_CLASSES.items() if re.fullmatch(edges, edge, re.IGNORECASE))


def edit_features(source: DependencyTree, sequence: EditSequence) -> np.ndarray:
    """Return the counts named in EDIT_FEATURES for the edits that were made to `source`."""
    if not sequence.found:
        names = ["no sequence found"]
    else:
        names = [name for edit in sequence.edits for name in _counted(edit)]
        edited = {edit.node.id for edit in sequence.edits if not edit.op.startswith("INSERT")}
        for word, tag in enumerate(source.tags):
            if word not in edited:
                names += [
                    "unedited",
                    *(f"unedited: {name}" for name in _UNEDITED if name in tag_classes(tag)),
                ]
    return np.bincount(np.array([_COLUMNS[name] for name in names], int), minlength=len(EDIT_FEATURES))


def _counted(edit: Edit) -> Iterator[str]:
    yield from ("edits", edit.op)
    old, new = edit.node, edit.new or edit.node
    before, after = tag_classes(old.tag), tag_classes(new.tag)
    if edit.op.startswith(("INSERT", "DELETE")):
        kind = "inserts" if edit.new else "deletes"
        if after & {"noun", "verb"}:
            yield f"{kind}: noun or verb"
        if "proper noun" in after:
            yield f"{kind}: proper noun"
        if not edit.new:
            yield from (f"deletes: {name}" for name in edge_classes(old.edge))
    elif edit.op == "RELABEL-EDGE":
        yield from (f"edge relabels: {name}" for name in edge_classes(old.edge) | edge_classes(new.edge))
    elif edit.op == "RELABEL-NODE":
        if old.tag == new.tag:
            yield "relabels keeping the tag"
        if old.lemma == new.lemma:
            yield "relabels keeping the lemma"
        if {"noun", "pronoun"} <= before | after:
            yield "relabels between noun and pronoun"
        if "proper noun" in before | after:
            yield "relabels of a proper noun"
        if "number" in before & after and numbers_differ(old.lemma, new.lemma):
            yield "relabels changing a number"


def numbers_differ(first: str, second: str) -> bool:
    """Whether two numerals differ by over 5%. Numbers in words differ if their spellings do."""
    try:
        return not math.isclose(float(first.replace(",", "")), float(second.replace(",", "")), rel_tol=0.05)
    except ValueError:
        return first != second
