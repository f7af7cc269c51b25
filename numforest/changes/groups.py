"""A pair's changes, nested by the phrase links that hold them."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from numforest.changes.change import Change
from numforest.changes.moves import move_runs
from numforest.text.spans import Link


class Group(NamedTuple):
    """Changes that can be made together, by their positions. A group without `parts` is one edit."""

    changes: frozenset[int]
    parts: list["Group"]
    link: Link | None = None
    is_move: bool = False  # Its parts are then only its rewordings, and making them all does not move it.

    @property
    def rest(self) -> "Group":
        """What lies in no part: the words that a move carries unchanged."""
        return Group(self.changes.difference(*(part.changes for part in self.parts)), [])


def group_changes(
    changes: Sequence[Change], links: Sequence[Link], settled: Set[int], tied: Sequence[Set[int]]
) -> Group:
    """Return the group of all that is neither a plain copy nor `settled`, with phrase links as its parts.

    The changes of a set in `tied`, such as the two halves of a swap, are one edit.
    """
    edits = _edits(changes)
    for members in filter(None, tied):
        joined = frozenset(members).union(*(edit for edit in edits if edit & members))
        edits = [edit for edit in edits if not edit & members] + [joined]
    groups = [Group(edit, []) for edit in edits if not edit <= settled]
    for run in move_runs(changes):
        inside = [group for group in groups if group.changes.issubset(run)]
        if len(inside) > 1:  # No piece of it can move alone, but each rewording can be tried in place.
            reworded = [
                group for group in inside if any(changes[k].kind == "reworded" for k in group.changes)
            ]
            groups = [group for group in groups if group not in inside]
            groups.append(_parent(inside, None)._replace(parts=reworded, is_move=True))
    for link in sorted(links, key=lambda link: link.source.length + link.target.length):
        if link.source.length + link.target.length == 2:
            continue
        inside = [group for group in groups if any(_touches(link, changes[k]) for k in group.changes)]
        if len(inside) > 1 and all(
            changes[k].lies_in(link.source, link.target) for group in inside for k in group.changes
        ):
            groups = [group for group in groups if group not in inside]
            groups.append(_parent(inside, link))
    return groups[0] if len(groups) == 1 else _parent(groups, None)


def _parent(parts: list[Group], link: Link | None) -> Group:
    members = frozenset().union(*(part.changes for part in parts))
    return Group(members, sorted(parts, key=lambda part: min(part.changes)), link)


def _edits(changes: Sequence[Change]) -> list[frozenset[int]]:
    """Each change is an edit, but a phrase that is added where another was dropped replaces it."""
    staying = [change for change in changes if change.source and change.target and not change.moved]
    edits: dict[object, set[int]] = {}
    for index, change in enumerate(changes):
        if change.source and change.target:
            if change.kind != "copied" or change.flags:
                edits[index] = {index}
        else:
            side = "source" if change.source else "target"
            gap = sum(getattr(other, side) < getattr(change, side) for other in staying)
            edits.setdefault(("gap", gap), set()).add(index)
    return list(map(frozenset, edits.values()))


def _touches(link: Link, change: Change) -> bool:
    return bool(
        (change.source and link.source.overlaps(change.source))
        or (change.target and link.target.overlaps(change.target))
    )
