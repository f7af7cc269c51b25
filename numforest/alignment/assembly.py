"""From a mapping of nodes to the `Alignment` that users see."""

from typing import NamedTuple

import numpy as np

from numforest.alignment.gaps import Facing, facing_gaps
from numforest.alignment.links import PHRASE_LINK, PhraseLinks, credit_words, phrase_links, vouch, word_links
from numforest.alignment.result import DIGITS, Alignment, Side, WordLinks
from numforest.alignment.substitutions import ChosenTree, Substitution, find_substitutions
from numforest.mapping import Mapping
from numforest.models import Model, Scores, Sentence
from numforest.models.interface import coverage
from numforest.text.spans import Link, Span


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
    links = _Links(
        phrase_links(
            node_links,
            len(mapping.links),
            scores.link_scores,
            source.forest.spans,
            target.forest.spans,
            mapping.source_nodes,
            mapping.target_nodes,
        ),
        node_links,
        scores.link_scores[node_links[:, 0], node_links[:, 1]],
    )
    linked, word_scores = word_links(links.phrases, scores.proposed, scores.word_scores), scores.word_scores
    if model.phrases_vouch:
        vouch(links.phrases, word_scores := word_scores.copy())
    likeness = scores.word_likeness if scores.sure_likeness is None else scores.sure_likeness
    if source.tokens == target.tokens:
        likeness = np.maximum(likeness, np.eye(len(likeness), dtype=np.float32))
    credits = np.zeros(len(source.tokens)), np.zeros(len(target.tokens))
    # Scores are reported rounded, and one that reads as the minimum must pass it.
    least = min_score - 0.5 * 10**-DIGITS
    if model.scores_substitutions and (gaps := facing_gaps(linked)):
        _credit_gaps(gaps, likeness, credits)
        trees = (
            ChosenTree(source.forest, mapping.source_nodes, scores.source_weights, linked),
            ChosenTree(target.forest, mapping.target_nodes, scores.target_weights, linked.T),
        )
        if substitutions := find_substitutions(gaps, *trees, credits):
            links = _with_substitutions(links, substitutions, trees, scores)
        for side in credits:
            side[side < least] = 0
    credit_words(linked, word_scores, likeness, least, *credits)
    sources, targets = linked.nonzero()
    return Alignment(
        id=id,
        status="fallback" if source.forest.fallback or target.forest.fallback else "ok",
        message=pair.message,
        source=_side(source, credits[0], scores.source_weights, mapping, is_source=True),
        target=_side(target, credits[1], scores.target_weights, mapping, is_source=False),
        model=model.name,
        cost=mapping.cost,
        similarity=model.similarity(
            float(coverage(credits[0], scores.source_weights.astype(np.float64))),
            float(coverage(credits[1], scores.target_weights.astype(np.float64))),
        ),
        links=links.phrases[links.phrases["score"] >= least] if least > 0 else links.phrases,
        node_links=links.nodes[links.node_scores >= least] if least > 0 else links.nodes,
        word_links=WordLinks(sources, targets, word_scores[linked], likeness[linked]),
    )


def _credit_gaps(gaps: list[Facing], likeness: np.ndarray, credits: tuple[np.ndarray, np.ndarray]) -> None:
    """Give each unlinked word its best likeness to an unlinked word in the same place."""
    for gap in gaps:
        rows, columns = slice(*gap.source), slice(*gap.target)
        table = likeness[rows, columns]
        credits[0][rows] = np.maximum(credits[0][rows], table.max(axis=1))
        credits[1][columns] = np.maximum(credits[1][columns], table.max(axis=0))


class _Links(NamedTuple):
    phrases: PhraseLinks
    nodes: np.ndarray  # [k, 2], unary chains unmerged
    node_scores: np.ndarray


def _with_substitutions(
    links: _Links, substitutions: list[Substitution], trees: tuple[ChosenTree, ChosenTree], scores: Scores
) -> _Links:
    """Link the phrases of each substitution, where the links already made allow it."""
    made = [Link(Span(*row[:2]), Span(*row[2:4]), *row[4:]) for row in links.phrases.tolist()]
    nodes, node_scores = links.nodes.tolist(), links.node_scores.tolist()
    for substitution in substitutions:
        for source, target in substitution.phrases:
            if all(_allows(link, source, target) for link in made):
                chains = list(zip(trees[0].chains[source][::-1], trees[1].chains[target][::-1], strict=False))
                score = max(substitution.score, float(scores.link_scores[chains[0]]))
                made.append(Link(source, target, score, compositional=True))
                nodes += chains
                node_scores += [score] * len(chains)
    made.sort(key=lambda link: (link.source.start, -link.source.end))
    rows = [(*link.source, *link.target, link.score, link.compositional) for link in made]
    return _Links(np.array(rows, PHRASE_LINK), np.array(nodes, np.int32), np.array(node_scores))


def _allows(link: Link, source: Span, target: Span) -> bool:
    """A phrase has one link at most, and compositional links nest alike on both sides."""
    if source == link.source or target == link.target:
        return False
    nesting = link.source.holds(source), source.holds(link.source)
    return not link.compositional or nesting == (link.target.holds(target), target.holds(link.target))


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
