"""An alignment as users see it. It keeps the kernels' arrays, and makes lists of them when asked."""

from collections import abc
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from numforest.alignment.links import PHRASE_LINK, PhraseLinks
from numforest.alignment.projection import best_span, tokens_under
from numforest.changes import Change, find_changes
from numforest.changes.change import in_order
from numforest.changes.meaning import Meaning
from numforest.errors import InputError, shortened
from numforest.forest import Forest
from numforest.forest.derivation import Derivation, spans_of
from numforest.formats.results import FORMAT
from numforest.text.language import ENGLISH
from numforest.text.spans import Link, Span, as_spans

DIGITS = 4


class Unaligned(NamedTuple):
    source: list[Span]
    target: list[Span]


class WordLinks(NamedTuple):
    """An entry for each word link, in order."""

    sources: np.ndarray
    targets: np.ndarray
    scores: np.ndarray
    likeness: np.ndarray


_NO_WORD_LINKS = WordLinks(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0))
_NO_LINKS, _NO_NODE_LINKS = np.empty(0, PHRASE_LINK), np.empty((0, 2), np.int64)


def _no_tree() -> Derivation:
    return Derivation(Forest.flat([]), np.empty(0, np.int32))


def _listed(spans: list[Span]) -> list[list[int]]:
    return [[span.start, span.end] for span in spans]  # Twice as fast as `list`, which iterates a subclass.


def _rounded(array: np.ndarray) -> list[float]:
    return array.astype(np.float64).round(DIGITS).tolist()


@dataclass(eq=False)
class Side:
    """One sentence of an alignment, with the tree that the alignment chose for it."""

    text: str
    tokens: list[str] = field(default_factory=list)
    offsets: list[Span] = field(default_factory=list, repr=False)
    language: str = field(default=ENGLISH, repr=False)
    # What each word earns towards the similarity: its likeness to its best partner, or 0.
    credits: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    _weights: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    _chosen: Derivation = field(default_factory=_no_tree, repr=False)
    _is_chart: bool = field(default=False, repr=False)

    @property
    def tree(self) -> Forest:
        return self._chosen.tree

    @property
    def brackets(self) -> str:
        return self._chosen.to_brackets() if self.tokens else ""

    @cached_property
    def tags(self) -> list[str]:
        """The label of each word's own node in the chosen tree."""
        return self._chosen.tags

    @property
    def nodes(self) -> np.ndarray:
        """The chosen tree's nodes in pre-order, by their numbers in the forest."""
        return self._chosen.nodes

    @property
    def node_spans(self) -> list[Span]:
        """The span of each node of the chosen tree, in pre-order."""
        return self._chosen.spans

    @cached_property
    def phrases(self) -> list[Span]:
        """Each span of the chosen tree once."""
        return list(dict.fromkeys(self.node_spans))

    @property
    def overruled(self) -> list[Span]:
        """The phrases that the parser's own best tree lacks."""
        forest = self._chosen.forest
        if forest.is_tree or self._is_chart:
            return []
        best = set(spans_of(forest, forest.preorder()))
        return [span for span in self.phrases if span not in best]

    @property
    def weights(self) -> list[float]:
        """Each word's share in the side's part of the similarity."""
        return _rounded(self._weights / (self._weights.sum() or 1))

    def characters(self, tokens: tuple[int, int]) -> Span:
        """Return the place in `text` of a span of tokens, such as one side of a link."""
        start, end = tokens
        return Span(self.offsets[start].start, self.offsets[end - 1].end)

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            **({"language": self.language} if self.tokens else {}),
            "tokens": list(self.tokens),
            "offsets": _listed(self.offsets),
            "tree": self.brackets,
            "overruled": _listed(self.overruled),
            "weights": self.weights,
            "credits": _rounded(self.credits),
        }


# An alignment's cells as a row of a data frame, which hold plain values only.
_COLUMNS: dict[str, abc.Callable[["Alignment"], Any]] = {
    **{name: attrgetter(name) for name in ("id", "status", "message")},
    "source": attrgetter("source.text"),
    "target": attrgetter("target.text"),
    **{name: attrgetter(name) for name in ("similarity", "relation", "confidence", "cost", "model")},
    **{
        f"{side}_{name}": attrgetter(f"{side}.{name}")
        for name in ("language", "tokens")
        for side in ("source", "target")
    },
    **{name: attrgetter(name) for name in ("word_links", "word_scores")},
    "links": lambda alignment: list(map(_link_record, alignment.links)),
    "changes": lambda alignment: [change.to_dict() for change in alignment.changes],
}


def _link_record(link: Link) -> dict[str, Any]:
    source, target, score, compositional = link
    return {
        "source": [source.start, source.end],
        "target": [target.start, target.end],
        "score": score,
        "compositional": compositional,
    }


class Alignment(abc.Mapping[str, Any]):
    """Which phrases and words of two sentences correspond.

    It is also a row with named cells, so that a list of alignments makes a data frame. It is no dataclass,
    since pandas would then take its private arrays for columns.
    """

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(
        self,
        id: str,
        status: str,
        message: str | None,
        source: Side,
        target: Side,
        *,
        model: str | None = None,
        cost: float | None = None,
        similarity: float = 0.0,
        links: PhraseLinks = _NO_LINKS,
        node_links: np.ndarray = _NO_NODE_LINKS,
        word_links: WordLinks = _NO_WORD_LINKS,
    ):
        self.id, self.message = id, message
        self.status = status  # "ok", "fallback" (a side had no parse and got a flat tree) or "error"
        self.source, self.target = source, target
        self.model, self.cost, self.similarity = model, cost, similarity
        self._links, self._node_links, self._word_links = links, node_links, word_links
        self.meaning: Meaning | None = None  # what the judge found, if it was asked
        # Set on a mirror image: the alignment that was computed, with the sides the other way round.
        self._original: Alignment | None = None

    def __repr__(self) -> str:
        names = "id", "status", "message", "source", "target", "cost", "similarity"
        return f"Alignment({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def __getitem__(self, column: str) -> Any:
        return _COLUMNS[column](self)

    def __iter__(self) -> abc.Iterator[str]:
        return iter(_COLUMNS)

    def __len__(self) -> int:
        return len(_COLUMNS)

    def _replace(self, **changes: Any) -> "Alignment":
        """Return a copy without the lists that were made on demand."""
        copy = object.__new__(Alignment)
        vars(copy).update({name: value for name, value in vars(self).items() if not hasattr(Alignment, name)})
        vars(copy).update(changes)
        return copy

    @classmethod
    def failed(cls, id: str, message: str, source_text: str = "", target_text: str = "") -> "Alignment":
        """Return the result that keeps the place of a pair that could not be aligned."""
        return cls(
            shortened(id), "error", message, Side(shortened(source_text)), Side(shortened(target_text))
        )

    @cached_property
    def links(self) -> list[Link]:
        """The phrase links, single words included, by source start and then longest first."""
        links = self._links
        sources = as_spans(zip(links["source_start"].tolist(), links["source_end"].tolist(), strict=True))
        targets = as_spans(zip(links["target_start"].tolist(), links["target_end"].tolist(), strict=True))
        return list(map(Link, sources, targets, _rounded(links["score"]), links["compositional"].tolist()))

    @cached_property
    def unaligned(self) -> Unaligned:
        """The phrases of each chosen tree that are in no link. Their words may still have word links."""
        sources, targets = {link.source for link in self.links}, {link.target for link in self.links}
        return Unaligned(
            [span for span in self.source.phrases if span not in sources],
            [span for span in self.target.phrases if span not in targets],
        )

    @cached_property
    def word_links(self) -> list[tuple[int, int]]:
        """Pairs of token numbers, many to many, in order."""
        return list(zip(self._word_links.sources.tolist(), self._word_links.targets.tolist(), strict=True))

    @cached_property
    def word_scores(self) -> list[float]:
        """How sure each word link is."""
        return _rounded(self._word_links.scores)

    @property
    def word_likeness(self) -> list[float]:
        """How much of its words' meaning each word link shares."""
        return _rounded(self._word_links.likeness)

    @property
    def node_links(self) -> list[tuple[int, int]]:
        """The links between nodes, unary chains unmerged, as positions in each side's `node_spans`."""
        source, target = (
            {node: k for k, node in enumerate(s.nodes.tolist())} for s in (self.source, self.target)
        )
        return sorted((source[i], target[j]) for i, j in self._node_links.tolist())

    @cached_property
    def changes(self) -> list[Change]:
        """What was copied, moved, reworded, dropped and added: in source order, the added last."""
        if self.meaning:
            return self.meaning.changes
        return (
            in_order(map(Change.mirrored, self._original.changes)) if self._original else find_changes(self)
        )

    @property
    def relation(self) -> str | None:
        """The target's meaning against the source's: same, broader, narrower, contradicts or differs."""
        return self.meaning.relation if self.meaning else None

    @property
    def confidence(self) -> float | None:
        """How sure `relation` is, from 0 to 1."""
        return self.meaning.confidence if self.meaning else None

    @property
    def unjudged(self) -> str | None:
        """Why there is no `relation`, although meaning was asked for."""
        return self.meaning.unjudged if self.meaning else None

    def project(self, start: int, end: int, side: str = "source") -> Span | None:
        """Carry the characters `start` to `end` of `side` to the other side. Without links, give None."""
        if side not in ("source", "target"):
            raise InputError(f'the side is "source" or "target", not {side!r}')
        links = self._word_links
        ends = [(self.source, links.sources), (self.target, links.targets)]
        (here, own_tokens), (there, other_tokens) = ends if side == "source" else ends[::-1]
        inside = tokens_under(start, end, here.text, here.offsets)[own_tokens]
        tokens = best_span(inside, other_tokens, links.scores)
        return None if tokens is None else there.characters(tokens)

    @property
    def computed(self) -> "Alignment":
        """This alignment in the order in which it was computed: itself, or its mirror image."""
        return self._original or self

    def with_meaning(self, meaning: Meaning) -> "Alignment":
        """Return a copy with the meaning that was found for `computed`."""
        return self._replace(meaning=meaning.mirrored() if self._original else meaning)

    def mirrored(self, message: str | None) -> "Alignment":
        """Return the alignment of the target with the source."""
        links = self._links.copy()
        links[["source_start", "source_end"]] = self._links[["target_start", "target_end"]]
        links[["target_start", "target_end"]] = self._links[["source_start", "source_end"]]
        words = self._word_links
        order = words.targets.argsort(stable=True)
        return self._replace(
            message=message,
            source=self.target,
            target=self.source,
            _links=links[np.lexsort((-links["source_end"], links["source_start"]))],
            _node_links=self._node_links[:, ::-1],
            _word_links=WordLinks(
                words.targets[order], words.sources[order], words.scores[order], words.likeness[order]
            ),
            _original=self,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the record that `--format jsonl` writes."""
        return {
            "format": FORMAT,
            "id": self.id,
            "status": self.status,
            **({} if self.message is None else {"message": self.message}),
            **({} if self.model is None else {"model": self.model}),
            "source": self.source.to_dict(),
            "target": self.target.to_dict(),
            "links": list(map(_link_record, self.links)),
            "unaligned": {name: _listed(spans) for name, spans in self.unaligned._asdict().items()},
            "word_links": list(map(list, self.word_links)),
            "word_scores": list(self.word_scores),
            "word_likeness": self.word_likeness,
            "cost": None if self.cost is None else round(self.cost, 6),
            "similarity": round(self.similarity, DIGITS),
            **({"relation": self.relation, "confidence": self.confidence} if self.relation else {}),
            **({"unjudged": self.unjudged} if self.unjudged else {}),
            "changes": [change.to_dict() for change in self.changes],
        }

    def to_svg(self, compact: bool = False) -> str:
        """Draw the two trees and their links; if `compact`, narrow enough for a paper."""
        from numforest.view.svg import draw

        return draw(self.to_dict(), compact=compact)

    _repr_svg_ = to_svg
