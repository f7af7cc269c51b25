"""An alignment as text, in each output format. Every format has an entry for every pair."""

import json
import re
from dataclasses import dataclass
from typing import Any

from numforest.alignment.result import Alignment, Side
from numforest.view.records import printable

# JSON allows these raw, but they act on a terminal, or end a line for `str.splitlines` and some editors.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Writer:
    """Writes one pair. A page is made later, from JSONL. The fields after `format` are for text."""

    format: str
    width: int
    colour: bool
    links: bool

    def __call__(self, alignment: Alignment) -> str:
        if self.format != "text":
            return _PLAIN_WRITERS[self.format](alignment)
        from numforest.view.text import render

        return render(alignment.to_dict(), self.width, self.colour, self.links).rstrip("\n") + "\n\n"


def as_jsonl(alignment: Alignment) -> str:
    return json_line(alignment.to_dict())


def json_line(record: dict[str, Any]) -> str:
    line = _encode(record)
    if not line.isascii() or "\x7f" in line:
        line = _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line + "\n"


def as_pharaoh(alignment: Alignment) -> str:
    return " ".join([f"{i}-{j}" for i, j in alignment.word_links]) + "\n"


def as_phrases(alignment: Alignment) -> str:
    """The format of Arase and Tsujii's (2020) code: a line a link or unlinked node, then an empty line."""
    sources, targets = _name_nodes(alignment.source), _name_nodes(alignment.target)
    linked_sources, linked_targets = ({link[side] for link in alignment.node_links} for side in (0, 1))
    rows = [(sources[i], targets[j]) for i, j in alignment.node_links]
    rows += [(name, "---") for i, name in enumerate(sources) if i not in linked_sources]
    rows += [("---", name) for j, name in enumerate(targets) if j not in linked_targets]
    rows.sort(key=lambda row: -len(row[0]))
    return "".join(f"{left} ||| {right} \n" for left, right in rows) + "\n"


def _name_nodes(side: Side) -> list[str]:
    # A user's token must not pass for the end of a line or of a field, nor act on a terminal.
    words = [printable(" ".join(token.split())).replace("|||", "¦¦¦") for token in side.tokens]
    return [f"c{node} {' '.join(words[start:end])}" for node, (start, end) in enumerate(side.node_spans)]


_PLAIN_WRITERS = {"jsonl": as_jsonl, "html": as_jsonl, "pharaoh": as_pharaoh, "phrases": as_phrases}
