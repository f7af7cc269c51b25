"""A corpus's rewordings, counted into a paraphrase table."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

from numforest.errors import InputError
from numforest.text.english import FUNCTION_WORDS
from numforest.text.spans import Span
from numforest.view.records import SIDES, Record, phrases_of, printable


class Paraphrase(NamedTuple):
    """A rewording, with its commonest spelling and labels. Words that form no phrase have no label."""

    source: str
    target: str
    occurrences: int
    mean_score: float
    source_label: str
    target_label: str
    flags: str


COLUMNS = ("source", "target", "count", "mean_score", "source_label", "target_label", "flags")


@dataclass(slots=True)
class _Tally:
    spellings: Counter[tuple[str, ...]] = field(default_factory=Counter)
    labels: Counter[tuple[str, ...]] = field(default_factory=Counter)
    flags: set[str] = field(default_factory=set)
    score: float = 0.0


def count_paraphrases(records: Iterable[Record], relation: str | None = None) -> list[Paraphrase]:
    """Count the reworded phrases, ignoring case and spacing; with `relation`, those that have it.

    Rewordings of content come before those of function words, and within each the commonest, then the surest.
    """
    tallies: defaultdict[tuple[str, ...], _Tally] = defaultdict(_Tally)
    for record in records:
        changes = [change for change in record["changes"] if change["kind"] == "reworded"]
        if relation:
            if record["status"] != "error" and not {"relation", "unjudged"} & record.keys():
                raise InputError(f"pair {record['id']!r} has no relation; align with --meaning")
            changes = [change for change in changes if change.get("relation") == relation]
        if not changes:
            continue
        phrases = {side: phrases_of(record, side) for side in SIDES}
        for change in changes:
            words = (" ".join(record[side]["tokens"][slice(*change[side])]).casefold() for side in SIDES)
            found = (phrases[side].get(Span(*change[side])) for side in SIDES)
            tally = tallies[tuple(words)]
            tally.spellings[tuple(" ".join(change[f"{side}_text"].split()) for side in SIDES)] += 1
            tally.labels[tuple(phrase.label if phrase else "" for phrase in found)] += 1
            tally.flags.update(change["flags"])
            tally.score += change["score"]
    rows = [(not _rewords_content(*words), _summarise(tally)) for words, tally in tallies.items()]
    rows.sort(key=lambda entry: (entry[0], -entry[1].occurrences, -entry[1].mean_score, entry[1]))
    return [row for _, row in rows]


def _rewords_content(source: str, target: str) -> bool:
    """Whether each side has a word that the other lacks, and that is no function word or mere ending."""
    old, new = (
        {
            word.removesuffix("s")
            for word in side.split()
            if word not in FUNCTION_WORDS and any(map(str.isalnum, word))
        }
        for side in (source, target)
    )
    return bool(old - new and new - old)


def _summarise(tally: _Tally) -> Paraphrase:
    (source, target), (source_label, target_label) = (
        max(counts, key=counts.__getitem__) for counts in (tally.spellings, tally.labels)
    )
    count, flags = tally.spellings.total(), " ".join(sorted(tally.flags))
    return Paraphrase(source, target, count, round(tally.score / count, 3), source_label, target_label, flags)


def write_table(rows: Iterable[Paraphrase], stream: TextIO, delimiter: str = "\t") -> None:
    """Write `rows` under a header, with no cell that a spreadsheet would run as a formula."""
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _inert(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
