"""A pair as a picture, after Figure 1 of Kadotani and Arase (2023): two trees, leaves facing.

Styles are attributes, so that the picture looks the same in a README, a notebook and a drawing program.
"""

from collections.abc import Iterator
from functools import cache
from html import escape
from typing import NamedTuple

from numforest.view.figure import PALETTE, UNALIGNED, Band, Node
from numforest.view.layout import COMPACT, WIDE, Extent, Layout, Tree, lay_out
from numforest.view.records import Record, printable
from numforest.view.widths import text_width

_INK, _FAINT_INK, _GREY, _PAPER = "#1c2430", "#5b6470", "#aab1ba", "#ffffff"
# Unless it is named, Chromium on Linux passes over the Tamil font for one that lacks most of its letters.
_FONTS = "Helvetica, Arial, sans-serif, 'Noto Sans Tamil'"
_DASHED = ' stroke-dasharray="4 3"'
_NOTE_SIZE, _NOTE_HEIGHT, _KEY_WIDTH = 12, 22, 44
_RIGHT_TO_LEFT_MARK = "\u200f"


class _Note(NamedTuple):
    key: str  # A sign, or the name of a kind of box.
    text: str

    @property
    def width(self) -> int:
        return _KEY_WIDTH + text_width(self.text, _NOTE_SIZE)


def draw(record: Record, compact: bool = False) -> str:
    """Return a pair as a self-contained SVG document.

    The compact form, for print, sets the sentences in two columns, so its width does not grow with theirs.
    """
    layout = lay_out(record, compact)
    painter = _Painter(compact)
    trees_width, trees_height = painter.point(layout.length, layout.breadth)
    notes = _notes(record, [node for tree in layout[:2] for node in tree.nodes if painter.labels(node)])
    width = max([trees_width, *(note.width + 2 * painter.sizes.margin for note in notes)])
    note_lines = _wrap(notes, width)
    height = trees_height + _NOTE_HEIGHT * len(note_lines) + painter.sizes.margin // 2

    title = escape(printable(f"{record['source']['text']} → {record['target']['text']}"))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" text-anchor="middle" '
        f'font-family="{_FONTS}">',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{height}" rx="10" fill="{_PAPER}"/>',
        f'<g transform="translate({(width - trees_width) // 2})">',
        *painter.ribbons(layout),
        *painter.tree(layout.source, record["source"]["tokens"], layout.bands),
        *painter.tree(layout.target, record["target"]["tokens"], layout.bands),
        "</g>",
        *_legend(note_lines, width, trees_height),
        "</svg>\n",
    ]
    return "\n".join(parts)


class _Painter:
    """Turns the places of a layout into shapes."""

    def __init__(self, compact: bool):
        self.compact = compact
        self.sizes = COMPACT if compact else WIDE
        self.turn = ' transform="matrix(0 1 1 0 0 0)"' if compact else ""  # Exchanges x and y.

    def point(self, along: float, across: float) -> tuple[float, float]:
        return (across, along) if self.compact else (along, across)

    def labels(self, node: Node) -> bool:
        return bool(node.children) or not self.compact

    def ribbons(self, layout: Layout) -> Iterator[str]:
        top, bottom = layout.source.words[0], layout.target.words[0]
        for band, above, below in zip(layout.bands, layout.source.boxes, layout.target.boxes, strict=True):
            if above and below:
                colour = _stroke(band.colour)
                outline, opacity = (_DASHED, 0.08) if band.dashed else (' stroke-opacity="0.35"', 0.2)
                style = f'fill="{colour}" fill-opacity="{opacity}" stroke="{colour}"{outline}'
                yield f'<path d="{_ribbon(above[0], top, below[0], bottom)}" {style}{self.turn}/>'

    def tree(self, tree: Tree, tokens: list[str], bands: list[Band]) -> Iterator[str]:
        yield from self._words(tree, tokens, bands)
        placed = list(zip(tree.nodes, tree.along, tree.across, strict=True))
        for node, _, across in placed:
            if node.children:
                path = _bracket(across, sorted(placed[child][1:] for child in node.children))
                weight = 3 if node.overruled else 1 if node.colour == UNALIGNED else 1.5
                style = f'stroke="{_stroke(node.colour)}" stroke-width="{weight}"{_DASHED * node.dashed}'
                yield f'<path d="{path}" fill="none" {style}{self.turn}/>'
        height = self.sizes.label_height
        for (node, along, across), width in zip(placed, tree.widths, strict=True):
            if self.labels(node):
                x, y = self.point(along, across)
                yield _box(x, y, width, height, height / 2, node.colour, node.dashed)
                yield _text(x, y, node.caption, self.sizes.label_font, _INK if node.link >= 0 else _FAINT_INK)

    def _words(self, tree: Tree, tokens: list[str], bands: list[Band]) -> Iterator[str]:
        inner, outer = tree.words
        middle = (inner + outer) / 2
        for band, pieces in zip(bands, tree.boxes, strict=True):
            for start, end in pieces:
                centre = self.point((start + end) / 2, middle)
                size = self.point(end - start, abs(outer - inner))
                yield _box(*centre, *size, self.sizes.padding - 1, band.colour, band.dashed)
        places = (along for node, along in zip(tree.nodes, tree.along, strict=True) if not node.children)
        for token, along, right_to_left in zip(tokens, places, tree.right_to_left, strict=True):
            # Marks on both sides turn brackets round and set a word's own punctuation, in any viewer.
            mark = _RIGHT_TO_LEFT_MARK * (right_to_left and not token.isalnum())
            yield _text(*self.point(along, middle), mark + token + mark, self.sizes.word_font, _INK)


def _ribbon(above: Extent, top: int, below: Extent, bottom: int) -> str:
    (a, b), (c, d) = ((start + 4, end - 4) for start, end in (above, below))
    middle = (top + bottom) // 2
    return f"M{a} {top}C{a} {middle} {c} {middle} {c} {bottom}H{d}C{d} {middle} {b} {middle} {b} {top}Z"


def _bracket(y: int, children: list[tuple[int, int]]) -> str:
    (left, left_y), *inner, (right, right_y) = children
    corner = y + (4 if left_y > y else -4)
    outline = f"M{left} {left_y}V{corner}Q{left} {y} {left + 4} {y}H{right - 4}Q{right} {y} {right} {corner}"
    return f"{outline}V{right_y}" + "".join(f"M{x} {y}V{child_y}" for x, child_y in inner)


def _box(x: float, y: float, width: float, height: float, radius: float, colour: int, dashed: bool) -> str:
    return (
        f'<rect x="{x - width / 2:g}" y="{y - height / 2:g}" width="{width}" height="{height}" '
        f'rx="{radius:g}" fill="{_tint(colour)}" stroke="{_stroke(colour)}"{_DASHED * dashed}/>'
    )


def _text(x: float, y: float, text: str, size: int, ink: str) -> str:
    place = f'x="{x:g}" y="{y + 0.35 * size:.1f}"'
    return f'<text {place} font-size="{size}" fill="{ink}">{escape(printable(text))}</text>'


def _notes(record: Record, nodes: list[Node]) -> list[_Note]:
    """Explain each mark that this picture uses, and give the record's message."""
    notes = [
        ("linked", "linked: same colour and number", any(node.colour != UNALIGNED for node in nodes)),
        ("grey", "unaligned", any(node.colour == UNALIGNED for node in nodes)),
        ("dashed", "non-compositional", not all(link["compositional"] for link in record["links"])),
        ("★", "overrules the 1-best parse", any(node.overruled for node in nodes)),
        ("!", f"{record['status']}: {record.get('message')}", record["status"] != "ok"),
    ]
    return [_Note(key, text) for key, text, used in notes if used]


def _wrap(notes: list[_Note], width: float) -> list[list[_Note]]:
    lines: list[list[_Note]] = []
    for note in notes:
        if not lines or sum(earlier.width for earlier in lines[-1]) + note.width > width:
            lines.append([])
        lines[-1].append(note)
    return lines


def _legend(lines: list[list[_Note]], width: float, top: float) -> Iterator[str]:
    for number, line in enumerate(lines):
        x, y = (width - sum(note.width for note in line)) / 2, top + (number + 0.5) * _NOTE_HEIGHT
        for note in line:
            if len(note.key) == 1:
                yield _text(x + 22, y, note.key, _NOTE_SIZE, _INK)
            else:
                yield _box(x + 18, y, 20, 12, 6, UNALIGNED if note.key == "grey" else 0, note.key == "dashed")
            yield _text(x + 32 + (note.width - _KEY_WIDTH) / 2, y, note.text, _NOTE_SIZE, _FAINT_INK)
            x += note.width


def _stroke(colour: int) -> str:
    return _GREY if colour == UNALIGNED else PALETTE[colour]


@cache
def _tint(colour: int) -> str:
    """Mix a colour with white. Unlike a transparent fill, this hides the lines behind a label."""
    share = 0.12 if colour == UNALIGNED else 0.22
    return "#" + bytes(round(255 - (255 - part) * share) for part in bytes.fromhex(_stroke(colour)[1:])).hex()
