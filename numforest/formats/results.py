"""Reading back the JSONL that `numforest align` writes."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.text.relations import RELATIONS

FORMAT = 1

# Whether a change of each kind has a source and a target.
_SIDES_OF_KIND = dict.fromkeys(("copied", "moved", "reworded"), (True, True)) | {
    "dropped": (True, False),
    "added": (False, True),
}


def check_record(record: Any) -> None:
    if not isinstance(record, dict) or "format" not in record:
        raise ValueError
    check_format(record["format"], FORMAT)
    require(isinstance(record["id"], str), "id")
    require(record["status"] in ("ok", "fallback", "error"), "status")
    require(is_score(record["similarity"]), "similarity")
    require(all(is_score(link["score"]) and "compositional" in link for link in record["links"]), "links")
    scores = record["word_scores"]
    require(len(scores) == len(record["word_links"]) and all(map(is_score, scores)), "word_scores")
    for position, name in enumerate(("source", "target")):
        side = record[name]
        text, tokens, offsets = side["text"], side["tokens"], side["offsets"]
        require(isinstance(tokens, list) and len(offsets) == len(tokens), name)
        "".join([record["id"], text, side["tree"], *tokens]).encode()  # All are text, and can be written.
        require(are_spans(offsets, len(text), shortest=0), f"{name} offsets")
        require(are_spans([link[name] for link in record["links"]], len(tokens)), "links")
        require(are_spans(record["unaligned"][name], len(tokens)), "unaligned")
        require(are_spans(side.get("overruled", []), len(tokens)), "overruled")
        words = [(i, j)[position] for i, j in record["word_links"]]
        require(all(type(word) is int and 0 <= word < len(tokens) for word in words), "word_links")
        changed = [change[name] for change in record["changes"] if change[name] is not None]
        require(are_spans(changed, len(tokens)) and _tile(changed, len(tokens)), "changes")
    require(all(map(_is_change, record["changes"])), "changes")
    require(all(map(_has_sound_relation, [record, *record["changes"]])), "relations")
    require(isinstance(record.get("unjudged", ""), str), "unjudged")


def _has_sound_relation(judged: Any) -> bool:
    return "relation" not in judged or (judged["relation"] in RELATIONS and is_score(judged["confidence"]))


def _is_change(change: Any) -> bool:
    has_sides = _SIDES_OF_KIND.get(change["kind"]) == (bool(change["source"]), bool(change["target"]))
    "".join([change["source_text"], change["target_text"], *change["flags"]]).encode()
    is_scored = is_score(change["score"]) if change["source"] and change["target"] else not change["score"]
    if change.get("sentences") not in (None, "split", "merged"):
        return False
    return has_sides and is_scored and isinstance(change["moved"], bool) and isinstance(change["flags"], list)


def _tile(spans: list[list[int]], length: int) -> bool:
    return [word for start, end in sorted(spans) for word in range(start, end)] == list(range(length))


def check_format(found: Any, known: int) -> None:
    if found != known:
        raise InputError(f"the record has format {found!r}, and this version reads only {known}")


def require(sound: bool, part: str) -> None:
    if not sound:
        raise InputError(f"the record has a wrong value in its {part}")


def is_score(value: Any) -> bool:
    return 0 <= value <= 1


def are_spans(spans: Any, length: int, shortest: int = 1) -> bool:
    return all(
        type(start) is type(end) is int and 0 <= start <= end - shortest and end <= length
        for start, end in spans
    )


def read_results(path: FilePath, check: Callable[[Any], None] = check_record) -> Iterator[dict[str, Any]]:
    """Yield each record, checked so that its spans and word links can be used as indices."""
    empty = True
    for number, line in numbered_lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            check(record)
        except InputError as error:
            raise error.at(path, number) from None
        except KeyError as error:
            raise InputError(f"the record lacks {error}", path, number) from None
        except (ValueError, TypeError, RecursionError):
            problem = "this is not a whole record of `numforest align --format jsonl`"
            raise InputError(problem, path, number) from None
        empty = False
        yield record
    if empty:
        raise InputError("there are no results in it", path)
