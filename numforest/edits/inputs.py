"""Pairs of dependency trees from whatever the user has: text, spaCy Docs, parser files or a corpus."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import tee
from typing import TYPE_CHECKING, Any, TypeAlias

from numforest.edits.conllu import read_conllu
from numforest.edits.dependencies import DependencyTree
from numforest.edits.enju_heads import read_enju_trees
from numforest.edits.parsed_pairs import TreePair, read_dat, read_questions
from numforest.errors import InputError, TooLargeError
from numforest.files import FilePath, numbered_lines
from numforest.tables.pairs import Layout, Pair, in_step, read_pairs

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.tokens import Span as SpacySpan

TreeInput: TypeAlias = "DependencyTree | Doc | SpacySpan | str | list[str]"

SPACY_MODEL = "en_core_web_sm"
MAX_CHARACTERS = 100_000

_LABEL_HEADINGS = ["label", "goldlabel", "quality", "isduplicate", "entailment", "correct", "class"]
_LABELS = dict.fromkeys(["1", "true", "yes", "positive", "paraphrase", "entailment", "correct"], True)
_LABELS |= dict.fromkeys(
    ["0", "false", "no", "negative", "not_entailment", "neutral", "contradiction"], False
)


def as_tree(side: TreeInput, parser: str = SPACY_MODEL) -> DependencyTree:
    """Return the tree of a side. Text and lists of tokens are parsed by the spaCy pipeline `parser`."""
    if isinstance(side, DependencyTree):
        return side
    if isinstance(side, str | list):
        return next(parse_texts([side], parser))
    return DependencyTree.from_spacy(side)


def parse_texts(texts: Iterable[str | list[str]], parser: str = SPACY_MODEL) -> Iterator[DependencyTree]:
    """Parse texts, or lists of tokens, in batches."""
    pipeline = _load_spacy(parser)
    from spacy.tokens import Doc

    def tokenize(text: str | list[str]) -> Doc:
        _check_length(text)
        if isinstance(text, str):  # spaCy would make a token of every odd blank.
            return pipeline.make_doc(" ".join(text.split()))
        return Doc(pipeline.vocab, words=[token for token in text if token])

    return map(DependencyTree.from_spacy, pipeline.pipe(map(tokenize, texts), batch_size=64))


def _check_length(text: str | list[str], path: FilePath | None = None, line: int | None = None) -> None:
    if (length := len("".join(text))) > MAX_CHARACTERS:
        raise TooLargeError(f"a side has {length:,} characters; the limit is {MAX_CHARACTERS:,}", path, line)


@cache
def _load_spacy(name: str) -> Any:
    try:
        import spacy

        return spacy.load(name, exclude=["ner"])
    except ImportError:
        raise InputError("raw text needs spaCy: pip install spacy, or give CoNLL-U") from None
    except OSError:
        raise InputError(f"spaCy has no pipeline {name!r}: python -m spacy download {SPACY_MODEL}") from None


def read_trees(path: FilePath, documents: bool = False) -> Iterator[DependencyTree]:
    """Read a CoNLL-U or Enju file; standard input is CoNLL-U. See `read_conllu` for `documents`."""
    return read_enju_trees(path) if _first_line(path).startswith("<") else read_conllu(path, documents)


def read_tree_files(
    sources: FilePath, targets: FilePath, labels: FilePath | None = None, documents: bool = False
) -> Iterator[TreePair]:
    """Pair the k-th tree of one file with the k-th of another, and the k-th line of `labels`."""
    trees = in_step(read_trees(sources, documents), read_trees(targets, documents), sources, targets, "trees")
    pairs = (TreePair(source, target, None, str(index)) for index, (source, target) in enumerate(trees))
    if labels is None:
        return pairs
    values = (_label(line, labels, number) for number, line in numbered_lines(labels) if line.strip())
    both: Iterator[tuple[Any, Any]] = in_step(pairs, values, sources, labels, "pairs")
    return (pair._replace(label=value) for pair, value in both)


def read_tree_pairs(
    path: FilePath, layout: Layout | None = None, labelled: bool = False, parser: str = SPACY_MODEL
) -> Iterator[TreePair]:
    """Read one of the parsed corpora, or parse a table of pairs, which needs a label column if `labelled`."""
    first = _first_line(path)
    if first.startswith("<QApairs"):
        return read_questions(path)
    if re.match(r"[0-9]+\t(.*?\t){5}(true|false)\t[-0-9{]", first, re.IGNORECASE):
        return read_dat(path)
    return _parse_table(
        read_pairs(path, layout, {"label": _LABEL_HEADINGS} if labelled else None), path, parser
    )


def _parse_table(table: Iterator[Pair], path: FilePath, parser: str) -> Iterator[TreePair]:
    def sides(row: Pair) -> Sequence[str | list[str]]:
        if row.problem:
            raise InputError(row.problem, path, row.line)
        for side in row.source, row.target:
            _check_length(side, path, row.line)
        return row.source, row.target

    rows, ahead = tee(table)
    trees = parse_texts((side for row in ahead for side in sides(row)), parser)
    for row in rows:
        source, target = next(trees), next(trees)
        yield TreePair(source, target, _label(row.extra[0], path, row.line) if row.extra else None, row.id)


def _label(text: str, path: FilePath, line: int) -> bool:
    label = _LABELS.get(re.sub(r"([.,]0+)?(e\+0+)?$", "", text.strip().lower()))
    if label is None:
        raise InputError(f"the label {text[:40]!r} is not one of {', '.join(_LABELS)}", path, line)
    return label


def _first_line(path: FilePath) -> str:
    """Return the first line that holds anything, or nothing for a pipe, which cannot be read twice."""
    if not os.path.isfile(path):
        return ""
    return next((line.strip() for _, line in numbered_lines(path, "surrogateescape") if line.strip()), "")
