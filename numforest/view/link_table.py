"""A pair's nested phrase links as a table, for those who study the parses."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from numforest.text.spans import Span
from numforest.view.records import SIDES, Record, printable, text_of
from numforest.view.terminal import DIM, STYLES, paint, paragraph, wrap

_LONGEST_PHRASE = 10  # Words; of a longer phrase that only groups other rows, the table shows both ends.


class _Row(NamedTuple):
    source: Span | None
    target: Span | None
    score: str
    kind: str  # That of a change, or nothing for a link over other rows.
    notes: list[str]


def link_table(record: Record, width: int, colour: bool) -> list[str]:
    """Return the table's lines, then its notes."""
    lines = []
    if rows := _rows(record):
        lines += ["", *_table(record, rows, width, colour)]
    notes = ["* non-compositional"] if any(row.score.endswith("*") for row in rows) else []
    for side in SIDES:
        if phrases := _unaligned(record, side):
            notes.append(f"unaligned as a whole in the {side}: {' · '.join(phrases)}")
    for note in notes:
        lines += paragraph("  ", note, [(0, len(note), DIM)], width, colour)
    return lines


def _inner_ends(record: Record, side: str) -> dict[int, int]:
    """Map each word of a phrase that was copied, moved, dropped or added to the end of that phrase.

    What lies inside such a phrase says nothing new, and is left out.
    """
    spans = (change[side] for change in record["changes"] if change[side] and change["kind"] != "reworded")
    return {word: end for start, end in spans for word in range(start, end)}


def _rows(record: Record) -> list[_Row]:
    """List the changes and the links around them, in source order, the added phrases last."""
    rows = {}
    for change in record["changes"]:
        source, target = (change[side] and Span(*change[side]) for side in SIDES)
        notes = [change["kind"], *["moved"] * (change["moved"] and change["kind"] != "moved")]
        notes += [f"{flag} differs" for flag in change["flags"]]
        notes += [change["relation"]] if change.get("blamed") else []
        score = "" if change["score"] is None else f"{change['score']:.2f}"
        rows[source, target] = _Row(source, target, score, change["kind"], notes)
    ends = _inner_ends(record, "source")
    for link in record["links"]:
        source, target = Span(*link["source"]), Span(*link["target"])
        if (source, target) in rows or ends.get(source[0], 0) < source[1]:
            score = f"{link['score']:.2f}" + ("" if link["compositional"] else "*")
            row = rows.get((source, target), _Row(source, target, "", "", []))
            rows[source, target] = row._replace(score=score)
            if any(link[side] in record[side].get("overruled", ()) for side in SIDES):
                row.notes.append("overrules 1-best")
    return sorted(rows.values(), key=_reading_order)


def _unaligned(record: Record, side: str) -> list[str]:
    """List the largest phrases of several words that have no link, though parts of them may."""
    ends = _inner_ends(record, side)
    phrases, reached = [], 0
    for start, end in sorted(record["unaligned"][side], key=lambda span: (span[0], -span[1])):
        if start >= reached and ends.get(start, start + 1) < end:
            phrases.append(_phrase(record[side], Span(start, end), shorten=True))
            reached = end
    return phrases


def _reading_order(row: _Row) -> tuple[bool, int, int]:
    start, end = row.source or row.target or (0, 0)
    return row.source is None, start, -end


def _table(record: Record, rows: list[_Row], width: int, colour: bool) -> Iterator[str]:
    cells = [
        [
            _phrase(record["source"], row.source, shorten=not row.kind),
            _phrase(record["target"], row.target, shorten=not row.kind),
            row.score,
            ", ".join(row.notes),
        ]
        for row in rows
    ]
    depths = list(_depths(rows, limit=width // 16))
    needed = [
        max(len("source"), *(cell_len(row[0]) + depth for row, depth in zip(cells, depths, strict=True))),
        max(len("target"), *(cell_len(row[1]) for row in cells)),
        len("score"),
        max(len(row[3]) for row in cells),
    ]
    widths = _fit(needed, width - 8)
    header = (["source", "target", "score", ""], 0, DIM)
    body = zip(cells, depths, (STYLES.get(row.kind, "") for row in rows), strict=True)
    for texts, depth, style in [header, *body]:
        indents = (min(depth, widths[0] // 3), 0, 0, 0)
        columns = [
            [" " * indent + text[start:end] for start, end in wrap(text, room - indent)]
            for text, room, indent in zip(texts, widths, indents, strict=True)
        ]
        for parts in zip_longest(*columns, fillvalue=""):
            padded = (part + " " * (room - cell_len(part)) for part, room in zip(parts, widths, strict=True))
            yield "  " + paint("  ".join(padded).rstrip(), style, colour)


def _phrase(side: Record, span: Span | None, shorten: bool = False) -> str:
    if span is None:
        return "—"
    start, end = span
    if shorten and end - start > _LONGEST_PHRASE:
        return f"{_phrase(side, Span(start, start + 3))} … {_phrase(side, Span(end - 3, end))}"
    return printable(text_of(side, span))


def _depths(rows: list[_Row], limit: int) -> Iterator[int]:
    """Yield how many earlier rows enclose each row's source phrase."""
    ends: list[int] = []
    for row in rows:
        while ends and (row.source is None or ends[-1] <= row.source[0]):
            ends.pop()
        yield min(len(ends), limit)
        if row.source:
            ends.append(row.source[1])


def _fit(needed: list[int], room: int) -> list[int]:
    """Share `room` among columns: the narrow ones get all they need, and the others equal parts."""
    widths = needed[:]
    for done, column in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
        widths[column] = min(needed[column], max(room // (len(needed) - done), 2))
        room -= widths[column]
    return widths
