"""The record of a diff as rows of the page, for web/diff.js."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from numforest.view.page_items import Item, direction_of, document_item, flags_of, present
from numforest.view.page_pairs import pack_alignment
from numforest.view.records import SIDES, Record

_TALLIED = ("reworded", "added", "dropped", "moved", "split", "merged", "renumbered", "unchanged")


def diff_items(record: Record, prefix: str) -> Iterator[Item]:
    """Yield the heading, then a row for each passage and for each place that a moved one left.

    Changes are numbered from 1. An unchanged row's id is "s" and the number of its new sentence.
    """
    groups = list(_passages(record))
    traits = list(map(_traits, groups))
    changed = [index for index, found in enumerate(traits) if "listed" in found]
    numbers = {index: str(number) for number, index in enumerate(changed, 1)}
    ids = [prefix + (numbers.get(k) or f"s{group['target'][0] + 1}") for k, group in enumerate(groups)]
    yield _heading(record, n_weighty=sum(group["changes_meaning"] for group in groups))

    rows = list(_reading_order(groups))
    position = {row: number for number, row in enumerate(rows)}
    for index, is_old_place in rows:
        group, id = groups[index], ids[index]
        item = _old_place(record, group, id) if is_old_place else _row(record, group, id, traits[index])
        if group["moved"]:
            other = "target" if is_old_place else "source"
            item.detail["otherEnd"] = {
                "id": id if is_old_place else f"{id}-from",
                "place": f"{record[other]['counted_in']} {_sentences(record, group, other)[0]['place']}",
                "above": position[index, not is_old_place] < position[index, is_old_place],
            }
        yield item


def _passages(record: Record) -> Iterator[Record]:
    """Yield the groups, joining the sentences of one paragraph that were added, dropped or moved together."""
    passage = None
    for group in record["groups"]:
        if passage and _goes_on(record, passage, group):
            for side in SIDES:
                passage[side] += group[side]
            continue
        if passage:
            yield passage
        passage = group | {side: list(group[side]) for side in SIDES}
    if passage:
        yield passage


def _goes_on(record: Record, passage: Record, group: Record) -> bool:
    def follows(side: str) -> bool:
        last, first = passage[side][-1], group[side][0]
        sentences = record[side]["sentences"]
        return first == last + 1 and sentences[first]["paragraph"] == sentences[last]["paragraph"]

    if group["kind"] == "reworded" or (group["kind"] == "copied" and not group["moved"]):
        return False
    return _traits(group) == _traits(passage) and all(follows(side) for side in SIDES if group[side])


def _traits(group: Record) -> set[str]:
    """Return the names under which the filter finds a group."""
    traits = flags_of(group["alignment"]) if group["alignment"] else set()
    n_old, n_new = len(group["source"]), len(group["target"])
    facts = {
        group["kind"]: group["kind"] != "copied",
        group["relation"]: group["kind"] == "reworded" and group["relation"],
        "unjudged": group["alignment"] and group["alignment"].get("unjudged"),
        "moved": group["moved"],
        "renumbered": group["renumbered"],
        "split": 0 < n_old < n_new,
        "merged": 0 < n_new < n_old,
        "matters": group["changes_meaning"],
    }
    traits.update(name for name, holds in facts.items() if holds)
    return traits | {"listed" if traits else "unchanged"}


def _heading(record: Record, n_weighty: int) -> Item:
    counts = Counter(trait for group in record["groups"] for trait in _traits(group))
    tally = [(name, counts[name]) for name in _TALLIED if counts[name]]
    names = [
        (record[side]["name"] or fallback, record[side]["counted_in"])
        for side, fallback in zip(SIDES, ("Old", "New"), strict=True)
    ]
    return document_item(
        record, {"tally": tally, "names": names, "weighty": n_weighty, "judged": record["judged"]}
    )


def _reading_order(groups: list[Record]) -> Iterator[tuple[int, bool]]:
    """Yield each group's position, and whether the row is the place that it left.

    That place follows the last group that stayed and came before it in the old version.
    """
    stayed = sorted((group["source"][0], k) for k, group in enumerate(groups) if _stayed(group))
    left_after: dict[int | None, list[tuple[int, bool]]] = defaultdict(list)
    for start, index in sorted((group["source"][0], k) for k, group in enumerate(groups) if group["moved"]):
        before = bisect(stayed, (start, index))
        left_after[stayed[before - 1][1] if before else None].append((index, True))
    yield from left_after[None]
    for index in range(len(groups)):
        yield index, False
        yield from left_after.get(index, ())


def _stayed(group: Record) -> bool:
    return bool(group["source"]) and not group["moved"]


def _sentences(record: Record, group: Record, side: str) -> list[Record]:
    return [record[side]["sentences"][number] for number in group[side]]


def _row(record: Record, group: Record, id: str, traits: set[str]) -> Item:
    sides = [_sentences(record, group, side) for side in SIDES]
    shown = "target" if group["target"] else "source"
    first, all_sentences = group[shown][0], record[shown]["sentences"]
    block = all_sentences[first]["block"]
    joint = "\n" if block == "code" else " "
    texts = [joint.join(sentence["text"] for sentence in sentences) for sentences in sides]
    detail: dict[str, Any] = {
        "kind": group["kind"],
        "block": block,
        "opens": not first or all_sentences[first - 1]["paragraph"] != all_sentences[first]["paragraph"],
        "places": [sentences[0]["place"] if sentences else None for sentences in sides],
        "labels": [sentences[0].get("label", "") if sentences else "" for sentences in sides],
        "directions": list(map(direction_of, texts)),
        "starts": [list(accumulate(len(one["text"]) + 1 for one in sentences[:-1])) for sentences in sides],
    }
    if alignment := group["alignment"]:
        detail |= present(alignment, "confidence", "message", "unjudged") | present(group, "relation")
        if alignment["status"] != "error":
            texts = [alignment[side]["text"] for side in SIDES]
            detail["alignment"] = pack_alignment(alignment)
    if block == "heading":
        traits = traits | {"heading"}
    return Item({"kind": "group", "id": id, "texts": texts, "traits": sorted(traits)}, detail)


def _old_place(record: Record, group: Record, id: str) -> Item:
    left: Record = group | {"kind": "left", "target": [], "alignment": None}
    return _row(record, left, f"{id}-from", {"left"})
