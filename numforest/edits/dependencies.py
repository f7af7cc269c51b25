"""Dependency trees as flat arrays, checked once when they are built."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import simplemma

from numforest.errors import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.tokens import Span as SpacySpan


_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
# With those that OntoNotes and the English Web Treebank added. Most punctuation is its own tag.
_PENN_TAG = re.compile(
    r"CC|CD|DT|EX|FW|IN|JJ[RS]?|LS|MD|NNP?S?|PDT|POS|PRP\$?|RB[RS]?|RP|SYM|TO|UH|VB[DGNPZ]?|WDT|WP\$?|WRB"
    r"|ADD|AFX|GW|HYPH|NFP|XX|_SP|-[LR][RSC]B-|[.,:$#()\"]|``|''"
)
_NO_TAG = ("", "_")


class HeadError(InputError):
    """Heads that make no tree. `word` counts from 0, so that a reader can name its line."""

    word = 0


@dataclass(frozen=True)
class DependencyTree:
    """The words of one or more sentences, each with a lemma, a tag, an edge label and a head.

    `heads` counts from 0, and a sentence's root has -1. Build one with `from_columns` or `from_spacy`.
    """

    words: tuple[str, ...]
    lemmas: tuple[str, ...]
    tags: tuple[str, ...]
    edges: tuple[str, ...]
    heads: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def from_columns(
        cls,
        words: Sequence[str],
        tags: Sequence[str],
        edges: Sequence[str],
        heads: Sequence[int],
        lemmas: Sequence[str | None] | None = None,
    ) -> "DependencyTree":
        """Build a tree from a treebank's columns, where heads count from 1 and a root has 0.

        Lemmas are lower-cased, and missing ones are looked up as English.
        """
        lemmas = [None] * len(words) if lemmas is None else lemmas
        for name, column in {"tags": tags, "edge labels": edges, "heads": heads, "lemmas": lemmas}.items():
            if len(column) != len(words):
                raise InputError(f"{len(words)} words have {len(column)} {name}")
        parents = tuple(int(head) - 1 for head in heads)
        _check_heads(words, parents)
        lowered = [(lemma or _lemmatize(word)).lower() for word, lemma in zip(words, lemmas, strict=True)]
        return cls(tuple(words), tuple(lowered), tuple(tags), tuple(edges), parents)

    @classmethod
    def from_spacy(cls, doc: "Doc | SpacySpan") -> "DependencyTree":
        """Build a tree from a parsed `Doc` or a `Span` of one. Whitespace is not a word."""
        tokens = [token for token in doc if not token.is_space]
        if not all(token.has_dep() for token in tokens):
            raise InputError("this spaCy Doc has no parse; use a pipeline with a parser")
        numbers = {token.i: number for number, token in enumerate(tokens, 1)}
        return cls.from_columns(
            [token.text for token in tokens],
            choose_tags([token.tag_ for token in tokens], [token.pos_ for token in tokens]),
            [token.dep_ for token in tokens],
            [next((numbers[up.i] for up in token.ancestors if up.i in numbers), 0) for token in tokens],
            [token.lemma_ for token in tokens],
        )

    @classmethod
    def join(cls, trees: Iterable["DependencyTree"]) -> "DependencyTree":
        """Put sentences side by side, each keeping its root."""
        words: list[str] = []
        lemmas: list[str] = []
        tags: list[str] = []
        edges: list[str] = []
        heads: list[int] = []
        for tree in trees:
            heads += [head if head < 0 else head + len(words) for head in tree.heads]
            words += tree.words
            lemmas += tree.lemmas
            tags += tree.tags
            edges += tree.edges
        return cls(tuple(words), tuple(lemmas), tuple(tags), tuple(edges), tuple(heads))


def choose_tags(own: Sequence[str], universal: Sequence[str]) -> list[str]:
    """Return a sentence's tags: its own if they are Penn's, else the universal ones.

    Word classes are told from those two sets, and the tags of German or Czech treebanks belong to neither.
    """
    is_penn = all(tag in _NO_TAG or _PENN_TAG.fullmatch(tag) for tag in own)
    return [
        common if tag in _NO_TAG or (not is_penn and common in _UNIVERSAL_TAGS) else tag
        for tag, common in zip(own, universal, strict=True)
    ]


def _lemmatize(word: str) -> str:
    return simplemma.lemmatize(word.lower(), "en") if word else word


def _check_heads(words: Sequence[str], heads: Sequence[int]) -> None:
    """Climb from each word until a root or an earlier climb is met, so that no word is visited twice."""
    climbed_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while word >= 0 and climbed_from[word] < 0:
            if not -1 <= heads[word] < len(heads):
                problem = f"has the head {heads[word] + 1}, but heads run from 0 to {len(heads)} here"
                raise _head_error(words, word, problem)
            climbed_from[word] = start
            word = heads[word]
        if word >= 0 and climbed_from[word] == start:
            raise _head_error(words, word, "is its own ancestor: the heads form a cycle")


def _head_error(words: Sequence[str], word: int, problem: str) -> HeadError:
    error = HeadError(f"word {word + 1} ({words[word]!r}) {problem}")
    error.word = word
    return error
