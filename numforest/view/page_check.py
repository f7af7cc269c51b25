"""The record of a check as rows of the page, for web/check.js."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from numforest.formats.document_results import VERDICTS
from numforest.text.spans import Span
from numforest.view.page_items import Item, direction_of, document_item
from numforest.view.records import Record, characters


def check_items(record: Record, prefix: str) -> Iterator[Item]:
    """Yield the heading, which holds the sources, then a row for each claim, numbered from 1."""
    sources = [
        {
            "name": source["name"] or "Source",
            "countedIn": source["counted_in"],
            "sentences": [_with_direction(sentence) for sentence in source["sentences"]],
        }
        for source in record["sources"]
    ]
    counts = Counter(claim["verdict"] for claim in record["claims"])
    tally = [(verdict, counts[verdict]) for verdict in VERDICTS]
    yield document_item(record, {"tally": tally, "sources": sources})

    source_texts = [sentence["text"] for source in record["sources"] for sentence in source["sentences"]]
    claims = zip(record["claims"], record["text"]["sentences"], strict=True)
    for number, (claim, sentence) in enumerate(claims, 1):
        doubts = list(_doubts(claim, source_texts))
        traits = {"listed", claim["verdict"], *(flag for doubt in doubts for flag in doubt["flags"])}
        if claim["verdict"] != "supported":
            traits.add("matters")
        summary = {
            "kind": "claim",
            "id": f"{prefix}{number}",
            "texts": [sentence["text"]],
            "traits": sorted(traits),
        }
        detail = {name: claim[name] for name in ("verdict", "support", "evidence", "unsupported")} | {
            "links": [*claim["backing"], *doubts],
            "place": f"{record['text']['counted_in']} {sentence['place']}",
            "direction": direction_of(sentence["text"]),
        }
        yield Item(summary, detail)


def _with_direction(sentence: Record) -> Record:
    return sentence | {"direction": direction_of(sentence["text"])}


def _doubts(claim: Record, source_texts: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the flagged changes that tell why a claim is not supported, in the form of its `backing`."""
    alignment = claim["alignment"]
    if claim["verdict"] == "supported" or not alignment:
        return
    evidence = sorted(claim["evidence"])
    # Of a very long sentence only a part is aligned, and the record does not say which.
    is_whole = " ".join(source_texts[number] for number in evidence) == alignment["source"]["text"]
    for change in alignment["changes"]:
        if not _is_telling(change, claim):
            continue
        doubt = {"flags": change["flags"]}
        if change["target"]:
            doubt["claim"] = characters(alignment["target"], change["target"])
        if change["source"] and is_whole:
            start, end = characters(alignment["source"], change["source"])
            for number in evidence:
                length = len(source_texts[number])
                if start < length:
                    doubt |= {"sentence": number, "source": (start, min(end, length))}
                    break
                start, end = start - length - 1, end - length - 1
        yield doubt


def _is_telling(change: Record, claim: Record) -> bool:
    """A claim may omit and respell details, so most flags count only on words that nothing backs."""
    if {"negation", "swap"} & set(change["flags"]):
        return True
    if not change["flags"] or change["kind"] not in ("reworded", "added"):
        return False
    words = characters(claim["alignment"]["target"], change["target"])
    return any(words.overlaps(Span(*span)) for span in claim["unsupported"])
