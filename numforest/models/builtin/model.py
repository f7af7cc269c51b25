"""The trained model: forests from its parser, and costs from its word links."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numforest.forest import Forest
from numforest.models.builtin.chart import candidate_items, prune_chart, unfold_chains
from numforest.models.builtin.features import Features
from numforest.models.builtin.inputs import WINDOW, Encoded, Input, make_input
from numforest.models.builtin.runtime import load_runtime
from numforest.models.builtin.scoring import Scorer
from numforest.models.builtin.store import CONFIG_FILE, SHIPPED, WEIGHTS_FILE, Config
from numforest.models.cache import digest
from numforest.models.interface import Mapper, Scores, ScoringModel, Sentence, Text, unit
from numforest.models.pieces import in_groups, windows
from numforest.models.runtime import runs_in_torch
from numforest.text.sentences import sentence_spans
from numforest.text.spelling import is_pictograph, signatures


class _Part(NamedTuple):
    """A sentence, or a window of a very long one: the encoder's input, and the rows of its output to keep."""

    input: Input
    rows: slice
    tokens: list[str]


class BuiltinModel(ScoringModel):
    phrases_vouch = True

    def __init__(self, folder: Path, encoder_folder: str | None, device: str):
        self.config = config = Config.load(folder)
        self.name = "default" if folder == SHIPPED else folder.name
        self.fingerprint = f"built-in@{digest([folder / CONFIG_FILE, folder / WEIGHTS_FILE])[:8]}"
        self.null_cost, self.structure_weight = config.null_cost, config.structure_weight
        self.scores_substitutions = config.gist_size > 0
        self.accelerator = None
        if runs_in_torch(device):
            from numforest.models.builtin.accelerator import Accelerator

            self.accelerator = Accelerator(folder, encoder_folder, device)
        self.runtime, self.graphs = load_runtime(folder, config, encoder_folder)
        self._chains = [label.split()[::-1] for label in config.labels]
        self._heights = np.array(list(map(len, self._chains)))
        self.scorer = Scorer(config, self.runtime.link)

    def prepare(self, texts: Sequence[Text], mapper: Mapper = map) -> Iterable[Sentence]:
        if self.accelerator:
            return self._prepare_group(texts)
        return in_groups(self._prepare_group, texts, [len(text.tokens) for text in texts], mapper)

    def _prepare_group(self, texts: Sequence[Text]) -> list[Sentence]:
        parts = list(map(self.parts, texts))
        reader = self.accelerator or self.runtime
        encoded = iter(reader.read([part.input for text_parts in parts for part in text_parts]))
        by_text = ([next(encoded) for _ in text_parts] for text_parts in parts)
        return list(map(self.finish, texts, parts, by_text))

    def parts(self, text: Text) -> list[_Part]:
        pieces, parts = self.runtime.pieces, []
        for sentence_start, sentence_end in sentence_spans(text.text, text.offsets, text.language):
            tokens = text.tokens[sentence_start:sentence_end]
            for start, first, last, end in windows([len(pieces.of(token)) for token in tokens], WINDOW):
                rows = slice(first - start, last - start)
                parts.append(_Part(make_input(pieces, tokens[start:end]), rows, tokens[first:last]))
        return parts

    def finish(self, text: Text, parts: list[_Part], encoded: list[Encoded[np.ndarray]]) -> Sentence:
        encoded = [
            Encoded(*(array[part.rows] for array in rows)) for part, rows in zip(parts, encoded, strict=True)
        ]
        forest = text.forest
        if forest is None:
            forests = [self._parse(part.tokens, rows) for part, rows in zip(parts, encoded, strict=True)]
            forest = forests[0] if len(forests) == 1 else Forest.join(forests)
        in_full = np.concatenate([rows.vectors for rows in encoded])
        vectors = self.runtime.compact(in_full, text.tokens)
        visible = signatures(text.tokens)[:, 0] != 0
        weights = np.concatenate([rows.weights for rows in encoded]) ** self.config.weight_power * visible
        invisible, unread = np.flatnonzero(~visible).tolist(), self.runtime.pieces.unread(text.tokens)
        if emoji := [token for token in unread if any(map(is_pictograph, text.tokens[token]))]:
            weights[emoji] = weights.max()  # The network takes them for punctuation, which weighs nothing.
        return self.sentence(text, forest, Features(vectors, weights, invisible, unread))

    def _parse(self, tokens: list[str], encoded: Encoded[np.ndarray]) -> Forest:
        n = len(tokens)
        spans, scores = candidate_items(encoded.opening @ encoded.closing.T, self.config.beam)
        heads, child_ptr, children = prune_chart(spans, scores, self.config.beam)
        kept = np.concatenate([np.arange(n), np.unique(heads)])
        ends = spans[kept]
        (label_scores,) = self.runtime.label(
            encoded.label_opening[ends[:, 0]], encoded.label_closing[ends[:, 1] - 1]
        )
        label_scores[n:, 0] = -np.inf  # Only a single word may be no phrase.
        chains = label_scores.argmax(1)
        heights = np.zeros(len(spans), np.int64)
        heights[kept] = self._heights[chains]
        heights[:n] += 1
        tags, labels = encoded.tags.argmax(1).tolist(), []
        for item, chain in enumerate(chains.tolist()):
            if item < n:
                labels.append(self.config.tags[tags[item]])
            labels += self._chains[chain]
        return Forest.from_arrays(
            tokens, labels, *unfold_chains(spans, scores, heights, heads, child_ptr, children)
        )

    def score(self, source: Sentence, target: Sentence) -> Scores:
        return self.scorer.score(source, target)

    def concatenated(self, text: Text, sentences: Sequence[Sentence]) -> Sentence:
        forest = Forest.join(sentence.forest for sentence in sentences)
        return self.sentence(text, forest, Features.joined([sentence.features for sentence in sentences]))

    def vector(self, sentence: Sentence) -> np.ndarray | None:
        return unit(sentence.features.weights @ sentence.features.meanings) if sentence.tokens else None

    def similarity(self, source_coverage: float, target_coverage: float) -> float:
        return self.scorer.similarity(source_coverage, target_coverage)
