"""A pair as text for a terminal: its verdict, its two sentences marked up, and a line for each change."""

from collections.abc import Iterator

from numforest.text.spans import shared_start, travelling_together
from numforest.view.link_table import link_table
from numforest.view.records import SIDES, Record, characters, text_of
from numforest.view.relations import RELATIONS
from numforest.view.terminal import ALARM, BOLD, DIM, STYLES, paragraph

# Without colour, changed words stand between these, as in `git diff --word-diff`.
_BRACKETS = {"source": ("[-", "-]"), "target": ("{+", "+}")}
_SIGNS = {"source": "- ", "target": "+ "}
_LONGEST_BRIEF = 12  # words of a phrase; of a longer one, both ends
_KIND_WIDTH = len("reworded  ")


def render(record: Record, width: int = 100, colour: bool = False, links: bool = False) -> str:
    """Return a pair in lines of at most `width` columns, with ANSI colours if `colour`.

    With `links`, the table of all nested phrase links takes the place of the list of changes.
    """
    heading = _heading(record)
    style = ALARM if record.get("relation") == "contradicts" else BOLD
    lines = paragraph("", heading, [(0, len(heading), style)], width, colour)
    notes = [f"{record['status']}: {record.get('message')}"] * (record["status"] != "ok")
    notes += [f"not judged: {record['unjudged']}"] if "unjudged" in record else []
    for note in notes:
        lines += paragraph("! ", note, [(0, len(note), STYLES["dropped"])], width, colour)
    if links:
        lines += _sentences(record, width, colour, bracketed=False) + link_table(record, width, colour)
    else:
        lines += pair_lines(record, width, colour)
    return "\n".join(lines) + "\n"


def pair_lines(record: Record, width: int, colour: bool, brief: bool = False) -> list[str]:
    """Return the two sentences marked up, and a line for each change that is not a plain copy.

    If `brief`, a change gets a line only if that says more than the sentences do.
    """
    lines = _sentences(record, width, colour, bracketed=not colour)
    for change in _with_moves_joined(record):
        if _says_more(change) if brief else _is_shown(change):
            lines += _change_lines(change, width, colour, brief)
    return lines


def _with_moves_joined(record: Record) -> Iterator[Record]:
    """Show a passage that moved with rewordings inside it as one move, and then those rewordings."""
    changes = record["changes"]
    destinations = [change["source"] and change["target"] for change in changes]
    runs = travelling_together(destinations, [change["moved"] for change in changes])
    run_of = {index: run for run in runs if len(run) > 1 for index in run}
    for index, change in enumerate(changes):
        if index not in run_of:
            yield change
            continue
        if index == run_of[index][0]:
            first, after = change["source"][0], changes[run_of[index][-1]]["source"][1]
            text = text_of(record["source"], (first, after))
            yield {"kind": "moved", "source_text": text, "target_text": text, "moved": True, "flags": []}
        if change["kind"] == "reworded" or change["flags"] or change.get("blamed") or "sentences" in change:
            yield change | {"moved": False}


def _is_shown(change: Record) -> bool:
    return change["kind"] != "copied" or bool(change["flags"]) or "sentences" in change


def _says_more(change: Record) -> bool:
    before, after = change["source_text"], change["target_text"]
    is_respelled = (
        change["kind"] == "reworded" and _with_letters_marked(before, after) != f"{before} → {after}"
    )
    return bool(change.get("blamed") or change["flags"] or is_respelled)


def _heading(record: Record) -> str:
    heading = f"Pair {record['id']}"
    languages = [record[side].get("language", "en") for side in SIDES]
    if languages != ["en", "en"]:
        heading += f" ({' → '.join(dict.fromkeys(languages))})"
    if relation := record.get("relation"):
        heading += f": {relation}"
        if relation in ("broader", "narrower"):
            heading += f" (the second {RELATIONS[relation]})"
    elif record["status"] != "error":
        heading += f", similarity {record['similarity']:.2f}"
    flags = sorted({flag for change in record["changes"] for flag in change["flags"]})
    return f"{heading}; flags: {', '.join(flags)}" if flags else heading


def _sentences(record: Record, width: int, colour: bool, bracketed: bool) -> list[str]:
    lines = []
    for side in SIDES:
        text, marks = record[side]["text"], _marks(record, side)
        if bracketed:
            text, marks = _with_brackets(text, marks, *_BRACKETS[side]), []
        lines += paragraph(_SIGNS[side], text, marks, width, colour)
    return lines


def _marks(record: Record, side: str) -> list[tuple[int, int, str]]:
    """Return the characters of each changed phrase of a side, in order, with its style."""
    marks = []
    for change in record["changes"]:
        if change[side] and (change["kind"] != "copied" or change["flags"]):
            style = STYLES.get(change["kind"], STYLES["reworded"])
            emphasis = f"{BOLD};" if change.get("blamed") or change["flags"] else ""
            marks.append((*characters(record[side], change[side]), emphasis + style))
    return sorted(marks)


def _with_letters_marked(before: str, after: str) -> str:
    """Show a rewording; in words that differ by a few letters, those letters: `lunch → lunch{+es+}`."""
    head = shared_start(before, after)
    tail = shared_start(before[head:][::-1], after[head:][::-1])
    if not (before + after).isalpha() or head + tail < max(3, 0.7 * max(len(before), len(after))):
        return f"{before} → {after}"
    marked = []
    for word, (opening, closing) in zip((before, after), _BRACKETS.values(), strict=True):
        letters = word[head : len(word) - tail]
        marked.append(
            f"{word[:head]}{opening}{letters}{closing}{word[len(word) - tail :]}" if letters else word
        )
    return " → ".join(marked)


def _with_brackets(text: str, marks: list[tuple[int, int, str]], opening: str, closing: str) -> str:
    """Neighbouring marks share one pair of brackets."""
    pieces: list[str] = []
    position = 0
    for start, end, _ in marks:
        between = text[position:start]
        if pieces and not between.strip():
            pieces[-1:] = [between, text[start:end], closing]
        else:
            pieces += [between, opening, text[start:end], closing]
        position = end
    return "".join([*pieces, text[position:]])


def _words_shown(text: str, brief: bool) -> str:
    words = text.split()
    return " ".join([*words[:5], "…", *words[-5:]] if brief and len(words) > _LONGEST_BRIEF else words)


def _change_lines(change: Record, width: int, colour: bool, brief: bool) -> list[str]:
    before, after = (_words_shown(change[f"{side}_text"], brief) for side in SIDES)
    is_rewording = change["kind"] == "reworded" or (change["kind"] == "copied" and before != after)
    words = _with_letters_marked(before, after) if is_rewording else before or after
    notes = [change["relation"]] if change.get("blamed") else []
    notes += change["flags"]
    notes += ["moved"] * (change["moved"] and change["kind"] != "moved")
    notes += [f"sentences {change['sentences']}"] if "sentences" in change else []
    text = f"{words}  ({', '.join(notes)})" if notes else words
    matters = change.get("blamed") or change["flags"]
    marks = [
        (0, len(words), STYLES.get(change["kind"], "")),
        (len(words), len(text), ALARM if matters else DIM),
    ]
    label = f"  {change['kind']:<{_KIND_WIDTH}}" if width > 3 * _KIND_WIDTH else "  "
    return paragraph(label, text, marks, width, colour)
