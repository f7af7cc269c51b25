"""A pair as a picture, after Figure 1 of Kadotani and Arase (2023): two trees, leaves facing.

Styles are attributes, so that the picture looks the same in a README, a notebook and a drawing program.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache
from html import escape

from numforest.text.spans import Span
from numforest.view.figure import PALETTE, UNALIGNED, Band, Node, plan_figure
from numforest.view.records import Record, printable

_INK, _FAINT_INK, _GREY, _PAPER = "#1c2430", "#68717d", "#aab1ba", "#ffffff"
_DASHED = ' stroke-dasharray="4 3"'
_MARGIN = 24
_WORD_SIZE, _LABEL_SIZE, _NOTE_SIZE = 16, 11, 12
_BOX_HEIGHT, _PILL_HEIGHT, _LEVEL_HEIGHT = 30, 18, 28
_PADDING, _GAP = 7, 6  # Beside a word, and between two boxes.


def draw(record: Record) -> str:
    """Return a pair as a self-contained SVG document."""
    source_nodes, target_nodes, bands = plan_figure(record)
    source = _Tree(record["source"]["tokens"], source_nodes, [band.source for band in bands], direction=-1)
    target = _Tree(record["target"]["tokens"], target_nodes, [band.target for band in bands], direction=1)
    notes = _notes(record, [*source_nodes, *target_nodes])
    notes_width = sum(_width(text, _NOTE_SIZE) + 48 for _, text in notes)
    width = round(max(source.width, target.width, notes_width) + 2 * _MARGIN)
    source.left, target.left = (width - source.width) / 2, (width - target.width) / 2

    ribbons = [(source.extent(b.source), target.extent(b.target), b) for b in bands if b.source and b.target]
    longest = max((abs(above[0] - below[0]) for above, below, _ in ribbons), default=0)
    source.base = _MARGIN + source.height
    target.base = source.base + round(min(56 + longest / 7, 220))
    bottom = target.base + target.height
    height = bottom + _MARGIN + (32 if notes else 0)

    title = escape(printable(f"{record['source']['text']} → {record['target']['text']}"))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" text-anchor="middle" '
        'font-family="Helvetica, Arial, sans-serif">',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{height}" rx="10" fill="{_PAPER}"/>',
        *(_ribbon(above, source.base, below, target.base, band) for above, below, band in ribbons),
        *source.draw([(band.source, band) for band in bands if band.source]),
        *target.draw([(band.target, band) for band in bands if band.target]),
        *_legend(notes, (width - notes_width) / 2, bottom + 28),
        "</svg>\n",
    ]
    return "\n".join(parts)


class _Tree:
    """One side. It grows up (direction -1) or down from `base`, the inner edge of its words."""

    left = 0.0
    base = 0

    def __init__(self, tokens: list[str], nodes: list[Node], boxes: list[Span | None], direction: int):
        self.tokens, self.nodes, self.direction = tokens, nodes, direction
        box_starts = {box[0] for box in boxes if box}
        self.slots: list[tuple[float, float]] = []
        self.width = 0.0
        for leaf in (node for node in nodes if not node.height):
            start = self.width + (_GAP if leaf.start in box_starts and leaf.start else 0)
            word_width = _width(tokens[leaf.start], _WORD_SIZE) + 2 * _PADDING
            self.width = start + max(word_width, _pill_width(leaf) + 4)
            self.slots.append((start, self.width))
        self.height = round(self._distance(nodes[-1].height) + _PILL_HEIGHT / 2) if nodes else 0

    def extent(self, span: Span) -> tuple[float, float]:
        return self.left + self.slots[span[0]][0], self.left + self.slots[span[1] - 1][1]

    @staticmethod
    def _distance(height: int) -> float:
        return _BOX_HEIGHT + 6 + _PILL_HEIGHT / 2 + height * _LEVEL_HEIGHT

    def draw(self, boxes: list[tuple[Span, Band]]) -> Iterator[str]:
        middle = self.base + self.direction * _BOX_HEIGHT / 2
        for span, band in boxes:
            left, right = self.extent(span)
            yield _box((left + right) / 2, middle, right - left, _BOX_HEIGHT, 5, band.colour, band.dashed)
            for word in range(*span):
                ink = _FAINT_INK if band.colour == UNALIGNED else _INK
                yield _text(
                    sum(self.extent(Span(word, word + 1))) / 2, middle, self.tokens[word], _WORD_SIZE, ink
                )

        places: list[tuple[float, float]] = []
        for node in self.nodes:
            y = self.base + self.direction * self._distance(node.height)
            if node.children:
                x = (places[node.children[0]][0] + places[node.children[-1]][0]) / 2
                yield self._bracket(node, y, [places[child] for child in node.children])
            else:
                x = sum(self.extent(Span(node.start, node.end))) / 2
            places.append((x, y))
        for node, (x, y) in zip(self.nodes, places, strict=True):
            yield _pill(x, y, node)

    def _bracket(self, node: Node, y: float, children: list[tuple[float, float]]) -> str:
        (left, left_y), *inner, (right, right_y) = children
        corner = y - self.direction * 8
        path = (
            f"M{left:.1f} {left_y:g}V{corner:g}Q{left:.1f} {y:g} {left + 8:.1f} {y:g}"
            f"H{right - 8:.1f}Q{right:.1f} {y:g} {right:.1f} {corner:g}V{right_y:g}"
        ) + "".join(f"M{x:.1f} {y:g}V{child_y:g}" for x, child_y in inner)
        weight = 3 if node.overruled else 1 if node.colour == UNALIGNED else 1.5
        dashes = _DASHED if node.dashed else ""
        return (
            f'<path d="{path}" fill="none" stroke="{_stroke(node.colour)}" stroke-width="{weight}"{dashes}/>'
        )


def _ribbon(above: tuple[float, float], top: int, below: tuple[float, float], bottom: int, band: Band) -> str:
    (a, b), (c, d) = ((round(left + 4, 1), round(right - 4, 1)) for left, right in (above, below))
    middle, colour = (top + bottom) / 2, _stroke(band.colour)
    path = f"M{a} {top}C{a} {middle} {c} {middle} {c} {bottom}H{d}C{d} {middle} {b} {middle} {b} {top}Z"
    outline, opacity = (_DASHED, 0.08) if band.dashed else (' stroke-opacity="0.35"', 0.2)
    return f'<path d="{path}" fill="{colour}" fill-opacity="{opacity}" stroke="{colour}"{outline}/>'


def _caption(node: Node) -> str:
    return "★ " * node.overruled + node.label + (f" {node.number}" if node.number else "")


def _pill_width(node: Node) -> float:
    return max(_width(_caption(node), _LABEL_SIZE) + 11, _PILL_HEIGHT)


def _pill(x: float, y: float, node: Node) -> str:
    box = _box(x, y, _pill_width(node), _PILL_HEIGHT, _PILL_HEIGHT / 2, node.colour, node.dashed)
    return box + _text(x, y, _caption(node), _LABEL_SIZE, _FAINT_INK if node.colour == UNALIGNED else _INK)


def _box(x: float, y: float, width: float, height: float, radius: float, colour: int, dashed: bool) -> str:
    return (
        f'<rect x="{x - width / 2:.1f}" y="{y - height / 2:g}" width="{width:.1f}" height="{height}" '
        f'rx="{radius:g}" fill="{_tint(colour)}" stroke="{_stroke(colour)}"{_DASHED if dashed else ""}/>'
    )


def _text(x: float, y: float, text: str, size: int, ink: str) -> str:
    place = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}"'
    return f'<text {place} font-size="{size}" fill="{ink}">{escape(printable(text))}</text>'


def _notes(record: Record, nodes: list[Node]) -> list[tuple[str, str]]:
    """Return a key and a text for each mark that this picture uses, and for the record's message."""
    notes = [
        ("linked", "linked: same colour and number", any(node.colour != UNALIGNED for node in nodes)),
        ("grey", "unaligned", any(node.colour == UNALIGNED for node in nodes)),
        ("dashed", "non-compositional", any(node.dashed for node in nodes)),
        ("★", "overrules the 1-best parse", any(node.overruled for node in nodes)),
        ("!", f"{record['status']}: {record.get('message')}", record["status"] != "ok"),
    ]
    return [(key, text) for key, text, used in notes if used]


def _legend(notes: list[tuple[str, str]], x: float, y: float) -> Iterator[str]:
    for key, text in notes:
        width = _width(text, _NOTE_SIZE)
        if len(key) == 1:
            yield _text(x + 24, y, key, _NOTE_SIZE, _INK)
        else:
            yield _box(x + 19, y, 20, 12, 6, UNALIGNED if key == "grey" else 0, key == "dashed")
        yield _text(x + 36 + width / 2, y, text, _NOTE_SIZE, _FAINT_INK)
        x += width + 48


def _stroke(colour: int) -> str:
    return _GREY if colour == UNALIGNED else PALETTE[colour]


@cache
def _tint(colour: int) -> str:
    """Mix a colour with white. Unlike a transparent fill, this hides the lines behind a label."""
    share = 0.12 if colour == UNALIGNED else 0.22
    return "#" + bytes(round(255 - (255 - part) * share) for part in bytes.fromhex(_stroke(colour)[1:])).hex()


def _width(text: str, size: int) -> float:
    return size * sum(map(_em_width, text))


@cache
def _em_width(character: str) -> float:
    """Estimate a character's width in Helvetica, for the viewer's font cannot be measured here."""
    if unicodedata.combining(character):
        return 0
    if character in "mwMW%@★—…" or unicodedata.east_asian_width(character) in "WF":
        return 0.85 if character.isascii() else 1.1
    if character in " fijltrI.,:;!'’‘|()[]/-":
        return 0.28
    return 0.7 if character.isupper() else 0.55
