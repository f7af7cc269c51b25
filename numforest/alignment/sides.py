"""Checking what users give as a side of a pair, and keeping a pair within the limits."""

from collections.abc import Sequence
from dataclasses import replace

from numforest.errors import InputError, TooLargeError
from numforest.forest import Forest
from numforest.mapping import table_bytes
from numforest.models import Sentence, Text
from numforest.text.spans import as_spans
from numforest.text.tokens import joined_offsets, split_at_spaces, tokenize

SideInput = str | Sequence[str] | Forest | Sentence

MOST_TOKENS = 1000
MOST_CHARACTERS = 50_000
MOST_BYTES = 1 << 30
MOST_ALTERNATIVE_PAIRS = 10**9
# What a model's tables of costs and scores take for each pair of nodes, beside the kernel's own.
_MODEL_BYTES = 16
_REMEDY = "for whole documents, use `numforest diff`"


def as_text(side: str | Sequence[str] | Forest, tokenized: bool) -> Text:
    """Tokenise a side if need be, and refuse one that is past a limit."""
    if isinstance(side, str):
        _check_characters(side)
        offsets = split_at_spaces(side) if tokenized else tokenize(side)
        text = Text(side, [side[start:end] for start, end in offsets], offsets)
    elif isinstance(side, Forest) and side.text is not None and side.offsets is not None:
        text = Text(side.text, list(side.tokens), as_spans(side.offsets), side)
    else:
        tokens = side.tokens if isinstance(side, Forest) else side
        if not isinstance(tokens, list | tuple) or not all(isinstance(token, str) for token in tokens):
            raise InputError(
                f"expected text, a list of tokens, a Forest or a prepared sentence, not {side!r:.60}"
            )
        _check_characters(joined := " ".join(tokens))
        text = Text(joined, list(tokens), joined_offsets(tokens), side if isinstance(side, Forest) else None)
    if len(text.tokens) > MOST_TOKENS:
        problem = f"a side has {len(text.tokens):,} tokens, and the limit is {MOST_TOKENS:,}; {_REMEDY}"
        raise TooLargeError(problem, *(text.forest.origin or () if text.forest is not None else ()))
    return text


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
