"""How many words two sentences share, the rare ones counting most. No model is involved."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from numforest.compiled import kernel

# Scripts without spaces go by single characters. Of a word, the first letters stand for all its forms.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(
    rf"([{_UNSPACED}]|\d+(?:[.,]\d+)*|[^\W\d{_UNSPACED}]{{1,5}})(?:(?<![\d{_UNSPACED}])[^\W\d{_UNSPACED}]*)?"
)
# A search reads this many entries of the index, those of its rarest terms, so its time does not grow.
_BUDGET = 3000


def terms_of(text: str) -> list[str]:
    return list(dict.fromkeys(_TERM.findall(text.casefold())))


class Bags(NamedTuple):
    """Each sentence's set of terms, sorted, which puts the rarest first."""

    term_ptr: np.ndarray  # int64[sentences + 1]
    terms: np.ndarray  # int64
    totals: np.ndarray  # float64[sentences]: the weight of its terms, the unknown ones included

    def of(self, sentence: int) -> set[int]:
        return set(self.terms[self.term_ptr[sentence] : self.term_ptr[sentence + 1]].tolist())


class Lexicon:
    """The terms of some sentences, numbered from the rarest, and their weights."""

    def __init__(self, sentences: Sequence[list[str]]):
        counts = sorted(Counter(chain.from_iterable(sentences)).items(), key=lambda item: item[1])
        self._size = len(sentences)
        self.numbers = {term: number for number, (term, _) in enumerate(counts)}
        self.weights = np.array([self._weight(term, count) for term, count in counts], np.float64)

    def _weight(self, term: str, count: int) -> float:
        """A few sentences cannot show which words are common, so a short word counts for less as well."""
        shortness = (len(term) + 1) / 6 if term.isascii() and term.isalpha() else 1
        return shortness * math.log(1 + (self._size + 1) / count)

    def weigh(self, terms: list[str]) -> np.ndarray:
        """An unknown term weighs as much as the rarest."""
        numbers = self.numbers
        return np.array([self.weights[numbers[t]] if t in numbers else self._weight(t, 1) for t in terms])

    def bags(self, sentences: Sequence[list[str]]) -> Bags:
        numbers = self.numbers
        known = [sorted([numbers[term] for term in terms if term in numbers]) for terms in sentences]
        totals = [self.weigh(terms).sum() for terms in sentences]
        term_ptr = np.cumsum([0, *map(len, known)])
        return Bags(term_ptr, np.fromiter(chain.from_iterable(known), np.int64), np.array(totals) + 1e-9)

    def shared(self, left: Bags, rows: np.ndarray, right: Bags, columns: np.ndarray) -> np.ndarray:
        """Return float64[rows, columns]: the weight of the terms that two sentences share."""
        return _shared(left.term_ptr, left.terms, rows, right.term_ptr, right.terms, columns, self.weights)


class Postings:
    """An inverted index over some of the sentences of `bags`."""

    def __init__(self, lexicon: Lexicon, bags: Bags, among: np.ndarray):
        sentences = np.repeat(np.arange(len(bags.totals)), np.diff(bags.term_ptr))
        kept = np.isin(sentences, among)
        terms = bags.terms[kept]
        self._sentences = sentences[kept][np.argsort(terms, kind="stable")]
        self._sentence_ptr = np.concatenate(
            [[0], np.bincount(terms, minlength=len(lexicon.weights)).cumsum()]
        )
        self._weights, self._scales = lexicon.weights, bags.totals**-0.5

    def best(self, queries: Bags, rows: np.ndarray, k: int) -> np.ndarray:
        """Return int64[rows, k]: the sentences that overlap most with each query, best first, then -1."""
        index = self._sentence_ptr, self._sentences, self._scales
        return _best(queries.term_ptr, queries.terms, rows, *index, self._weights, k, _BUDGET)


@kernel
def _shared(
    left_ptr: np.ndarray,
    left_terms: np.ndarray,
    rows: np.ndarray,
    right_ptr: np.ndarray,
    right_terms: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    shared = np.zeros((len(rows), len(columns)))
    for row in range(len(rows)):
        for column in range(len(columns)):
            left, left_end = left_ptr[rows[row]], left_ptr[rows[row] + 1]
            right, right_end = right_ptr[columns[column]], right_ptr[columns[column] + 1]
            while left < left_end and right < right_end:
                left_term, right_term = left_terms[left], right_terms[right]
                if left_term == right_term:
                    shared[row, column] += weights[left_term]
                left += left_term <= right_term
                right += right_term <= left_term
    return shared


@kernel
def _best(
    term_ptr: np.ndarray,
    terms: np.ndarray,
    rows: np.ndarray,
    sentence_ptr: np.ndarray,
    sentences: np.ndarray,
    scales: np.ndarray,
    weights: np.ndarray,
    k: int,
    budget: int,
) -> np.ndarray:
    """Rank by shared weight times `scales`; of equals, the earlier wins. Time O(rows × budget × k)."""
    best = np.full((len(rows), k), -1)
    scores, met = np.zeros(len(scales)), np.empty(budget, np.int64)
    for row in range(len(rows)):
        n_met, left = 0, budget
        for term in terms[term_ptr[rows[row]] : term_ptr[rows[row] + 1]]:
            for sentence in sentences[sentence_ptr[term] : sentence_ptr[term + 1]][:left]:
                if scores[sentence] == 0:
                    met[n_met] = sentence
                    n_met += 1
                scores[sentence] += weights[term] * scales[sentence]
                left -= 1
        for rank in range(min(k, n_met)):
            top = met[0]
            for sentence in met[:n_met]:
                if scores[sentence] > scores[top] or (scores[sentence] == scores[top] and sentence < top):
                    top = sentence
            best[row, rank], scores[top] = top, 0
        for sentence in met[:n_met]:
            scores[sentence] = 0
    return best
