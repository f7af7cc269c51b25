"""An alignment as users see it. It keeps the kernels' arrays, and makes lists of them when asked."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from numforest.alignment.links import PHRASE_LINK, PhraseLinks
from numforest.changes import Change, find_changes
from numforest.changes.change import in_order
from numforest.changes.meaning import Meaning
from numforest.errors import shortened
from numforest.forest import Forest
from numforest.formats.results import FORMAT
from numforest.mapping import Mapping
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


def _spans(array: np.ndarray) -> list[Span]:
    return as_spans(array.tolist())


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
    language: str = field(default="en", repr=False)
    # The likeness of each word's best link, or 0.
    credits: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    _weights: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    _forest: Forest = field(default_factory=lambda: Forest.flat([]), repr=False)
    _mapping: Mapping | None = field(default=None, repr=False)
    _is_source: bool = field(default=True, repr=False)

    @cached_property
    def tree(self) -> Forest:
        if self._mapping is None:
            return self._forest
        return self._mapping.source_tree if self._is_source else self._mapping.target_tree

    @property
    def brackets(self) -> str:
        return self.tree.to_brackets() if self.tokens else ""

    @cached_property
    def tags(self) -> list[str]:
        """The label of each word's own node in the chosen tree."""
        leaves = np.flatnonzero(np.diff(self.tree.child_ptr) == 0)  # Its nodes are in post-order.
        return [self.tree.labels[leaf] for leaf in leaves.tolist()]

    @property
    def nodes(self) -> np.ndarray:
        """The chosen tree's nodes in pre-order, by their numbers in the forest."""
        if self._mapping is None:
            return np.empty(0, np.int64)
        return self._mapping.source_nodes if self._is_source else self._mapping.target_nodes

    @cached_property
    def node_spans(self) -> list[Span]:
        """The span of each node of the chosen tree, in pre-order."""
        return _spans(self._forest.spans[self.nodes])

    @cached_property
    def phrases(self) -> list[Span]:
        """Each span of the chosen tree once."""
        return list(dict.fromkeys(self.node_spans))

    @property
    def overruled(self) -> list[Span]:
        """The phrases that the parser's own best tree lacks."""
        if self._forest.is_tree:
            return []
        best = set(map(tuple, self._forest.spans[self._forest.preorder()].tolist()))
        return [span for span in self.phrases if span not in best]

    @property
    def weights(self) -> list[float]:
        """Each word's share in the side's part of the similarity."""
        return _rounded(self._weights / (self._weights.sum() or 1))

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "tokens": list(self.tokens),
            "offsets": _listed(self.offsets),
            "tree": self.brackets,
            "overruled": _listed(self.overruled),
            "weights": self.weights,
        }


@dataclass(eq=False)
class Alignment:
    """Which phrases and words of two sentences correspond."""

    id: str
    status: str  # "ok", "fallback" (a side had no parse and got a flat tree) or "error"
    message: str | None
    source: Side
    target: Side
    cost: float | None = None
    similarity: float = 0.0
    _links: PhraseLinks = field(default_factory=lambda: np.empty(0, PHRASE_LINK), repr=False)
    _node_links: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64), repr=False)
    _word_links: WordLinks = field(default=_NO_WORD_LINKS, repr=False)
    meaning: Meaning | None = field(default=None, repr=False)  # what the judge found, if it was asked
    # Set on a mirror image: the alignment that was computed, with the sides the other way round.
    _original: "Alignment | None" = field(default=None, repr=False)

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
        """How much of its words' meaning each word link shares. With the weights, this makes `similarity`."""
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

    @property
    def computed(self) -> "Alignment":
        """This alignment in the order in which it was computed: itself, or its mirror image."""
        return self._original or self

    def with_meaning(self, meaning: Meaning) -> "Alignment":
        """Return a copy with the meaning that was found for `computed`."""
        return replace(self, meaning=meaning.mirrored() if self._original else meaning)

    def mirrored(self, message: str | None) -> "Alignment":
        """Return the alignment of the target with the source."""
        links = self._links.copy()
        links[["source_start", "source_end"]] = self._links[["target_start", "target_end"]]
        links[["target_start", "target_end"]] = self._links[["source_start", "source_end"]]
        words = self._word_links
        order = words.targets.argsort(stable=True)
        return replace(
            self,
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
            "source": self.source.to_dict(),
            "target": self.target.to_dict(),
            "links": [
                {
                    "source": [source.start, source.end],
                    "target": [target.start, target.end],
                    "score": score,
                    "compositional": compositional,
                }
                for source, target, score, compositional in self.links
            ],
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
