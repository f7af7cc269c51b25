"""Choosing the pairs of sentences that the model reads, and keeping what it finds.

An encoded sentence takes 25 kB, so long documents pass through in windows. A window holds a stretch of the
old sentences, the new ones that should stand opposite, and any from elsewhere that share their words.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner, Alignment
from numforest.alignment.preparing import on_threads
from numforest.documents.copies import Link
from numforest.documents.document import Document
from numforest.documents.languages import checked
from numforest.documents.order import Links, around, as_links, framed, heaviest_chain
from numforest.documents.words import Lexicon, Postings, terms_of
from numforest.models import Scores, Sentence

# A window's sentences, both sides together, and the new ones added at either end.
WINDOW, MARGIN = 400, 40
# Sentences that overlap this much may be partners wherever they stand.
_FAR_OVERLAP = 0.3
# Each sentence proposes its best partners overall, and its best among those in order.
_BEST, _BEST_IN_ORDER = 3, 2
# A pair is not read if both its sentences have a partner that is this much more alike.
_SLACK = 0.25
# Two sentences that are each other's best are likely to be linked if this much of both is covered.
_LIKELY_COVER = 0.4

# Is told how many more old sentences are done.
Advance = Callable[[int], object]


class Cover(NamedTuple):
    """How much of one sentence its word links with another cover."""

    credits: np.ndarray  # for each word, its share of the sentence times the likeness of its best link
    linked: float  # the share of its words that have a link


class Cell(NamedTuple):
    """What is known of one pair of sentences."""

    old: int
    new: int
    old_overlap: float  # the share of the old sentence's terms that the new one has
    new_overlap: float
    cosine: float
    old_cover: Cover
    new_cover: Cover

    @property
    def link(self) -> Link:
        return self.old, self.new


class Candidates:
    """Reads the likely pairs among the sentences that `anchors` leave free."""

    def __init__(self, old: Document, new: Document, anchors: Links, aligner: Aligner):
        self._documents, self._anchors, self._aligner = (old, new), anchors, aligner
        self._sizes = len(old.sentences), len(new.sentences)
        self.rows, self.columns = (
            _free(document, anchors[:, side]) for side, document in enumerate(self._documents)
        )
        self.prepared: dict[str, Sentence] = {}  # the last window's sentences, by their text
        self.alignments: dict[tuple[int, ...], Alignment] = {}  # of the pairs that are likely to be linked

    def cells(self, advance: Advance | None = None) -> list[Cell]:
        if not (len(self.rows) and len(self.columns)):
            return []
        terms = [list(map(terms_of, document.texts)) for document in self._documents]
        self._lexicon = Lexicon(terms[0] + terms[1])
        self._old_bags, self._new_bags = map(self._lexicon.bags, terms)
        cells: list[Cell] = []
        for rows, columns in self._windows(cells):
            cells += self._read(rows, columns)
            if advance:
                advance(len(rows))
        return cells

    def _windows(self, cells: list[Cell]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each window's sentences. `cells` grows meanwhile, and steers where no words are shared."""
        rows, columns = self.rows, self.columns
        if len(rows) + len(columns) <= WINDOW + MARGIN:
            yield rows, columns
            return
        far = self._far_links()
        known = np.concatenate([self._anchors, far])
        known = known[heaviest_chain(known, np.ones(len(known)))]
        # The path that the windows follow, counted in free sentences.
        path = np.stack([rows.searchsorted(known[:, 0]), columns.searchsorted(known[:, 1])], 1)
        path = np.concatenate([[[0, 0]], path, [[len(rows), len(columns)]]])
        top = left = 0
        while top < len(rows) or left < len(columns):
            bottom, right = _along(path, top + left + WINDOW)
            bottom, right = max(bottom, top), max(right, left)
            # A stretch that only the new document has still meets the old sentences beside it.
            stretch = rows[max(min(top, bottom - 2), 0) : max(bottom, 1)]
            partners = far[(far[:, 0] >= stretch[0]) & (far[:, 0] <= stretch[-1]), 1]
            seen = len(cells)
            yield stretch, np.union1d(columns[max(left - MARGIN, 0) : right + MARGIN], partners)
            sure = as_links([cell.link for cell in cells[seen:] if cell.link in self.alignments])
            sure = sure[heaviest_chain(sure, np.ones(len(sure)))]
            ahead = path[(path[:, 0] >= bottom) & (path[:, 1] >= right)]
            if len(sure) > max(len(stretch) / 4, 3) and bottom < len(rows):
                i, j = sure[-3]  # The very last may be forced by the window's edge.
                right = max(int(columns.searchsorted(j) + bottom - rows.searchsorted(i)), left)
                right = min(right, int(ahead[0, 1]))
            top, left, path = bottom, right, np.concatenate([[[bottom, right]], ahead])

    def _far_links(self) -> Links:
        """Return each sentence's best partner in the whole other document, where they share enough."""
        old, new = self._old_bags, self._new_bags
        for_rows = Postings(self._lexicon, new, self.columns).best(old, self.rows, 1)[:, 0]
        for_columns = Postings(self._lexicon, old, self.rows).best(new, self.columns, 1)[:, 0]
        links = np.concatenate([np.stack([self.rows, for_rows], 1), np.stack([for_columns, self.columns], 1)])
        links, times = np.unique(links[links.min(axis=1) >= 0], axis=0, return_counts=True)
        shared = [self._lexicon.shared(old, link[:1], new, link[1:]).item() for link in links]
        overlap = shared / np.sqrt(old.totals[links[:, 0]] * new.totals[links[:, 1]])
        # Without the limit, one sentence could draw thousands of its likes into a window.
        crowded = np.bincount(links[:, 0])[links[:, 0]] > _BEST
        return links[np.where(times > 1, overlap >= _FAR_OVERLAP, (overlap >= 1.5 * _FAR_OVERLAP) & ~crowded)]

    def _read(self, rows: np.ndarray, columns: np.ndarray) -> list[Cell]:
        old, new = self._prepare(rows, columns)
        shared = self._lexicon.shared(self._old_bags, rows, self._new_bags, columns)
        old_overlap, new_overlap = (
            shared / self._old_bags.totals[rows, None],
            shared / self._new_bags.totals[columns],
        )
        overlap = np.sqrt(old_overlap * new_overlap)
        vectors = [[self._aligner.model.vector(sentence) for sentence in side] for side in (old, new)]
        cosines = overlap if vectors[0][0] is None else np.array(vectors[0]) @ np.array(vectors[1]).T
        alike = overlap + cosines
        mutual = (alike > 0) & (alike == alike.max(axis=0)) & (alike == alike.max(axis=1, keepdims=True))
        chosen = self._choose(rows, columns, alike, mutual)
        is_translation = self._documents[0].language != self._documents[1].language

        def read_pair(place: list[int]) -> Cell:
            r, c = place
            link = int(rows[r]), int(columns[c])
            covers = self.covers(old[r], new[c], link if mutual[r, c] else None)
            overlaps = old_overlap[r, c], new_overlap[r, c]
            if is_translation:  # Few words are spelled alike, so those that the model links stand in.
                overlaps = (
                    max(overlaps[0], covers[0].credits.sum()),
                    max(overlaps[1], covers[1].credits.sum()),
                )
            return Cell(*link, *overlaps, cosines[r, c], *covers)

        with on_threads(self._aligner.threads) as mapper:
            return list(mapper(read_pair, np.argwhere(chosen).tolist()))

    def covers(self, old: Sentence, new: Sentence, likely: Link | None) -> tuple[Cover, Cover]:
        """Have the model read a pair. One that is `likely` to be linked is aligned while it is at hand."""
        (pair,) = self._aligner.score_pairs([(old, new)])
        covers = _source_cover(pair.scores), _source_cover(pair.scores.mirrored())
        if likely and min(cover.credits.sum() for cover in covers) > _LIKELY_COVER:
            self.alignments[likely] = self._aligner.decide(pair)
        return covers

    def _prepare(self, rows: np.ndarray, columns: np.ndarray) -> tuple[list[Sentence], list[Sentence]]:
        """Encode a window's sentences, and forget the others."""
        old, new = self._documents
        wanted = [(old, i) for i in rows.tolist()] + [(new, j) for j in columns.tolist()]
        self.prepared = prepared_by_text(wanted, self.prepared, self._aligner)
        sentences = [self.prepared[document.sentences[number].text] for document, number in wanted]
        return sentences[: len(rows)], sentences[len(rows) :]

    def _choose(
        self, rows: np.ndarray, columns: np.ndarray, alike: np.ndarray, mutual: np.ndarray
    ) -> np.ndarray:
        """Return bool[rows, columns]: the pairs to read."""
        r, c = mutual.nonzero()
        links = np.concatenate([self._anchors, np.stack([rows[r], columns[c]], 1)])
        weights = np.concatenate([np.full(len(self._anchors), 2), alike[r, c].clip(0.01)])
        chain = framed(links[heaviest_chain(links, weights)], *self._sizes)
        before, after = around(chain, 0, rows)
        in_order = (before[:, 1:] <= columns) & (columns <= after[:, 1:])
        between = (before[:, 1:] < columns) & (columns < after[:, 1:])
        near = (alike >= alike.max(axis=0) - _SLACK) | (alike >= alike.max(axis=1, keepdims=True) - _SLACK)
        ordered = np.where(in_order, alike, -np.inf)
        near_in_order = (alike >= ordered.max(axis=0) - _SLACK) | (
            alike >= ordered.max(axis=1, keepdims=True) - _SLACK
        )
        return (_leading(alike, _BEST) & near) | (
            _leading(ordered, _BEST_IN_ORDER) & in_order & (near_in_order | between)
        )


def prepared_by_text(
    wanted: Sequence[tuple[Document, int]], known: Mapping[str, Sentence], aligner: Aligner
) -> dict[str, Sentence]:
    """Return the `wanted` sentences by their texts, encoding at once those that are not `known`."""
    units = {
        document.sentences[number].text: (document.sentences[number], document) for document, number in wanted
    }
    missing = {text: checked(*unit, aligner) for text, unit in units.items() if text not in known}
    fresh = dict(zip(missing, aligner.prepare(missing.values()), strict=True))
    return {text: known[text] for text in units if text in known} | fresh


def _source_cover(scores: Scores) -> Cover:
    shares = scores.source_weights / (scores.source_weights.sum() or 1)
    has_link = scores.proposed.any(axis=1)
    return Cover(shares * scores.word_likeness.max(axis=1), np.count_nonzero(has_link) / len(shares))


def _free(document: Document, linked: np.ndarray) -> np.ndarray:
    """Return the sentences that have words and no link."""
    numbers = np.setdiff1d(np.arange(len(document.sentences)), linked)
    return numbers[[bool(document.sentences[number].text.strip()) for number in numbers.tolist()]]


def _along(path: Links, distance: int) -> tuple[int, int]:
    """Return the point of a rising path at which its two counts add up to `distance`, or else its end."""
    lengths = path.sum(axis=1)
    row = round(float(np.interp(distance, lengths, path[:, 0])))
    return row, min(distance, int(lengths[-1])) - row


def _leading(table: np.ndarray, k: int) -> np.ndarray:
    """Mark the `k` largest of each row and of each column."""
    marks = np.zeros(table.shape, np.bool_)
    np.put_along_axis(marks, np.argsort(-table, axis=1, kind="stable")[:, :k], True, axis=1)
    np.put_along_axis(marks, np.argsort(-table, axis=0, kind="stable")[:k], True, axis=0)
    return marks
