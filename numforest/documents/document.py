"""A document as the units that are compared: sentences, headings, cells, lines of code and link targets."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

NOT_PROSE = ("code", "link")  # Such blocks are compared by lines, and never judged.


class Unit(NamedTuple):
    """A sentence, or what stands in for one."""

    text: str
    place: int  # where it starts, from 1, in what its document is `counted_in`
    paragraph: int  # its block's number, from 0
    block: str = "paragraph"  # or "heading", "item", "cell", "code", "note" or "link"
    label: str = ""  # the number or bullet of the list item that it opens; no part of `text`

    @property
    def is_prose(self) -> bool:
        return self.block not in NOT_PROSE

    @property
    def words(self) -> list[str]:
        """All that stands between its spaces, the label included."""
        return f"{self.label} {self.text}".split()

    def to_dict(self) -> dict[str, Any]:
        record = {"text": self.text, "place": self.place, "paragraph": self.paragraph, "block": self.block}
        return record | {"label": self.label} if self.label else record


@dataclass(frozen=True, repr=False)
class Document:
    name: str  # its file, or ""
    sentences: list[Unit]
    counted_in: str = "line"  # or "paragraph" for a Word file, or "sentence" for a list
    language: str = "en"

    def __repr__(self) -> str:
        return f"<Document {self.name!r} of {len(self.sentences)} sentences>"

    @property
    def texts(self) -> list[str]:
        return [unit.text for unit in self.sentences]

    def joined(self, numbers: Iterable[int]) -> str:
        """Return these sentences as one text."""
        return " ".join(self.sentences[number].text for number in numbers)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "language": self.language,
            "counted_in": self.counted_in,
            "sentences": [unit.to_dict() for unit in self.sentences],
        }
