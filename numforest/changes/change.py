"""One change."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from numforest.text.spans import Link, Span

# The names that turn into each other when source and target are exchanged.
_OPPOSITES = {"dropped": "added", "broader": "narrower", "split": "merged"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def opposite(name: Any) -> Any:
    return _OPPOSITES.get(name, name)


class Change(NamedTuple):
    """What became of a phrase. Every word of either side lies in exactly one change."""

    kind: str  # "copied", "moved", "reworded", "dropped" or "added"
    source: Span | None  # None for an added phrase
    target: Span | None  # None for a dropped one
    source_text: str
    target_text: str
    score: float | None  # of the link between the two
    moved: bool  # A rewording can move as well.
    flags: list[str]
    sentences: str | None = None  # "split" or "merged", where this change divides a sentence or joins two
    relation: str | None = None  # what it does to the meaning; None unless that was judged
    confidence: float | None = None
    jointly: Link | None = None  # the phrase whose changes alter the meaning together, though none does alone

    @property
    def blamed(self) -> bool:
        """Whether this change alters the meaning."""
        return self.relation not in (None, "same")

    def lies_in(self, source: Span, target: Span) -> bool:
        return (not self.source or source.holds(self.source)) and (
            not self.target or target.holds(self.target)
        )

    def mirrored(self) -> "Change":
        phrase = self.jointly
        return Change(
            opposite(self.kind),
            self.target,
            self.source,
            self.target_text,
            self.source_text,
            self.score,
            self.moved,
            self.flags,
            opposite(self.sentences),
            opposite(self.relation),
            self.confidence,
            phrase and phrase._replace(source=phrase.target, target=phrase.source),
        )

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "kind": self.kind,
            "source": self.source and [self.source.start, self.source.end],
            "target": self.target and [self.target.start, self.target.end],
            "source_text": self.source_text,
            "target_text": self.target_text,
            "score": self.score,
            "moved": self.moved,
            "flags": list(self.flags),
        }
        if self.sentences:
            record["sentences"] = self.sentences
        if self.relation:
            record |= {"relation": self.relation, "confidence": self.confidence, "blamed": self.blamed}
        return record


def in_order(changes: Iterable[Change]) -> list[Change]:
    """Sort into source order, the added phrases last."""
    return sorted(changes, key=lambda change: (change.source is None, change.source or change.target))
