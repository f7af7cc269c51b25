"""Reading back the JSONL that `numforest diff` and `numforest check` write."""

from collections.abc import Iterator
from typing import Any

from numforest.files import FilePath
from numforest.formats.results import are_spans, check_format, check_record, read_results, require

FORMAT = 1

VERDICTS = ("supported", "contradicted", "unsupported")
# Whether a group of each kind has old sentences, new ones, and an alignment.
_PARTS_OF_KIND = {
    "copied": (True, True, False),
    "reworded": (True, True, True),
    "dropped": (True, False, False),
    "added": (False, True, False),
}


def read_any_results(path: FilePath) -> Iterator[dict[str, Any]]:
    """Yield the checked records of `align`, `diff` and `check`. The last two have the key "type"."""
    return read_results(path, check_any_record)


def failed_record(type: str, id: str, message: str) -> dict[str, Any]:
    """Return the record that keeps the place of a pair of documents that could not be compared."""
    empty = {"name": "", "language": "und", "counted_in": "line", "sentences": []}
    parts: dict[str, Any] = {"text": empty, "sources": [empty], "claims": []}
    if type == "diff":
        parts = {"source": empty, "target": empty, "judged": False, "groups": []}
    return {"format": FORMAT, "type": type, "id": id, "status": "error", "message": message, **parts}


def check_any_record(record: Any) -> None:
    if not isinstance(record, dict) or "type" not in record:
        check_record(record)
        return
    check_format(record["format"], FORMAT)
    require(record["type"] in ("diff", "check"), "type")
    require(record["status"] in ("ok", "error"), "status")
    _check_texts(record["id"], record.get("message", ""))
    (_check_diff if record["type"] == "diff" else _check_report)(record)


def _check_texts(*texts: str) -> None:
    "".join(texts).encode()  # All are text, and can be written.


def _sentences(document: Any) -> list[str]:
    _check_texts(document["name"], document["language"], document["counted_in"])
    for sentence in document["sentences"]:
        _check_texts(sentence["text"], sentence["block"], sentence.get("label", ""))
        require(type(sentence["place"]) is type(sentence["paragraph"]) is int, "sentences")
    return [sentence["text"] for sentence in document["sentences"]]


def _check_diff(record: Any) -> None:
    require(isinstance(record["judged"], bool), "judged")
    for side in "source", "target":
        numbers = [number for group in record["groups"] for number in group[side]]
        require(all(type(number) is int for number in numbers), "groups")
        require(sorted(numbers) == list(range(len(_sentences(record[side])))), "groups")
    for group in record["groups"]:
        parts = bool(group["source"]), bool(group["target"]), group["alignment"] is not None
        require(_PARTS_OF_KIND.get(group["kind"]) == parts, "groups")
        require(
            all(isinstance(group[key], bool) for key in ("moved", "renumbered", "changes_meaning")), "groups"
        )
        _check_texts(group["relation"] or "")
        if group["alignment"] is not None:
            check_record(group["alignment"])


def _check_report(record: Any) -> None:
    sources = [text for document in record["sources"] for text in _sentences(document)]
    texts = _sentences(record["text"])
    require(len(record["claims"]) == len(texts), "claims")
    for claim, text in zip(record["claims"], texts, strict=True):
        require(claim["verdict"] in VERDICTS and 0 <= claim["support"] <= 1, "claims")
        require(all(type(k) is int and 0 <= k < len(sources) for k in claim["evidence"]), "evidence")
        require(are_spans(claim["unsupported"], len(text)), "unsupported spans")
        for backing in claim["backing"]:
            require(backing["sentence"] in claim["evidence"], "backing")
            require(are_spans([backing["claim"]], len(text)), "backing")
            require(are_spans([backing["source"]], len(sources[backing["sentence"]])), "backing")
        if claim["alignment"] is not None:
            check_record(claim["alignment"])
