"""Sides that come as other libraries' objects. None of those libraries is imported here."""

import sys
from typing import Any

from numforest.forest import Forest
from numforest.forest.brackets import escape
from numforest.models import Text
from numforest.text.language import ENGLISH
from numforest.text.spans import as_spans

_SAYS_NOTHING = ("", ENGLISH, "xx", "mul")


def is_spacy_text(side: object) -> bool:
    tokens = sys.modules.get("spacy.tokens")
    return tokens is not None and isinstance(side, tokens.Doc | tokens.Span)


def is_nltk_tree(side: object) -> bool:
    trees = sys.modules.get("nltk.tree")
    return trees is not None and isinstance(side, trees.Tree)


def spacy_text(side: Any) -> Text:
    """Keep the tokens of a Doc or a Span. Offsets count from the start of its own text."""
    origin = side[0].idx if len(side) else 0
    offsets = as_spans((token.idx - origin, token.idx - origin + len(token)) for token in side)
    return Text(side.text, [token.text for token in side], offsets)


def spacy_languages(side: Any) -> tuple[str, ...]:
    """Return the language of the pipeline, if that says anything: people load an English one for any text."""
    return () if side.vocab.lang in _SAYS_NOTHING else (side.vocab.lang,)


def nltk_forest(tree: Any) -> Forest:
    """Read a tree as its brackets would be read. A leaf is a word or, from a chunker, (word, tag)."""
    closing = object()
    pieces, waiting = [], [tree]
    while waiting:
        item = waiting.pop()
        if item is closing:
            pieces.append(")")
        elif is_nltk_tree(item):
            pieces.append("(" + _bracket_safe(item.label()) if str(item.label()) else "(")
            waiting += [closing, *reversed(item)]
        elif isinstance(item, tuple) and len(item) == 2:
            pieces.append(f"({_bracket_safe(item[1])} {_bracket_safe(item[0])})")
        else:
            pieces.append(_bracket_safe(item))
    return Forest.from_brackets(" ".join(pieces))


def _bracket_safe(word: object) -> str:
    """Treebanks have already written their brackets as -LRB-."""
    return escape(str(word)) if word not in ("-LRB-", "-RRB-") else str(word)
