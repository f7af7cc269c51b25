"""What changed between two sentences, read off their alignment."""

from collections.abc import Sequence
from typing import NamedTuple

from numforest.changes.aligned import AlignedPair, text_of
from numforest.changes.change import Change, in_order
from numforest.changes.flags import Difference, Facts, compare_facts
from numforest.changes.matching import match_phrases
from numforest.changes.moves import with_moves
from numforest.changes.splits import name_splits
from numforest.text.spans import Span


class Comparison(NamedTuple):
    """A pair's changes, with what the rules found."""

    changes: list[Change]
    facts: Facts
    showing: list[list[int]]  # for each of the facts' differences, the changes that show it

    def respellings(self) -> set[int]:
        """Return the changes that only write a value another way, as from `3 pm` to `15:00`."""
        changes, found = self.changes, set[int]()
        for before, after in self.facts.equal_values:
            touching = [k for k in _touching(changes, [before], [after]) if changes[k].kind != "copied"]
            if all(changes[k].lies_in(before, after) and not changes[k].moved for k in touching):
                found.update(k for k in touching if not changes[k].flags)
        return found


def find_changes(pair: AlignedPair) -> list[Change]:
    """List the largest phrases that were copied, moved, reworded, dropped and added.

    Changes come in source order, the added phrases last.
    """
    return compare(pair).changes


def compare(pair: AlignedPair) -> Comparison:
    changes, facts = _unflagged_changes(pair), compare_facts(pair)
    showing = [_showing(difference, changes) for difference in facts.differences]
    for difference, indices in zip(facts.differences, showing, strict=True):
        for index in indices:
            changes[index] = changes[index]._replace(flags=sorted({*changes[index].flags, difference.flag}))
    name_splits(pair, changes)
    return Comparison(changes, facts, showing)


def _unflagged_changes(pair: AlignedPair) -> list[Change]:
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
    return in_order(changes) if dropped else changes


def _showing(difference: Difference, changes: Sequence[Change]) -> list[int]:
    """Return the changes that show a difference: those that touch its words, and are no copies if any is."""
    touching = _touching(changes, difference.source, difference.target)
    touching |= {k for k in _touching(changes, difference.crossed, ()) if changes[k].moved}
    return sorted([k for k in touching if changes[k].kind != "copied"] or touching)


def _touching(changes: Sequence[Change], source: Sequence[Span], target: Sequence[Span]) -> set[int]:
    found: set[int] = set()
    for span in source:
        found.update(k for k, change in enumerate(changes) if change.source and span.overlaps(change.source))
    for span in target:
        found.update(k for k, change in enumerate(changes) if change.target and span.overlaps(change.target))
    return found
