"""One change."""

from typing import Any, NamedTuple

from numforest.text.spans import Span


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

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "source": self.source and [self.source.start, self.source.end],
            "target": self.target and [self.target.start, self.target.end],
            "source_text": self.source_text,
            "target_text": self.target_text,
            "score": self.score,
            "moved": self.moved,
            "flags": list(self.flags),
        }
