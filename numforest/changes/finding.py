"""What changed between two sentences, read off their alignment."""

from operator import attrgetter

from numforest.changes.aligned import AlignedPair, text_of
from numforest.changes.change import Change
from numforest.changes.flags import differences
from numforest.changes.matching import match_phrases
from numforest.changes.moves import find_moved


def find_changes(pair: AlignedPair) -> list[Change]:
    """List the largest phrases that were copied, moved, reworded, dropped and added.

    Changes come in source order, the added phrases last.
    """
    source, target = pair.source, pair.target
    matches, dropped, added = match_phrases(pair)
    moved = find_moved(matches)
    changes = []
    for index, (before, after, score, copied) in enumerate(matches):
        if copied:
            kind, flags = "moved" if index in moved else "copied", []
        else:
            kind = "reworded"
            lost = differences(source, before.indices, target, after.indices)
            flags = sorted(lost | differences(target, after.indices, source, before.indices))
        texts = text_of(source, before), text_of(target, after)
        changes.append(Change(kind, before, after, *texts, score, index in moved, flags))
    # A number that is dropped in one place and added in another has not changed.
    all_dropped, all_added = ([word for run in runs for word in run.indices] for runs in (dropped, added))
    for run in dropped:
        flags = sorted(differences(source, run.indices, target, all_added))
        changes.append(Change("dropped", run, None, text_of(source, run), "", None, False, flags))
    changes.sort(key=attrgetter("source"))
    for run in added:
        flags = sorted(differences(target, run.indices, source, all_dropped))
        changes.append(Change("added", None, run, "", text_of(target, run), None, False, flags))
    return changes
