"""Dependency trees from the `head` attributes of Enju's phrases."""

import re
from collections.abc import Iterator

from numforest.edits.dependencies import DependencyTree
from numforest.errors import InputError
from numforest.files import FilePath
from numforest.formats.enju import EnjuParse, read_parses

# A `base` such as -YEAR- or p-PERIOD-m stands for many words, and is no lemma.
_PLACEHOLDER = re.compile("-[A-Z]+-")
_VERB_COMPLEMENTS = {"NP": "OBJ", "VP": "VC"}


def read_enju_trees(path: FilePath) -> Iterator[DependencyTree]:
    """Yield the head tree of each sentence's best parse.

    Each fragment has a root, and so has each word of a failed parse. An edge is SUB, OBJ, VC or ROOT
    where the MST parser would say so, and else is named after Enju's schema.
    """
    return map(_head_tree, read_parses(path))


def _head_tree(parse: EnjuParse) -> DependencyTree:
    tree = parse.tree
    attributes = parse.words or [{} for _ in tree.tokens]
    tags = [word.get("pos", "X") for word in attributes]
    edges, heads = ["ROOT"] * len(tags), [0] * len(tags)
    head_words: list[int] = []
    for node, phrase in enumerate(parse.phrases):
        children = tree.alternatives(node)[0][0]
        named = [child for child in children if parse.phrases[child].get("id") == phrase.get("head", "")]
        if len(children) > 1 and len(named) != 1:
            problem = (
                f"the head of <cons> {phrase.get('id')} is {phrase.get('head')!r}, not one of its children"
            )
            raise InputError(problem, *tree.origin or ())
        word = head_words[(named or children)[0]] if len(children) else int(tree.spans[node, 0])
        head_words.append(word)
        for child in children:
            if (dependent := head_words[child]) != word:
                heads[dependent] = word + 1
                edges[dependent] = _edge(phrase.get("schema", "dep"), tags[word], tree.labels[child])
    bases = [word.get("base", "") for word in attributes]
    lemmas = [None if _PLACEHOLDER.search(base) else base for base in bases]
    return DependencyTree.from_columns(tree.tokens, tags, edges, heads, lemmas)


def _edge(schema: str, head_tag: str, category: str) -> str:
    if schema == "head_comp" and head_tag.startswith(("VB", "MD")):
        return _VERB_COMPLEMENTS.get(category, schema)
    return "SUB" if schema == "subj_head" else schema
