"""From the published parts of a corpus to the pieces of the file in which it is stored."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence

Parts = list[bytes]

_LEAF = re.compile(r"\(([^\s()]+) ([^()]+)\)")


def convert(path: str, parts: Parts) -> Parts:
    """Return the pieces of the stored file at `path`, which is relative to the folder of corpora."""
    if path.endswith(".mrg.gz"):
        return list(map(_tree_lines, parts))
    conversion = _CONVERSIONS.get(path) or _CONVERSIONS.get(path.partition("/")[0])
    return conversion(parts) if conversion else parts


def _tree_lines(document: bytes) -> bytes:
    """Put each tree on one line, close up spaces inside tokens, and drop trees that hold only markup."""
    text = " ".join(document.decode("utf-8", "replace").split()).replace(" )", ")")
    text = text.replace("(NP-SBJ -NONE- *-1)", "(NP-SBJ (-NONE- *-1))")  # MASC lacks this pair of brackets.
    lines, depth, start = [], 0, 0
    for bracket in re.finditer("[()]", text):
        if depth == 0:
            start = bracket.start()
        depth += 1 if bracket[0] == "(" else -1
        tree = text[start : bracket.end()] if depth == 0 else ""
        if any(tag not in ("CODE", "-NONE-") for tag, _ in _LEAF.findall(tree)):
            lines.append(_LEAF.sub(lambda leaf: f"({leaf[1]} {leaf[2].replace(' ', '')})", tree) + "\n")
    return "".join(lines).encode()


def _plaba(parts: Parts) -> Parts:
    with zipfile.ZipFile(io.BytesIO(parts[0])) as archive:
        return [archive.read("PLABA_Dataset/data.json")]


def _paws(parts: Parts) -> Parts:
    _, *rows = _rows(parts[0])
    return _table("id", ((first, second, label, id) for id, first, second, label in rows))


def _refuted(parts: Parts) -> Parts:
    numbered = ((str(number), row) for number, part in enumerate(parts) for row in list(_rows(part))[1:])
    return _table("part", ((row[0], row[1], "contradiction", number) for number, row in numbered))


def _role_swaps(parts: Parts) -> Parts:
    """These have the twelve columns of MultiNLI in GLUE, and no header."""
    kinds = zip(("inversion", "passive"), parts, strict=True)
    return _table("kind", ((row[8], row[9], row[-1], kind) for kind, part in kinds for row in _rows(part)))


def _edited(parts: Parts) -> Parts:
    _, *rows = _rows(parts[0], csv.QUOTE_MINIMAL)
    return _table("id", ((row[5], row[6], row[0], row[8]) for row in rows))


def _genres(parts: Parts) -> Parts:
    """A stray quotation mark runs many lines together in one row, which is dropped."""
    _, *rows = _rows(parts[0], csv.QUOTE_MINIMAL)
    return _table("genre", (row for row in rows if not any("\t" in cell for cell in row)))


def _revised(parts: Parts) -> Parts:
    """Each original pair has two rows in each of the two files of revisions."""
    originals, premises, hypotheses = (list(_rows(part, csv.QUOTE_MINIMAL))[1:] for part in parts)
    rows = []
    for number, original in enumerate(originals):
        own = slice(2 * number, 2 * number + 2)
        kinds = {"original": [original], "sentence1": premises[own], "sentence2": hypotheses[own]}
        rows += [(*row, str(number), kind) for kind, found in kinds.items() for row in found]
    return _lines([("sentence1", "sentence2", "label", "group", "edited"), *rows])


def _captions(parts: Parts) -> Parts:
    captions = sorted(json.loads(parts[0])["annotations"], key=lambda caption: caption["image_id"])
    return _lines([("image", "caption"), *((str(found["image_id"]), found["caption"]) for found in captions)])


def _rows(part: bytes, quoting: int = csv.QUOTE_NONE) -> Iterator[list[str]]:
    return filter(None, csv.reader(io.StringIO(part.decode(), newline=""), delimiter="\t", quoting=quoting))  # type: ignore[arg-type]


def _table(last_heading: str, rows: Iterable[Sequence[str]]) -> Parts:
    return _lines([("sentence1", "sentence2", "label", last_heading), *rows])


def _lines(rows: Iterable[Sequence[str]]) -> Parts:
    """Write rows without quoting, each run of white space as one space."""
    return [("\t".join(" ".join(cell.split()) for cell in cells) + "\n").encode() for cells in rows]


# By file, or else by folder.
_CONVERSIONS: dict[str, Callable[[Parts], Parts]] = {
    "multinli/role-swaps.tsv.gz": _role_swaps,
    "multinli/train.tsv.gz": _genres,
    "paws-wiki": _paws,
    "plaba": _plaba,
    "snli": _revised,
    "unlabelled-pairs": _captions,
    "wiki-nli": _edited,
    "wiki-refuted": _refuted,
}
