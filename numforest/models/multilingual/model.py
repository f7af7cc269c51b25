"""The multilingual model: word links from a pretrained encoder, and phrase links that agree with them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import numpy as np

from numforest.forest import Forest
from numforest.models.boxes import closed_boxes
from numforest.models.interface import Mapper, Model, Scores, ScoringModel, Sentence, Text, unit
from numforest.models.multilingual.chart import Joints, chart, partners, span_pairs, wide_splits
from numforest.models.multilingual.words import Words, WordTables, describe_words, link_words
from numforest.models.parsing import english_forests
from numforest.models.reader import PieceVectors, Reader
from numforest.text.sentences import sentence_spans

# The most pieces encoded at once. Encoders trained on sentences blur the words of longer texts.
WINDOW = 160
# A phrase link's score falls by this factor for each unit of doubt; `closed_boxes` defines doubt.
FALL = 3.5
# Short words are mostly function words, in any script if bytes are counted. This many give full weight.
FULL_WORD_BYTES = 7
# What these places add to a gap, which is otherwise one less the cosine of the words beside it.
PUNCTUATION_GAP, SENTENCE_GAP = 1.0, 4.0


class _Features(NamedTuple):
    words: Words
    weights: np.ndarray
    gaps: np.ndarray | None  # for `chart`, if the sentence has no parse
    tables: WordTables | None = None  # on a source from `with_charts`: its word links with that target


class MultilingualModel(ScoringModel):
    """`parser` gives the model that parses English, and is called only if some English has no forest."""

    null_cost = 0.2
    structure_weight = 0.05

    def __init__(self, name: str, reader: Reader, parser: Callable[[], Model]):
        self.name, self.reader, self.parser = name, reader, parser
        self.fingerprint, self.graphs = f"{name}@{reader.digest},layer={reader.layer}", reader.graphs

    def prepare(self, texts: Sequence[Text], mapper: Mapper = map) -> Iterable[Sentence]:
        forests = english_forests(texts, self.parser, mapper)
        divided = [list(sentence_spans(text.text, text.offsets, text.language)) for text in texts]
        sentences = [
            text.tokens[start:end] for text, spans in zip(texts, divided, strict=True) for start, end in spans
        ]
        encoded = self.reader.alone(sentences, mapper, WINDOW)
        return map(self._finish, texts, forests, (list(islice(encoded, len(spans))) for spans in divided))

    def _finish(self, text: Text, forest: Forest | None, sentences: list[PieceVectors]) -> Sentence:
        words = describe_words(text.tokens, sentences)
        sizes = np.array([len(token.encode()) for token in text.tokens], np.float32)
        weights = np.minimum(sizes / FULL_WORD_BYTES, 1) * (words.signatures[:, 0] != 0)
        if forest is not None:
            return self.sentence(text, forest, _Features(words, weights, None))
        gaps = _gaps(text, words)
        gaps[list(accumulate(len(sentence.piece_ptr) - 1 for sentence in sentences))] += SENTENCE_GAP
        return self.sentence(text, Forest.flat(text.tokens), _Features(words, weights, gaps))

    def with_charts(self, source: Sentence, target: Sentence) -> tuple[Sentence, Sentence]:
        source_gaps, target_gaps = source.features.gaps, target.features.gaps
        if source_gaps is None and target_gaps is None:
            return source, target
        tables = _word_tables(source, target)
        source, linked = replace(source, features=source.features._replace(tables=tables)), tables.linked
        if source_gaps is None:
            return source, _charted_like(source.forest, target, linked)
        if target_gaps is None:
            return _charted_like(target.forest, source, linked.T.copy()), target
        source_spans, target_spans = span_pairs(linked, source_gaps, target_gaps)
        return _charted(source, source_spans), _charted(target, target_spans)

    def score(self, source: Sentence, target: Sentence) -> Scores:
        """Only spans that no word link leaves can be linked, so the mapping keeps every word link."""
        left, right = source.features, target.features
        probabilities, likeness, linked = left.tables or _word_tables(source, target)
        cells, doubts, coverage = closed_boxes(
            linked,
            probabilities,
            left.words.is_word,
            right.words.is_word,
            source.forest.spans,
            target.forest.spans,
        )
        fit = FALL**-doubts * np.sqrt(coverage)
        link_costs, link_scores = self.link_tables(source, target, cells, fit)
        return Scores(link_costs, link_scores, probabilities, likeness, linked, left.weights, right.weights)

    def vector(self, sentence: Sentence) -> np.ndarray | None:
        return unit(sentence.features.words.pieces.sum(axis=0)) if sentence.tokens else None


def _word_tables(source: Sentence, target: Sentence) -> WordTables:
    return link_words(source.features.words, target.features.words, source.language == target.language)


def _charted_like(parse: Forest, sentence: Sentence, linked: np.ndarray) -> Sentence:
    """`linked` has a row for each token of `parse`."""
    return _charted(sentence, partners(parse.spans, linked), wide_splits(parse, linked))


def _charted(sentence: Sentence, wanted: np.ndarray, wide: Iterable[Joints] = ()) -> Sentence:
    return replace(
        sentence, forest=chart(sentence.tokens, sentence.features.gaps, wanted, wide), is_chart=True
    )


def _gaps(text: Text, words: Words) -> np.ndarray:
    """Return float32[tokens + 1]: how loosely each joint holds, so that charts prefer phrase-like spans."""
    vectors = words.centred_words
    inner = 1 - (vectors[:-1] * vectors[1:]).sum(axis=1)
    # Punctuation parts phrases unless it stands inside a word, as a hyphen or an apostrophe does.
    spaced = np.array([True, *(before.end < after.start for before, after in pairwise(text.offsets)), True])
    is_wide = np.array([token >= "\u3000" for token in text.tokens])  # These scripts have no spaces.
    parts = ~words.is_word & (spaced[:-1] | spaced[1:] | is_wide)
    inner += PUNCTUATION_GAP * (parts[:-1] | parts[1:])
    return np.concatenate([[np.inf], inner, [np.inf]], dtype=np.float32)
