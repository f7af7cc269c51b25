"""Which colour, number and marks each part of a pair's picture gets. `layout.py` then places the parts."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from numforest.text.spans import Span
from numforest.view.records import SIDES, Record, phrases_of

# Okabe and Ito's colours for colour-blind readers, less black. Neighbours differ in lightness as well.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9b900")
UNALIGNED = -1


@dataclass(slots=True)
class Node:
    """A phrase. Linked phrases of several words share a number, since colours must repeat."""

    caption: str  # Its label and number, after a star if it is `overruled`.
    span: Span
    height: int
    children: list[int]  # Positions among the nodes of its side.
    link: int  # Position among the record's links, or UNALIGNED.
    colour: int  # Position in PALETTE, or UNALIGNED.
    dashed: bool
    overruled: bool


class Band(NamedTuple):
    """A change: the box around its words on each side, and the ribbon between the two."""

    kind: str
    source: Span | None
    target: Span | None
    colour: int
    dashed: bool


def plan_figure(record: Record) -> tuple[list[Node], list[Node], list[Band]]:
    """Return the source's nodes, the target's nodes (children before parents) and the bands.

    The phrases inside a change all take its colour. Each larger linked phrase takes one of its own.
    """
    links = record["links"]
    crossing = {(*link["source"], *link["target"]) for link in links if not link["compositional"]}
    turns = count()
    bands = []
    band_of_word: dict[int, Band] = {}
    for change in record["changes"]:
        source, target = change["source"], change["target"]
        if source and target:
            colour, dashed = next(turns) % len(PALETTE), (*source, *target) in crossing
            bands.append(Band(change["kind"], source, target, colour, dashed))
            band_of_word.update(dict.fromkeys(range(*source), bands[-1]))
        else:
            bands.append(Band(change["kind"], source, target, UNALIGNED, False))

    numbers = count(1)
    styles = []
    for index, link in enumerate(links):
        (start, end), (target_start, target_end) = link["source"], link["target"]
        band = band_of_word.get(start)
        colour = band.colour if band and band is band_of_word.get(end - 1) else next(turns) % len(PALETTE)
        number = f" {next(numbers)}" if end - start > 1 or target_end - target_start > 1 else ""
        styles.append((index, colour, number, not link["compositional"]))
    source_nodes, target_nodes = (_nodes(record, side, styles) for side in SIDES)
    return source_nodes, target_nodes, bands


def _nodes(record: Record, side: str, styles: list[tuple[int, int, str, bool]]) -> list[Node]:
    style_of = {tuple(link[side]): style for link, style in zip(record["links"], styles, strict=True)}
    overruled = set(map(tuple, record[side].get("overruled", ())))
    unlinked = (UNALIGNED, UNALIGNED, "", False)
    nodes = []
    for span, phrase in phrases_of(record, side).items():
        link, colour, number, dashed = style_of.get(span, unlinked)
        starred = span in overruled
        caption = f"★ {phrase.label}{number}" if starred else phrase.label + number
        nodes.append(Node(caption, span, phrase.height, phrase.children, link, colour, dashed, starred))
    return nodes
