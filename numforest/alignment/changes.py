"""What changed between two sentences, read off their alignment.

Every word of either side falls in exactly one change. Sets of words are bit masks, bit i for token i,
which keeps this cheap enough to run for every pair of a corpus.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import itemgetter, or_
from typing import Any

from numforest.alignment.differences import differences

Record = dict[str, Any]
Change = dict[str, Any]
# Source start and end, target start and end, score, and whether the words are the same.
Match = tuple[int, int, int, int, float, bool]


def find_changes(record: Record) -> list[Change]:
    """List the largest phrases that were copied, moved, reworded, dropped and added.

    Changes come in source order, the added phrases last. Each has `kind`, `source` and `target` (spans,
    None on the side that lacks the phrase), `source_text`, `target_text`, `score`, `moved` (a rewording
    can move as well) and `flags`: "name", "negation" or "number" where one differs.
    """
    source, target = record["source"], record["target"]
    matcher = _Matcher(record)
    matches = matcher.match()
    moved = _moved(matches)
    dropped, added = list(_runs(matcher.free_source)), list(_runs(matcher.free_target))
    changes = []
    for index, (a, b, c, d, score, same) in enumerate(matches):
        flags: set[str] = set()
        if same:
            kind = "moved" if index in moved else "copied"
        else:
            kind, before, after = "reworded", range(a, b), range(c, d)
            flags = differences(source, before, target, after) | differences(target, after, source, before)
        changes.append(_change(record, kind, [a, b], [c, d], flags, score, index in moved))
    # A number that is dropped in one place and added in another has not changed.
    all_dropped, all_added = ([i for run in runs for i in run] for runs in (dropped, added))
    for run in dropped:
        flags = differences(source, run, target, all_added)
        changes.append(_change(record, "dropped", [run.start, run.stop], None, flags))
    changes.sort(key=itemgetter("source"))
    for run in added:
        flags = differences(target, run, source, all_dropped)
        changes.append(_change(record, "added", None, [run.start, run.stop], flags))
    return changes


def _change(
    record: Record,
    kind: str,
    source: list[int] | None,
    target: list[int] | None,
    flags: set[str],
    score: float | None = None,
    moved: bool = False,
) -> Change:
    return {
        "kind": kind,
        "source": source,
        "target": target,
        "source_text": _text(record["source"], source) if source else "",
        "target_text": _text(record["target"], target) if target else "",
        "score": score,
        "moved": moved,
        "flags": sorted(flags),
    }


def _text(side: dict[str, Any], span: list[int]) -> str:
    offsets = side["offsets"]
    return side["text"][offsets[span[0]][0] : offsets[span[1] - 1][1]]


class _Matcher:
    """Pairs off spans of the two sides, each word at most once. What stays free was dropped or added."""

    def __init__(self, record: Record):
        self.record = record
        self.source = [token.casefold() for token in record["source"]["tokens"]]
        self.target = [token.casefold() for token in record["target"]["tokens"]]
        self.free_source, self.free_target = _mask(0, len(self.source)), _mask(0, len(self.target))
        self.matches: list[Match] = []
        # For each token, the set of tokens that it has a word link to.
        self.targets_of, self.sources_of = [0] * len(self.source), [0] * len(self.target)
        # The tokens with a link to a different word, which no copied phrase may hold.
        self.altered_source = self.altered_target = 0
        for i, j in record["word_links"]:
            self.targets_of[i] |= 1 << j
            self.sources_of[j] |= 1 << i
            if self.source[i] != self.target[j]:
                self.altered_source |= 1 << i
                self.altered_target |= 1 << j

    def match(self) -> list[Match]:
        """Take copied phrases, copied words, reworded phrases, then whatever else word links join."""
        others = []
        for link in self.record["links"]:  # A phrase comes before those inside it.
            a, b = link["source"]
            if self.free_source >> a & 1:
                c, d = link["target"]
                if b - a != d - c or not self._take_copy(a, b, c, d, link["score"]):
                    others.append((a, b, c, d, link["score"]))
        word_links = [
            (score, i, j)
            for (i, j), score in zip(self.record["word_links"], self.record["word_scores"], strict=True)
            if self.free_source >> i & 1 and not self._take_copy(i, i + 1, j, j + 1, score)
        ]
        for index, (a, b, c, d, score) in enumerate(others):
            innermost = index + 1 == len(others) or others[index + 1][0] >= b
            if self._is_free(a, b, c, d) and self._is_rewording(a, b, c, d, innermost):
                self._take(a, b, c, d, score)
        for score, i, j in sorted(word_links, reverse=True):
            if self._is_free(i, i + 1, j, j + 1):
                self._take(*self._grow(i, j), score)
        return sorted(self.matches)

    def _is_free(self, a: int, b: int, c: int, d: int) -> bool:
        return not (((1 << b) - (1 << a)) & ~self.free_source or ((1 << d) - (1 << c)) & ~self.free_target)

    def _take(self, a: int, b: int, c: int, d: int, score: float) -> None:
        self.free_source ^= (1 << b) - (1 << a)
        self.free_target ^= (1 << d) - (1 << c)
        self.matches.append((a, b, c, d, score, self.source[a:b] == self.target[c:d]))

    def _take_copy(self, a: int, b: int, c: int, d: int, score: float) -> bool:
        if (
            self.source[a:b] != self.target[c:d]
            or (self.altered_source | ~self.free_source) & ((1 << b) - (1 << a))
            or (self.altered_target | ~self.free_target) & ((1 << d) - (1 << c))
        ):
            return False
        self._take(a, b, c, d, score)
        return True

    def _is_rewording(self, a: int, b: int, c: int, d: int, innermost: bool) -> bool:
        """No word link may leave the pair. If there are smaller links, none of its words may lack one."""
        targets, sources = self.targets_of[a:b], self.sources_of[c:d]
        return (
            (innermost or (all(targets) and all(sources)))
            and not reduce(or_, targets) & ~_mask(c, d)
            and not reduce(or_, sources) & ~_mask(a, b)
        )

    def _grow(self, i: int, j: int) -> tuple[int, int, int, int]:
        """Widen a word link over the free neighbours that are linked into it."""
        spans = (i, i + 1, j, j + 1)
        while True:
            a, b = _widen(*spans[:2], self.free_source, self.targets_of, _mask(*spans[2:]))
            c, d = _widen(*spans[2:], self.free_target, self.sources_of, _mask(a, b))
            if (a, b, c, d) == spans:
                return spans
            spans = (a, b, c, d)


def _widen(start: int, end: int, free: int, partners: list[int], opposite: int) -> tuple[int, int]:
    while start and free >> (start - 1) & 1 and partners[start - 1] & opposite:
        start -= 1
    while free >> end & 1 and partners[end] & opposite:
        end += 1
    return start, end


def _mask(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


def _runs(mask: int) -> Iterator[range]:
    """Yield each run of set bits."""
    while mask:
        lowest = mask & -mask
        carried = mask + lowest  # The carry clears the run and sets the bit above it.
        yield range(lowest.bit_length() - 1, (carried & -carried).bit_length() - 1)
        mask &= carried


def _moved(matches: Sequence[Match]) -> set[int]:
    """Return the matches, given in source order, that must move if as many words as possible stay put."""
    starts = [match[2] for match in matches]
    if starts == sorted(starts):
        return set()
    # For each match: the words in the heaviest ordered chain that ends with it, and the link before.
    chains: list[tuple[int, int]] = []
    for a, b, c, d, _, _ in matches:
        words, previous = 0, -1
        for k, (weight, _) in enumerate(chains):
            if weight > words and starts[k] < c:
                words, previous = weight, k
        chains.append((words + b - a + d - c, previous))
    moved = set(range(len(matches)))
    last = chains.index(max(chains))
    while last >= 0:
        moved.remove(last)
        last = chains[last][1]
    return moved
