"""A pair's record, packed for the page. web/alignment.js and web/trees.js unpack it."""

from itertools import chain
from typing import Any

from numforest.view.figure import UNALIGNED, Band
from numforest.view.layout import Tree, lay_out
from numforest.view.page_items import Item, direction_of, flags_of, present
from numforest.view.records import SIDES, Record

_REMARKS = ("moved", "flags", "relation", "blamed", "sentences")  # Most changes have none.


def pair_item(record: Record) -> Item:
    summary = {
        "kind": "pair",
        "id": record["id"],
        "texts": [record[side]["text"] for side in SIDES],
        "traits": sorted(_traits(record)),
    }
    if record["status"] != "error":
        summary["similarity"] = round(record["similarity"], 4)
    facts = present(record, "status", "message", "relation", "confidence", "unjudged")
    return Item(summary, facts | pack_alignment(record))


def _traits(record: Record) -> set[str]:
    """Return the names under which the filter finds a pair."""
    changes = record["changes"]
    flags = flags_of(record)
    traits = {"listed", record["status"], *flags, *(change["kind"] for change in changes)}
    traits.update(change["sentences"] for change in changes if change.get("sentences"))
    if any(change["moved"] for change in changes):
        traits.add("moved")
    if any(record[side].get("overruled") for side in SIDES):
        traits.add("overruled")
    if relation := "unjudged" if record.get("unjudged") else record.get("relation"):
        traits.add(relation)
    if flags or relation not in (None, "same") or record["status"] == "error":
        traits.add("matters")
    return traits


def pack_alignment(record: Record) -> dict[str, Any]:
    """Return lists where a record has dictionaries, and scores in hundredths, to keep the page small."""
    source, target, bands, *size = lay_out(record)
    linked = {node.link: node.colour for node in source.nodes}
    return {
        "directions": [direction_of(record[side]["text"]) for side in SIDES],
        "offsets": [list(chain.from_iterable(record[side]["offsets"])) for side in SIDES],
        "changes": list(map(_pack_change, record["changes"], bands)),
        "links": [
            (linked.get(index, UNALIGNED), round(100 * link["score"]), int(not link["compositional"]))
            for index, link in enumerate(record["links"])
        ],
        "size": size,
        "trees": [_pack_tree(source), _pack_tree(target)],
    }


def _pack_change(change: Record, band: Band) -> tuple[object, ...]:
    score = change["score"] and round(100 * change["score"])
    is_plain = not any(map(change.get, _REMARKS))
    more = {} if is_plain else present(change, *_REMARKS)
    if band.dashed:
        more["dashed"] = True
    packed = (band.kind, band.source, band.target, score, band.colour)
    return (*packed, more) if more else packed


def _pack_tree(tree: Tree) -> dict[str, Any]:
    placed = zip(tree.nodes, tree.along, tree.across, tree.widths, strict=True)
    return {
        "words": tree.words,
        "backwards": [word for word, right_to_left in enumerate(tree.right_to_left) if right_to_left],
        "boxes": [sum(pieces, ()) for pieces in tree.boxes],
        "nodes": [
            (node.caption, along, across, width, node.link, *node.children)
            for node, along, across, width in placed
        ],
    }
