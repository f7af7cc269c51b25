"""From a mapping of nodes to the `Alignment` that users see."""

from typing import NamedTuple

import numpy as np

from numforest.alignment.links import phrase_links, word_links
from numforest.alignment.result import DIGITS, Alignment, Side, WordLinks
from numforest.mapping import Mapping
from numforest.models import Model, Scores, Sentence
from numforest.models.interface import coverage


class ScoredPair(NamedTuple):
    """A pair with the model's work done, which `Aligner.decide` can align under any null cost and weight."""

    source: Sentence
    target: Sentence
    scores: Scores
    notes: tuple[str, str]  # what was done to each side's forest, if anything
    model: Model

    def mirrored(self) -> "ScoredPair":
        return ScoredPair(self.target, self.source, self.scores.mirrored(), self.notes[::-1], self.model)

    @property
    def message(self) -> str | None:
        sides = {"source": self.source, "target": self.target}
        failures = [
            f"the {name} has no parse and got a flat tree: {side.forest.fallback}"
            for name, side in sides.items()
            if side.forest.fallback
        ]
        notes = [
            f"the {name} forest was {note}" for name, note in zip(sides, self.notes, strict=True) if note
        ]
        return "; ".join(failures + notes) or None


def assemble(
    id: str, pair: ScoredPair, mapping: Mapping, node_links: np.ndarray, min_score: float
) -> Alignment:
    """Settle the phrase and word links. `node_links` are the mapping's own, then any added to them."""
    source, target, scores, _, model = pair
    links = phrase_links(
        node_links,
        len(mapping.links),
        scores.link_scores,
        source.forest.spans,
        target.forest.spans,
        mapping.source_nodes,
        mapping.target_nodes,
    )
    # Scores are reported rounded, and one that reads as the minimum must pass it.
    least = min_score - 0.5 * 10**-DIGITS
    linked, source_credits, target_credits = word_links(
        links, scores.proposed, scores.word_scores, scores.word_likeness, least
    )
    if least > 0:
        links = links[links["score"] >= least]
        node_links = node_links[scores.link_scores[node_links[:, 0], node_links[:, 1]] >= least]
    sources, targets = linked.nonzero()
    return Alignment(
        id=id,
        status="fallback" if source.forest.fallback or target.forest.fallback else "ok",
        message=pair.message,
        source=_side(source, source_credits, scores.source_weights, mapping, is_source=True),
        target=_side(target, target_credits, scores.target_weights, mapping, is_source=False),
        model=model.name,
        cost=mapping.cost,
        similarity=model.similarity(
            float(coverage(source_credits, scores.source_weights.astype(np.float64))),
            float(coverage(target_credits, scores.target_weights.astype(np.float64))),
        ),
        links=links,
        node_links=node_links,
        word_links=WordLinks(sources, targets, scores.word_scores[linked], scores.word_likeness[linked]),
    )


def _side(
    sentence: Sentence, credits: np.ndarray, weights: np.ndarray, mapping: Mapping, is_source: bool
) -> Side:
    return Side(
        text=sentence.text,
        tokens=sentence.tokens,
        offsets=sentence.offsets,
        language=sentence.language,
        credits=credits,
        _weights=weights,
        _forest=sentence.forest,
        _mapping=mapping,
        _is_source=is_source,
        _is_chart=sentence.is_chart,
    )
