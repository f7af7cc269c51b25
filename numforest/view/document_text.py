"""The records of `diff` and `check` for a terminal: a summary line, then each finding with its place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from numforest.view.records import SIDES, Record
from numforest.view.terminal import ALARM, BOLD, DIM, STYLES, paragraph
from numforest.view.text import pair_lines

_VERDICT_STYLES = {"supported": STYLES["added"], "unsupported": STYLES["reworded"], "contradicted": ALARM}
_GLOSSES = {"same": "same meaning", "broader": "broader (says less)", "narrower": "narrower (says more)"}
_NO_EVIDENCE = "not backed: all of it; the sources have nothing on this"
_LISTED_CHANGES = 4  # Of more changes than these, only those that matter get a line of their own.
_MOVED_WORDS = 24  # Of a longer passage that only moved, both ends are shown.


def render(
    record: Record, width: int = 100, colour: bool = False, only: bool = False, titled: bool = False
) -> str:
    """With `only`, leave out what keeps the meaning or is supported. `titled` puts the record's id first."""
    heading = f"Pair {record['id']}: {summary(record)}" if titled else summary(record)
    lines = paragraph("", heading, [(0, len(heading), BOLD)], width, colour)
    for entry in (_changes if record["type"] == "diff" else _claims)(record, width, colour, only):
        lines += ["", *entry]
    return "\n".join(lines) + "\n"


def summary(record: Record) -> str:
    if record["status"] == "error":
        return f"error: {record.get('message')}"
    return _diff_summary(record) if record["type"] == "diff" else _check_summary(record)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _diff_summary(record: Record) -> str:
    groups = record["groups"]
    old, new = (len(record[side]["sentences"]) for side in SIDES)
    counts = Counter(group["kind"] for group in groups)
    counts.update(key for group in groups for key in ("moved", "renumbered") if group[key])
    parts = {
        kind: f"{counts[kind]:,} {kind}" for kind in ("reworded", "added", "dropped", "moved", "renumbered")
    }
    if reworded := [group for group in groups if group["kind"] == "reworded"]:
        altered = sum(group["changes_meaning"] for group in reworded)
        if any(group["relation"] for group in reworded):
            denied = sum(group["relation"] == "contradicts" for group in reworded)
            note = f"{altered:,} in meaning" + f", {_counted(denied, 'contradiction')}" * bool(denied)
        else:
            note = f"meaning not judged; {altered:,} marked"
        parts["reworded"] += f" ({note})"
    if not (changes := [part for kind, part in parts.items() if counts[kind]]):
        return f"No changes in {_counted(new, 'sentence')}."
    remark = " Nothing corresponds." if old and new and counts["added"] == new else ""
    return f"{old:,} → {_counted(new, 'sentence')}: {', '.join(changes)}.{remark}"


def _check_summary(record: Record) -> str:
    counts = Counter(claim["verdict"] for claim in record["claims"])
    if not counts:
        return "There is no sentence to check."
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in _VERDICT_STYLES if counts[verdict]]
    return f"{_counted(counts.total(), 'sentence')}: {', '.join(parts)}."


def _places(document: Record, numbers: Sequence[int]) -> str:
    places = [document["sentences"][number]["place"] for number in numbers]
    first, last = min(places), max(places)
    return (
        f"{document['counted_in']} {first}" if first == last else f"{document['counted_in']}s {first}–{last}"
    )


def _changes(record: Record, width: int, colour: bool, only: bool) -> Iterator[list[str]]:
    for run in _runs(record):
        group = run[0]
        if group["changes_meaning"] or not (only or _is_unchanged(group)):
            old, new = ([number for group in run for number in group[side]] for side in SIDES)
            heading, is_alarming = _heading(record, group, old, new), group["relation"] == "contradicts"
            sign = "! " if group["kind"] == "reworded" and group["changes_meaning"] else "@ "
            lines = paragraph(
                sign, heading, [(0, len(heading), ALARM if is_alarming else BOLD)], width, colour
            )
            yield lines + _body(record, group, old, new, width, colour)


def _is_unchanged(group: Record) -> bool:
    return group["kind"] == "copied" and not group["moved"] and not group["renumbered"]


def _runs(record: Record) -> Iterator[list[Record]]:
    """Yield the groups, those of a passage that was added, dropped, moved or renumbered together."""
    run: list[Record] = []
    for group in record["groups"]:
        if run and not _goes_on(run[-1], group):
            yield run
            run = []
        run.append(group)
    if run:
        yield run


def _goes_on(last: Record, group: Record) -> bool:
    if group["kind"] == "reworded" or (last["kind"], last["moved"]) != (group["kind"], group["moved"]):
        return False
    follows = all(group[side][0] == last[side][-1] + 1 for side in SIDES if group[side])
    return follows and (group["moved"] or last["renumbered"] == group["renumbered"])


def _heading(record: Record, group: Record, old: list[int], new: list[int]) -> str:
    places = [
        _places(record[side], numbers) for side, numbers in zip(SIDES, (old, new), strict=True) if numbers
    ]
    place = " → ".join(dict.fromkeys(places)) if new else f"old {places[0]}"
    notes = [group["kind"]] * (group["kind"] != "copied") + ["moved"] * group["moved"]
    if group["kind"] == "reworded" and len(old) != len(new):
        notes.append("split" if len(old) < len(new) else "merged")
    if group["renumbered"]:
        before, after = (record[side]["sentences"][group[side][0]].get("label") for side in SIDES)
        note = f"now numbered {after}" if after else f"no longer numbered {before}"
        note = f"renumbered {before} → {after}" if before and after else note
        notes.append(note + " and so on" * (group["kind"] == "copied" and len(new) > 1))
    if group["kind"] == "reworded" and group["relation"]:
        notes.append(_GLOSSES.get(group["relation"], group["relation"]))
    return f"{place}: {', '.join(notes)}"


def _body(
    record: Record, group: Record, old: list[int], new: list[int], width: int, colour: bool
) -> list[str]:
    if group["kind"] == "reworded":
        n_changes = sum(change["kind"] != "copied" for change in group["alignment"]["changes"])
        return pair_lines(group["alignment"], width, colour, brief=n_changes > _LISTED_CHANGES)
    document, numbers = (record["target"], new) if new else (record["source"], old)
    texts = list(_paragraphs(document, numbers))
    if group["kind"] == "copied":
        words = " ".join(texts).split()
        if len(words) > _MOVED_WORDS:
            words[_MOVED_WORDS // 2 : -_MOVED_WORDS // 2] = ["…"]
        texts = [" ".join(words)]
    sign = {"added": "+ ", "dropped": "- "}.get(group["kind"], "  ")
    style = STYLES.get(group["kind"], DIM)
    return [line for text in texts for line in paragraph(sign, text, [(0, len(text), style)], width, colour)]


def _paragraphs(document: Record, numbers: Sequence[int]) -> Iterator[str]:
    """Yield these sentences joined by paragraph, with their labels. Code keeps its lines."""
    sentences = (document["sentences"][number] for number in numbers)
    for _, run in groupby(sentences, lambda s: (s["paragraph"], s["block"] == "code" and s["place"])):
        yield " ".join(part for sentence in run for part in (sentence.get("label"), sentence["text"]) if part)


def _claims(record: Record, width: int, colour: bool, only: bool) -> Iterator[list[str]]:
    evidence = [(source, k) for source in record["sources"] for k in range(len(source["sentences"]))]
    for number, claim in enumerate(record["claims"]):
        verdict = claim["verdict"]
        if only and verdict == "supported":
            continue
        heading = f"{_places(record['text'], [number])}: {verdict} ({claim['support']:.2f})"
        marks = [(0, len(heading), f"{BOLD};{_VERDICT_STYLES[verdict]}")]
        lines = paragraph("@ " if verdict == "supported" else "! ", heading, marks, width, colour)
        text = record["text"]["sentences"][number]["text"]
        unbacked = claim["unsupported"]
        lines += paragraph("  ", text, [(start, end, ALARM) for start, end in unbacked], width, colour)
        if not claim["evidence"] and verdict != "supported":
            lines += paragraph("  ", _NO_EVIDENCE, [], width, colour)
        elif phrases := [text[start:end] for start, end in unbacked]:
            lines += paragraph("  not backed: ", " · ".join(phrases), [], width, colour)
        for sentence in claim["evidence"]:
            spans = [backing["source"] for backing in claim["backing"] if backing["sentence"] == sentence]
            source, own_number = evidence[sentence]
            lines += _quoted(source, own_number, spans, width, colour)
        yield lines


def _quoted(source: Record, number: int, spans: list[list[int]], width: int, colour: bool) -> list[str]:
    """Quote a sentence of the evidence after its place, and paint the words that back the claim."""
    place = f"{source['name']} {_places(source, [number])}: ".lstrip()
    marks, reached = [(0, len(place), DIM)], 0
    for start, end in sorted(spans):
        if end > reached:
            marks.append((len(place) + max(start, reached), len(place) + end, STYLES["added"]))
            reached = end
    return paragraph("  > ", place + source["sentences"][number]["text"], marks, width, colour)
