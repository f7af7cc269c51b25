"""Where a sentence was split in two, or two were merged."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from numforest.changes.aligned import AlignedPair, AlignedSide
from numforest.changes.change import Change
from numforest.text.sentences import sentence_spans
from numforest.text.spans import Span

_FULL_STOPS = frozenset(".!?。！？؟।")


def name_splits(pair: AlignedPair, changes: list[Change]) -> None:
    """Mark in `changes` the one nearest to each break between sentences that only one side has."""
    before, after = _sentences_of(pair.source), _sentences_of(pair.target)
    if len(before) == len(after) == 1:
        return
    backward = [(j, i) for i, j in pair.word_links]
    breaks = [("split", "target", place) for place in _new_breaks(before, after, pair.word_links)]
    breaks += [("merged", "source", place) for place in _new_breaks(after, before, backward)]
    for name, side, place in breaks:
        distances = {
            index: (max(span.start - place, place - span.end, 0), change.kind == "copied", span.start)
            for index, change in enumerate(changes)
            if (span := getattr(change, side))
        }
        nearest = min(distances, key=distances.__getitem__)
        changes[nearest] = changes[nearest]._replace(sentences=name)


def _sentences_of(side: AlignedSide) -> list[Span]:
    if _FULL_STOPS.isdisjoint(side.tokens[:-1]):
        return [Span(0, len(side.tokens))]
    return sentence_spans(side.text, side.offsets, side.language)


def _new_breaks(whole: list[Span], parts: list[Span], links: Sequence[tuple[int, int]]) -> Iterator[int]:
    """Yield the start of each sentence of `parts` that comes from the same one of `whole` as the one before.

    `links` join words of `whole` to words of `parts`.
    """
    if len(parts) < 2:
        return
    whole_starts, part_starts = ([span.start for span in spans] for spans in (whole, parts))
    origins: list[Counter[int]] = [Counter() for _ in parts]
    for old, new in links:
        origins[bisect_right(part_starts, new) - 1][bisect_right(whole_starts, old) - 1] += 1
    # One link may be a mere full stop.
    main = [next((origin for origin, count in found.most_common(1) if count > 1), None) for found in origins]
    for index in range(1, len(parts)):
        if main[index] is not None and main[index] == main[index - 1]:
            yield parts[index].start
