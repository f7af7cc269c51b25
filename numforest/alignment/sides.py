"""Checking what users give as a side of a pair, and keeping a pair within the limits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from numforest.alignment.objects import is_nltk_tree, is_spacy_text, nltk_forest, spacy_languages, spacy_text
from numforest.errors import InputError, TooLargeError
from numforest.forest import Forest
from numforest.mapping import table_bytes
from numforest.models import Sentence, Text
from numforest.text.language import identify_among
from numforest.text.spans import as_spans
from numforest.text.tokens import joined_offsets, split_at_spaces, tokenize

# A spaCy Doc or Span and an NLTK Tree are sides too. They iterate, and naming them would import them.
SideInput = str | Iterable[Any] | Forest | Sentence

MOST_TOKENS = 1000
MOST_CHARACTERS = 50_000
MOST_BYTES = 1 << 30
MOST_ALTERNATIVE_PAIRS = 10**9
# What a model's tables of costs and scores take for each pair of nodes, beside the kernel's own.
_MODEL_BYTES = 16
_REMEDY = "for whole documents, use `numforest diff`"


def as_text(side: Any, tokenized: bool, languages: Sequence[str] = ()) -> Text:
    """Tokenise a side if need be, and refuse one that is past a limit.

    Its language is one of `languages`, or any if there are none.
    """
    forest = nltk_forest(side) if is_nltk_tree(side) else side if isinstance(side, Forest) else None
    if isinstance(side, str):
        _check_characters(side := str(side))
        language = identify_among(side, languages)
        offsets = split_at_spaces(side) if tokenized else tokenize(side, language)
        text = Text(side, [side[start:end] for start, end in offsets], offsets, None, language)
    else:
        if is_spacy_text(side):
            text, languages = spacy_text(side), languages or spacy_languages(side)
        elif forest is not None and forest.text is not None and forest.offsets is not None:
            text = Text(forest.text, list(forest.tokens), as_spans(forest.offsets), forest)
        else:
            tokens = _tokens(side if forest is None else forest.tokens)
            text = Text(" ".join(tokens), tokens, joined_offsets(tokens), forest)
        if forest is None or forest.text is None:
            _check_characters(text.text)
        text = text._replace(language=identify_among(text.text, languages))
    if len(text.tokens) > MOST_TOKENS:
        problem = f"a side has {len(text.tokens):,} tokens, and the limit is {MOST_TOKENS:,}; {_REMEDY}"
        raise TooLargeError(problem, *(text.forest.origin or () if text.forest is not None else ()))
    return text


def _tokens(side: Any) -> list[str]:
    tokens = side.tolist() if isinstance(side, np.ndarray) else side
    kind = type(side).__name__
    if isinstance(tokens, list | tuple):
        others = [type(token).__name__ for token in tokens if not isinstance(token, str)]
        if not others:
            return list(tokens)
        kind = f"a {kind} that holds {others[0]}"
    raise InputError(
        "expected text, a list of tokens, a Forest, a prepared sentence, a spaCy Doc or Span, or an NLTK "
        f"Tree, not {kind}: {side!r:.60}"
    )


def _check_characters(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise TooLargeError(
            f"a side has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,} characters or "
            f"{MOST_TOKENS:,} tokens; {_REMEDY}"
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"character {error.start} of a side is not valid Unicode") from None


def _bytes_needed(source: Forest, target: Forest) -> int:
    return table_bytes(source, target) + _MODEL_BYTES * source.n_nodes * target.n_nodes


def within_budget(source: Sentence, target: Sentence) -> tuple[Sentence, Sentence, tuple[str, str]]:
    """Prune the larger forest by max-marginals until the pair fits, and say what was pruned."""
    forests = [source.forest, target.forest]
    while (
        _bytes_needed(*forests) > MOST_BYTES
        or forests[0].n_edges * forests[1].n_edges > MOST_ALTERNATIVE_PAIRS
    ):
        for k in sorted((0, 1), key=lambda k: -forests[k].n_edges):
            if (pruned := forests[k].prune_to(forests[k].n_edges // 2)).n_edges < forests[k].n_edges:
                forests[k] = pruned
                break
        else:
            raise TooLargeError(
                f"trees of {forests[0].n_nodes:,} and {forests[1].n_nodes:,} nodes need "
                f"{_bytes_needed(*forests) >> 20:,} MB, and the limit is {MOST_BYTES >> 20:,} MB",
                *(source.forest.origin or ()),
            )
    (source, source_note), (target, target_note) = map(_with_forest, (source, target), forests)
    return source, target, (source_note, target_note)


def _with_forest(sentence: Sentence, forest: Forest) -> tuple[Sentence, str]:
    if forest is sentence.forest:
        return sentence, ""
    note = f"pruned from {sentence.forest.n_edges:,} to {forest.n_edges:,} alternatives to fit the size limit"
    return replace(sentence, forest=forest), note
