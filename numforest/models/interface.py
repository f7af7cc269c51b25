"""What every model provides: prepared sentences, then link and null costs for two of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from numforest.forest import Forest
from numforest.text.language import ENGLISH
from numforest.text.spans import Span

# The built-in `map`, or a thread pool's.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

LEAST_WEIGHT = 0.5  # A *weighty* word has this share of the mean weight in its sentence.


class Text(NamedTuple):
    """One side of a pair before a model has seen it. `forest` is the user's own parse, if any."""

    text: str
    tokens: list[str]
    offsets: list[Span]
    forest: Forest | None = None
    language: str = ENGLISH


@dataclass(frozen=True, eq=False)
class Sentence:
    """One side of a pair, parsed and encoded, which can be aligned any number of times."""

    text: str
    tokens: list[str] = field(repr=False)
    offsets: list[Span] = field(repr=False)
    forest: Forest = field(repr=False)
    features: Any = field(repr=False)  # private to the model that made them
    model: str = field(repr=False)  # that model's fingerprint
    language: str = field(default=ENGLISH, repr=False)
    is_chart: bool = field(default=False, repr=False)  # whether `forest` stands in for a parse
    # The same sentence as other models have prepared it, by their fingerprints.
    twins: dict[str, "Sentence"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def best(self) -> "Sentence":
        """The same sentence with its 1-best tree alone."""
        return self if self.forest.is_tree else replace(self, forest=self.forest.best_tree())


class Scores(NamedTuple):
    """A model's opinion of one pair. Scores lie in 0 to 1."""

    link_costs: np.ndarray  # float32[source nodes, target nodes]; +inf forbids a link
    link_scores: np.ndarray  # float32[source nodes, target nodes], reported with the links chosen
    word_scores: np.ndarray  # float32[source tokens, target tokens]: how sure a word link is
    word_likeness: np.ndarray  # float32[source tokens, target tokens]: how much of their meaning it shares
    proposed: np.ndarray  # bool[source tokens, target tokens]: the word links that the model would make
    source_weights: np.ndarray  # float32[source tokens]: how much each word counts towards similarity
    target_weights: np.ndarray
    # Only the built-in model has these tables.
    link_pulls: np.ndarray | None = None  # float32 by nodes: how much a link's gain counts in choosing trees
    sure_likeness: np.ndarray | None = None  # float32 by words: `word_likeness`, were they surely linked
    first_guess: np.ndarray | None = None  # bool by words: `proposed`, before any phrase had settled a word

    def mirrored(self) -> "Scores":
        """Return the same opinion of the pair with its sides exchanged."""
        turned = Scores._make(None if table is None else table.T for table in self)
        return turned._replace(source_weights=self.target_weights, target_weights=self.source_weights)


def coverage(credits: Any, weights: Any) -> Any:
    """Return the share of a side that the other side covers: its words' mean credit, by their weights.

    A word's credit is the likeness of its best link. Takes numpy arrays or torch tensors, words last.
    """
    return (credits * weights).sum(-1) / (weights.sum(-1) + 1e-30)  # An empty side has 0.


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


class Model(ABC):
    """Gives forests and costs. Nothing downstream asks which model it has."""

    name: str  # as `--model` gives it
    fingerprint: str
    graphs = ""  # the digest of its converted graphs, if it has any
    null_cost: float
    structure_weight: float
    # The ranges that `numforest tune` searches.
    null_costs = (0.025, 0.475)
    structure_weights = (0.0, 0.5)
    # Whether post-processing ends by linking any two unlinked phrases that are worth it.
    links_leftovers = True
    # How many threads one process keeps busy before the GIL holds them up.
    threads_per_process = 1
    # Whether a sure phrase link raises the scores of its words' links.
    phrases_vouch = False
    # Whether `sure_likeness` was also learnt for words that the model would not link.
    scores_substitutions = False

    @abstractmethod
    def prepare(self, texts: Sequence[Text], mapper: Mapper = map) -> Iterable[Sentence]:
        """Encode each text, and parse those that bring no forest. No text is empty."""

    @abstractmethod
    def score(self, source: Sentence, target: Sentence) -> Scores:
        """Score every pair of nodes and of words."""

    def join(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> Sequence[tuple[Sentence, Sentence]]:
        """Do the work, if any, that needs both sides and gains by batching."""
        return pairs

    def concatenated(self, text: Text, sentences: Sequence[Sentence]) -> Sentence | Text:
        """Build `text` from the `sentences` that make it up, or return it as it is, to be prepared."""
        return text

    def vector(self, sentence: Sentence) -> np.ndarray | None:
        """Return a sentence's pooled vector, of length 1, or None if the model has none for it."""
        return None

    def with_charts(self, source: Sentence, target: Sentence) -> tuple[Sentence, Sentence]:
        """Give a side that has no parse the forest that suits this pair, if the model builds such forests."""
        return source, target

    def for_other_languages(self) -> "Model":
        """Return the model that takes this one's pairs when a side is not English."""
        return self

    def costs(self, scores: Scores, null_cost: float) -> tuple[np.ndarray, float]:
        """Return the link costs and the null cost to give the kernel."""
        return scores.link_costs, null_cost

    def similarity(self, source_coverage: float, target_coverage: float) -> float:
        """Turn each side's weighted mean likeness into one score for the pair."""
        total = source_coverage + target_coverage
        return 2 * source_coverage * target_coverage / total if total else 0.0

    def sentence(self, text: Text, forest: Forest, features: Any) -> Sentence:
        return Sentence(
            text.text, text.tokens, text.offsets, forest, features, self.fingerprint, text.language
        )


class ScoringModel(Model):
    """A model whose link costs are one less a score that says how likely the link is right."""

    null_costs = (0.05, 0.475)
    structure_weights = (0.01, 0.3)
    threads_per_process = 2

    def costs(self, scores: Scores, null_cost: float) -> tuple[np.ndarray, float]:
        """Count each link by what it saves over two nulls, so that no tree gains by having fewer nodes."""
        costs = scores.link_costs - np.float32(2 * null_cost)
        return costs if scores.link_pulls is None else costs * scores.link_pulls, 0.0

    @staticmethod
    def link_tables(
        source: Sentence, target: Sentence, cells: np.ndarray, fit: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the link costs and scores. Only the `cells` of the flattened tables can be linked."""
        shape = source.forest.n_nodes, target.forest.n_nodes
        link_costs, link_scores = np.full(shape, np.inf, np.float32), np.zeros(shape, np.float32)
        link_costs.put(cells, 1 - fit)
        link_scores.put(cells, fit)
        return link_costs, link_scores
