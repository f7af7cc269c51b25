"""Treebanks brought to one convention: the Penn Treebank's, with hyphenated words split and no NML."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from numforest.files import FilePath
from numforest.forest import Forest
from numforest.formats import read_forests
from numforest.text.spans import Span

# Only some treebanks have these, so the others would contradict them.
_UNWRAPPED = {"NML", "ROOT", "TOP", "TITLE", "HEADING", "CAPTION", "CODE"}
_RELABELLED = {"CIT": "PRN", "REF": "NP", "EDITED": "FRAG", "EQUA": "X", "SYM": "X", "XXX": "X"}
_MASC_BRACKETS = {"<bracket>": "[", "<$$bracket>": "]", "<curly>": "{", "<$$curly>": "}"}
_BRACKET_TAGS = dict.fromkeys("([{", "-LRB-") | dict.fromkeys(")]}", "-RRB-")


class Tree(NamedTuple):
    tokens: list[str]
    tags: list[str]
    phrases: dict[Span, str]  # each span's unary chain from the top down, such as "S VP"


def without(tree: Tree, dropped: set[int]) -> Tree:
    """Remove tokens. Phrases left with the same words become one chain."""
    before = list(accumulate((k not in dropped for k in range(len(tree.tokens))), initial=0))
    phrases: dict[Span, str] = {}
    for (start, end), chain in sorted(tree.phrases.items(), key=lambda item: item[0][0] - item[0][1]):
        if (span := Span(before[start], before[end])).length:
            phrases[span] = " ".join(dict.fromkeys(f"{phrases.get(span, '')} {chain}".split()))
    kept = [k for k in range(len(tree.tokens)) if k not in dropped]
    return Tree([tree.tokens[k] for k in kept], [tree.tags[k] for k in kept], phrases)


def as_example(forest: Forest) -> Tree:
    """Return the best tree of `forest` as tags and labelled spans."""
    tree = forest.best_tree()
    tags = [""] * len(tree.tokens)
    phrases: dict[Span, str] = {}
    pending = [tree.root]
    while pending:
        node = pending.pop()
        label, span = tree.labels[node], Span(*tree.spans[node].tolist())
        children = tree.alternatives(node)[0][0]
        pending += children
        if not children:
            tags[span.start] = label if label.startswith("-") else re.split("[-=]", label)[0]
        elif label not in _UNWRAPPED:
            phrases[span] = f"{phrases.get(span, '')} {_RELABELLED.get(label, label)}".strip()
    if len(tags) > 1:
        phrases.setdefault(Span(0, len(tags)), "ROOT")
    return Tree(list(tree.tokens), tags, phrases)


def _tidied(tree: Tree) -> Tree:
    """Undo the markup in MASC's words and tags."""
    tokens = [_MASC_BRACKETS.get(t, t).replace("RSQUO", "'").replace("$$", "/") for t in tree.tokens]
    tags, quotes = [], 0
    for token, tag in zip(tokens, tree.tags, strict=True):
        if tag == '"':
            tag, quotes = ("``", "''")[quotes % 2], quotes + 1
        tags.append(_BRACKET_TAGS.get(token, tag))
    return without(
        Tree(tokens, tags, tree.phrases), {k for k, tag in enumerate(tags) if tag in ("CODE", "SU")}
    )


def read_treebank(path: FilePath) -> Iterator[Tree]:
    """Yield each tree of a parser file or treebank; one that is nothing but markup has no tokens."""
    for forest in read_forests(path):
        yield _tidied(as_example(forest)) if forest.tokens and not forest.fallback else Tree([], [], {})
