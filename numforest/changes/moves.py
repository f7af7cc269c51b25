"""Which of the matched phrases moved."""

from collections.abc import Sequence

from numforest.changes.matching import Match


def find_moved(matches: Sequence[Match]) -> set[int]:
    """Return the matches, given in source order, that must move if as many words as possible stay put."""
    starts = [match.target.start for match in matches]
    if starts == sorted(starts):
        return set()
    # For each match: the words in the heaviest ordered chain that ends with it, and the match before.
    chains: list[tuple[int, int]] = []
    for match in matches:
        words, previous = 0, -1
        for earlier, (weight, _) in enumerate(chains):
            if weight > words and starts[earlier] < match.target.start:
                words, previous = weight, earlier
        chains.append((words + match.source.length + match.target.length, previous))
    moved = set(range(len(matches)))
    last = chains.index(max(chains))
    while last >= 0:
        moved.remove(last)
        last = chains[last][1]
    return moved
