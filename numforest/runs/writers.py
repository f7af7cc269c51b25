"""An alignment as text, in each output format. Every format has an entry for every pair."""

import json
from collections.abc import Callable
from functools import partial

from numforest.alignment.result import Alignment, Side

Writer = Callable[[Alignment], str]

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def writer(format: str, width: int, colour: bool) -> Writer:
    """Return the picklable function that writes one pair. A page is made later, from JSONL."""
    if format == "text":
        return partial(as_text, width=width, colour=colour)
    return {"jsonl": as_jsonl, "html": as_jsonl, "pharaoh": as_pharaoh, "phrases": as_phrases}[format]


def as_jsonl(alignment: Alignment) -> str:
    line = _encode(alignment.to_dict())
    if not line.isascii():  # JSON allows these raw, but `str.splitlines` and some editors break at them.
        line = line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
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
    # A user's token must not pass for the end of a line or of a field.
    words = [" ".join(token.split()).replace("|||", "¦¦¦") for token in side.tokens]
    return [f"c{node} {' '.join(words[start:end])}" for node, (start, end) in enumerate(side.node_spans)]


def as_text(alignment: Alignment, width: int, colour: bool) -> str:
    from numforest.view.text import render

    return render(alignment.to_dict(), width=width, colour=colour).rstrip("\n") + "\n\n"
