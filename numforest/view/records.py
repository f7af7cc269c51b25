"""What every view reads from a record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numforest.errors import InputError
from numforest.forest.brackets import read_tree
from numforest.text.spans import Span, shared_span

Record = dict[str, Any]

SIDES = ("source", "target")

# Controls, marks that reorder the text around them, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class Phrase:
    """A unary chain of the chosen tree, under its top label."""

    label: str
    position: int  # Among the phrases of its side.
    height: int  # 0 for a word.
    children: list[int]  # Their positions.


def printable(text: str) -> str:
    """Return `text`, at the same length, with nothing that could act on a terminal or break a file."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def characters(side: Record, tokens: Sequence[int]) -> Span:
    """Return the place in a side's text of a span of its tokens."""
    start, end = tokens
    return Span(side["offsets"][start][0], side["offsets"][end - 1][1])


def text_of(side: Record, tokens: Sequence[int]) -> str:
    return side["text"][slice(*characters(side, tokens))]


def phrases_of(record: Record, side: str) -> dict[Span, Phrase]:
    """Return the phrases of a side's tree, children before parents. A record stores the tree as brackets."""
    n_tokens = len(record[side]["tokens"])
    if not n_tokens:
        return {}
    try:
        tokens, nodes, alternatives = read_tree(record[side]["tree"])
    except InputError as error:
        raise InputError(f"the {side} tree of pair {record['id']!r}: {error.problem}") from None
    if len(tokens) != n_tokens:
        raise InputError(f"the {side} tree of pair {record['id']!r} has {len(tokens)} words, not {n_tokens}")
    phrases: dict[Span, Phrase] = {}
    of_node: list[Phrase] = []
    for (label, start, end), (_, children, _) in zip(nodes, alternatives, strict=True):
        if len(children) == 1:
            phrase = of_node[children[0]]
            if label != "ROOT":
                phrase.label = label
        else:
            phrase = Phrase(label, len(phrases), 0, [])
            phrases[shared_span(start, end)] = phrase
            for node in children:
                child = of_node[node]
                phrase.children.append(child.position)
                if child.height >= phrase.height:
                    phrase.height = child.height + 1
        of_node.append(phrase)
    return phrases
