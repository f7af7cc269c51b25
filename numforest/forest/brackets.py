"""Penn brackets, read and written without recursion."""

import re
from collections.abc import Sequence
from functools import lru_cache

from numforest.errors import InputError
from numforest.forest.checks import Ints

Node = tuple[str, int, int]
Alternative = tuple[int, Sequence[int], float]

_OUTER_LABELS = {"", "ROOT", "TOP", "S1"}
# A whole leaf, an opening bracket with its label, a closing bracket, or a bare word.
_PIECE = re.compile(r"\(\s*([^\s()]*)(?:\s+([^\s()]+)\s*\))?|(\))|([^\s()]+)", re.ASCII)
_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")
# Besides brackets, a token may hold a blank or a terminal's escape, be empty, or look like an escape itself.
_UNSAFE = re.compile(r"[\x00-\x20\x7f-\x9f()]|-(?=LRB|RRB|U\+)|\A\Z", re.ASCII)
_UNSAFE_IN_LABEL = re.compile(r"[\x00-\x20\x7f-\x9f()]|\A\Z|\A-(?=NONE-\Z)", re.ASCII)
_BY_CODE = [*range(0x21), ord("-"), *range(0x7F, 0xA0)]
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "": "-U+-"} | {chr(code): f"-U+{code:02X}-" for code in _BY_CODE}
_ORIGINALS = {escape: original for original, escape in _ESCAPES.items()}
_ESCAPE = re.compile("|".join(map(re.escape, _ORIGINALS)))


def unescape(word: str) -> str:
    """Turn `-LRB-` and the other escapes of `escape` back into what they stand for."""
    return _ESCAPE.sub(lambda found: _ORIGINALS[found[0]], word) if "-" in word else word


def escape(word: str, unsafe: re.Pattern[str] = _UNSAFE) -> str:
    """Return `word` with no bracket or blank, in a form that `unescape` undoes."""
    return word if word.isalnum() else unsafe.sub(lambda found: _ESCAPES[found[0]], word)


def _category(label: str) -> str:
    return label if label.isalnum() or label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def read_tree(text: str) -> tuple[list[str], list[Node], list[Alternative]]:
    """Return the tokens, nodes (in post-order) and alternatives of one bracketed tree."""
    tokens: list[str] = []
    nodes: list[Node] = []
    alternatives: list[Alternative] = []
    open_phrases: list[tuple[str, list[int]]] = []
    siblings: list[int] = []
    finished = just_opened = False
    for label, word, closing, bare_word in _PIECE.findall(text.removeprefix("\ufeff")):
        if closing and not open_phrases:
            raise InputError("a closing bracket has no opening bracket")
        if finished:
            raise InputError(f"expected one tree, but {bare_word or '(' + label!r} follows its last bracket")
        if bare_word and not open_phrases:
            raise InputError(f"a tree starts with an opening bracket, not with {bare_word[:40]!r}")
        if closing:
            children = siblings
            label, siblings = open_phrases.pop()
            if not open_phrases and label in _OUTER_LABELS:
                label = "ROOT"
            elif just_opened and label:
                raise InputError(f"({label}) holds no word; a leaf is written (TAG word)")
            if children:
                siblings.append(len(nodes))
                alternatives.append((len(nodes), children, 0.0))
                nodes.append((_category(label), nodes[children[0]][1], len(tokens)))
        elif not word and not bare_word:
            open_phrases.append((label, siblings))
            siblings = []
        elif label != "-NONE-":
            siblings.append(len(nodes))
            alternatives.append((len(nodes), (), 0.0))
            nodes.append((bare_word or _category(label), len(tokens), len(tokens) + 1))
            tokens.append(unescape(word or bare_word))
        finished, just_opened = not open_phrases, not (closing or word or bare_word)
    if open_phrases:
        raise InputError(f"the tree ends with {len(open_phrases)} of its brackets still open")
    if not finished:
        raise InputError("expected a bracketed tree, but found no text")
    return tokens, nodes, alternatives


def write_tree(tokens: list[str], labels: list[str], nodes: Ints, closings: Ints) -> str:
    """Write a tree from its nodes in pre-order and the number of brackets that close after each."""
    words, openings = map(escape, tokens), [_opening(labels[node]) for node in nodes.tolist()]
    pieces = [
        f"{opening} {next(words)}{')' * count}" if count else opening
        for opening, count in zip(openings, closings.tolist(), strict=True)
    ]
    return " ".join(pieces) or "(())"


@lru_cache(maxsize=1024)
def _opening(label: str) -> str:
    return "(" + escape(label, _UNSAFE_IN_LABEL)
