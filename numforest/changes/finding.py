"""What changed between two sentences, read off their alignment."""

from collections.abc import Sequence

from numforest.changes.aligned import AlignedPair, text_of
from numforest.changes.change import Change, in_order
from numforest.changes.flags import Difference, find_differences
from numforest.changes.flags.difference import wordings_of
from numforest.changes.flags.numbers import equal_values
from numforest.changes.matching import match_phrases
from numforest.changes.moves import with_moves
from numforest.changes.splits import new_breaks, sentences_of
from numforest.text.spans import Span


def find_changes(pair: AlignedPair, differences: Sequence[Difference] | None = None) -> list[Change]:
    """List the largest phrases that were copied, moved, reworded, dropped and added.

    Changes come in source order, the added phrases last. Give the `differences` if they are at hand.
    """
    source, target = pair.source, pair.target
    matches, dropped, added = match_phrases(pair)
    changes = []
    for (before, after, score, copied), moved in with_moves(matches, source):
        kind = "reworded" if not copied else "moved" if moved else "copied"
        changes.append(
            Change(kind, before, after, text_of(source, before), text_of(target, after), score, moved, [])
        )
    changes += [Change("dropped", run, None, text_of(source, run), "", None, False, []) for run in dropped]
    changes += [Change("added", None, run, "", text_of(target, run), None, False, []) for run in added]
    if dropped:
        changes = in_order(changes)
    for difference in find_differences(pair) if differences is None else differences:
        for index in showing(difference, changes):
            changes[index] = changes[index]._replace(flags=sorted({*changes[index].flags, difference.flag}))
    _name_splits(pair, changes)
    return changes


def showing(difference: Difference, changes: Sequence[Change]) -> list[int]:
    """Return the changes that show a difference: those that touch its words, and are no copies if any is."""
    touching = [
        index
        for index, change in enumerate(changes)
        if _touches(change.source, difference.source) or _touches(change.target, difference.target)
    ]
    if difference.flag == "swap" and len(difference.source) == 2:
        # Instead of one of the two phrases, it may be the words between them that count as moved.
        between = Span(difference.source[0].end, difference.source[1].start)
        touching += [
            k for k, change in enumerate(changes) if change.moved and _touches(change.source, [between])
        ]
    return [index for index in dict.fromkeys(touching) if changes[index].kind != "copied"] or touching


def _touches(span: Span | None, others: Sequence[Span]) -> bool:
    return span is not None and any(map(span.overlaps, others))


def _name_splits(pair: AlignedPair, changes: list[Change]) -> None:
    """Mark the change nearest to each break between sentences that only one side has."""
    before, after = sentences_of(pair.source), sentences_of(pair.target)
    if len(before) == len(after) == 1:
        return
    backward = [(j, i) for i, j in pair.word_links]
    breaks = [("split", "target", place) for place in new_breaks(before, after, pair.word_links)]
    breaks += [("merged", "source", place) for place in new_breaks(after, before, backward)]
    for name, side, place in breaks:
        distances = {
            index: (max(span.start - place, place - span.end, 0), change.kind == "copied", span.start)
            for index, change in enumerate(changes)
            if (span := getattr(change, side))
        }
        nearest = min(distances, key=distances.__getitem__)
        changes[nearest] = changes[nearest]._replace(sentences=name)


def respellings(pair: AlignedPair, changes: Sequence[Change]) -> set[int]:
    """Return the changes that only write a value another way, as from `3 pm` to `15:00`."""
    found: set[int] = set()
    for before, after in equal_values(*wordings_of(pair)):
        touching = [
            index
            for index, change in enumerate(changes)
            if change.kind != "copied"
            and (_touches(change.source, [before]) or _touches(change.target, [after]))
        ]
        if all(changes[index].lies_in(before, after) and not changes[index].moved for index in touching):
            found.update(index for index in touching if not changes[index].flags)
    return found
