"""Where each part of a pair's picture goes. The SVG and the page only paint what is placed here.

A place has two coordinates: `along` the sentences, and `across` them from the source's root to the target's.
In the wide form they are x and y. The compact form stacks each sentence's words, so there they are y and x.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numforest.text.spans import Span
from numforest.view.direction import reading_directions, runs_right_to_left, visual_order
from numforest.view.figure import Band, Node, plan_figure
from numforest.view.records import Record
from numforest.view.widths import text_width

Extent = tuple[int, int]  # Pixels, from and to.


class Sizes(NamedTuple):
    """In pixels."""

    word_font: int
    label_font: int
    word_height: int
    label_height: int
    padding: int  # Beside a word.
    gap: int  # Between two boxes.
    margin: int


WIDE = Sizes(word_font=16, label_font=11, word_height=30, label_height=18, padding=6, gap=6, margin=16)
COMPACT = Sizes(word_font=13, label_font=10, word_height=16, label_height=13, padding=4, gap=2, margin=6)
_LEVEL_HEIGHT = 27


@dataclass
class Tree:
    """One side, placed."""

    nodes: list[Node]
    right_to_left: list[bool]  # For each word.
    boxes: list[list[Extent]]  # Along, for each band. Mixed directions can part a phrase into several.
    words: Extent  # Across: the edge that faces the other sentence, then the edge that faces the tree.
    along: list[int]  # For each node, the middle of its label. A word lies in line with its node.
    across: list[int]
    widths: list[int]  # Of each node's label.
    length: int  # Along.
    depth: int  # Across.

    def move(self, along: int, across: int, direction: int) -> None:
        """Take a tree that grows from (0, 0) to its place. A direction of -1 turns it to grow backwards."""
        self.boxes = [[(start + along, end + along) for start, end in pieces] for pieces in self.boxes]
        self.words = (across, across + direction * self.words[1])
        self.along = [along + place for place in self.along]
        self.across = [across + direction * place for place in self.across]


class Layout(NamedTuple):
    source: Tree
    target: Tree
    bands: list[Band]
    length: int  # Along.
    breadth: int  # Across.


def lay_out(record: Record, compact: bool = False) -> Layout:
    """Place two trees with their words facing, and leave room between them for the ribbons."""
    source_nodes, target_nodes, bands = plan_figure(record)
    grow, margin = (_stacked_tree, COMPACT.margin) if compact else (_wide_tree, WIDE.margin)
    source = grow(record["source"], source_nodes, [band.source for band in bands])
    target = grow(record["target"], target_nodes, [band.target for band in bands])
    length = max(source.length, target.length) + 2 * margin
    source_start, target_start = (length - source.length) // 2, (length - target.length) // 2

    # The more that a ribbon slants, the more room it needs.
    slants = [
        abs(source_start + above[0][0] - target_start - below[0][0])
        for above, below in zip(source.boxes, target.boxes, strict=True)
        if above and below
    ]
    slant = max(slants, default=0)
    between = min(36 + slant // 10, 70) if compact else min(56 + slant // 7, 220)
    source.move(source_start, margin + source.depth, direction=-1)
    target.move(target_start, margin + source.depth + between, direction=1)
    return Layout(source, target, bands, length, source.depth + between + target.depth + 2 * margin)


def _label_widths(nodes: list[Node], sizes: Sizes) -> list[int]:
    font, padding = sizes.label_font, 2 * sizes.padding
    return [text_width(node.caption, font) + padding for node in nodes]


def _wide_tree(side: Record, nodes: list[Node], spans: list[Span | None]) -> Tree:
    """Return a tree whose words stand in a row as a reader sees them."""
    right_to_left = runs_right_to_left(side["text"])
    directions = reading_directions(side["tokens"], right_to_left)
    labels = _label_widths(nodes, WIDE)
    word_labels = [width for node, width in zip(nodes, labels, strict=True) if not node.height]
    widths = [
        max(text_width(token, WIDE.word_font) + 2 * WIDE.padding, label + 2)
        for token, label in zip(side["tokens"], word_labels, strict=True)
    ]
    middles, boxes, length = _line_up(visual_order(directions, right_to_left), widths, spans, WIDE.gap)
    lowest = WIDE.word_height + WIDE.gap + WIDE.label_height // 2
    across = [lowest + node.height * _LEVEL_HEIGHT for node in nodes]
    depth = across[-1] + WIDE.label_height // 2 if nodes else 0
    along = _centres(nodes, middles)
    return Tree(nodes, directions, boxes, (0, WIDE.word_height), along, across, labels, length, depth)


def _stacked_tree(side: Record, nodes: list[Node], spans: list[Span | None]) -> Tree:
    """Return a tree whose words stand in a column and have no labels."""
    tokens = side["tokens"]
    directions = reading_directions(tokens, runs_right_to_left(side["text"]))
    column = max((text_width(token, COMPACT.word_font) for token in tokens), default=0) + 2 * COMPACT.padding
    heights = [COMPACT.word_height] * len(tokens)
    middles, boxes, length = _line_up(range(len(tokens)), heights, spans, COMPACT.gap)
    along, labels = _centres(nodes, middles), _label_widths(nodes, COMPACT)

    # A bracket must clear all that lies inside it, but its label only what lies beside the label.
    reach = [column] * length
    across = []
    for node, middle, width in zip(nodes, along, labels, strict=True):
        if not node.children:
            across.append(column)
            continue
        half = width // 2
        top, bottom = along[node.children[0]], along[node.children[-1]] + 1
        label = slice(middle - COMPACT.label_height // 2 - 1, middle + COMPACT.label_height // 2 + 2)
        place = max(max(reach[top:bottom]) + COMPACT.padding, max(reach[label]) + COMPACT.gap + half)
        reach[top:bottom] = [place] * (bottom - top)
        reach[label] = [place + half] * (label.stop - label.start)
        across.append(place)
    return Tree(nodes, directions, boxes, (0, column), along, across, labels, length, max(reach, default=0))


def _line_up(
    order: Sequence[int], sizes: list[int], spans: list[Span | None], gap: int
) -> tuple[list[int], list[list[Extent]], int]:
    """Set words side by side in `order`. Return their middles, the boxes of each span, and the length."""
    band_of_word = {word: band for band, span in enumerate(spans) if span for word in range(*span)}
    middles = [0] * len(sizes)
    boxes: list[list[Extent]] = [[] for _ in spans]
    end, previous = -gap, None
    for word in order:
        band = band_of_word[word]
        if band == previous:
            start = boxes[band].pop()[0]
        else:
            start = end = end + gap
        middles[word] = end + sizes[word] // 2
        end += sizes[word]
        boxes[band].append((start, end))
        previous = band
    return middles, boxes, max(end, 0)


def _centres(nodes: list[Node], middles: list[int]) -> list[int]:
    """Put each phrase midway between its first and last child."""
    centres: list[int] = []
    for node in nodes:
        if node.children:
            centres.append((centres[node.children[0]] + centres[node.children[-1]]) // 2)
        else:
            centres.append(middles[node.span.start])
    return centres
