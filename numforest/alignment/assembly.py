"""From a mapping of nodes to the `Alignment` that users see."""

from typing import NamedTuple

import numpy as np

from numforest.alignment.gaps import Facing, facing_gaps
from numforest.alignment.links import PHRASE_LINK, PhraseLinks, credit_words, phrase_links, vouch, word_links
from numforest.alignment.result import DIGITS, Alignment, Side, WordLinks
from numforest.alignment.substitutions import ChosenTree, Substitution, find_substitutions
from numforest.forest.derivation import Derivation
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


class Choice(NamedTuple):
    """The trees and the links that the kernel chose for a pair."""

    pair: ScoredPair  # in the fixed order of its sides
    mapping: Mapping
    node_links: np.ndarray  # the mapping's own, then any added to them
    is_mirrored: bool  # whether the user gave the sides the other way round

    @property
    def outcome(self) -> tuple[bytes, ...]:
        """Two choices for one pair with equal outcomes give the same alignment, but for its cost."""
        arrays = self.mapping.links, self.node_links, *(tree.choices for tree in self.mapping.derivations)
        return tuple(array.tobytes() for array in arrays)

    def alignment(self, id: str, min_score: float) -> Alignment:
        found = _assemble(id, self.pair, self.mapping, self.node_links, min_score)
        return found.mirrored(self.pair.mirrored().message) if self.is_mirrored else found


class _Links(NamedTuple):
    phrases: PhraseLinks
    nodes: np.ndarray  # [k, 2], unary chains unmerged
    node_scores: np.ndarray


Credits = tuple[np.ndarray, np.ndarray]  # what each word of each side earns towards the similarity


def _assemble(
    id: str, pair: ScoredPair, mapping: Mapping, node_links: np.ndarray, min_score: float
) -> Alignment:
    """Settle the phrase and word links."""
    source, target, scores, _, model = pair
    # Scores are reported rounded, and one that reads as the minimum must pass it.
    least = min_score - 0.5 * 10**-DIGITS
    links = _links_of(mapping, node_links, scores)
    linked = word_links(links.phrases, scores.proposed, scores.word_scores)
    word_scores, likeness = _word_scores(pair, links.phrases), _likeness(pair)
    credits = np.zeros(len(source.tokens)), np.zeros(len(target.tokens))
    if model.scores_substitutions and (gaps := facing_gaps(linked)):
        _credit_gaps(gaps, likeness, credits)
        trees = (
            ChosenTree(mapping.derivations[0], scores.source_weights, linked),
            ChosenTree(mapping.derivations[1], scores.target_weights, linked.T),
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
        source=_side(source, mapping.derivations[0], credits[0], scores.source_weights),
        target=_side(target, mapping.derivations[1], credits[1], scores.target_weights),
        model=model.name,
        cost=mapping.cost,
        similarity=_similarity(pair, credits),
        links=links.phrases[links.phrases["score"] >= least] if least > 0 else links.phrases,
        node_links=links.nodes[links.node_scores >= least] if least > 0 else links.nodes,
        word_links=WordLinks(sources, targets, word_scores[linked], likeness[linked]),
    )


def _links_of(mapping: Mapping, node_links: np.ndarray, scores: Scores) -> _Links:
    spans, nodes = (mapping.source.spans, mapping.target.spans), (mapping.source_nodes, mapping.target_nodes)
    phrases = phrase_links(node_links, len(mapping.links), scores.link_scores, *spans, *nodes)
    return _Links(phrases, node_links, scores.link_scores[node_links[:, 0], node_links[:, 1]])


def _word_scores(pair: ScoredPair, phrases: PhraseLinks) -> np.ndarray:
    if not pair.model.phrases_vouch:
        return pair.scores.word_scores
    vouched = pair.scores.word_scores.copy()
    vouch(phrases, vouched)
    return vouched


def _likeness(pair: ScoredPair) -> np.ndarray:
    """How alike two words are if they are linked. In equal texts, each is wholly like its own copy."""
    scores = pair.scores
    likeness = scores.word_likeness if scores.sure_likeness is None else scores.sure_likeness
    if pair.source.tokens == pair.target.tokens:
        return np.maximum(likeness, np.eye(len(likeness), dtype=np.float32))
    return likeness


def _similarity(pair: ScoredPair, credits: Credits) -> float:
    return pair.model.similarity(
        float(coverage(credits[0], pair.scores.source_weights.astype(np.float64))),
        float(coverage(credits[1], pair.scores.target_weights.astype(np.float64))),
    )


def _credit_gaps(gaps: list[Facing], likeness: np.ndarray, credits: Credits) -> None:
    """Give each unlinked word its best likeness to an unlinked word in the same place."""
    for gap in gaps:
        rows, columns = slice(*gap.source), slice(*gap.target)
        table = likeness[rows, columns]
        credits[0][rows] = np.maximum(credits[0][rows], table.max(axis=1))
        credits[1][columns] = np.maximum(credits[1][columns], table.max(axis=0))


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


def _side(sentence: Sentence, chosen: Derivation, credits: np.ndarray, weights: np.ndarray) -> Side:
    return Side(
        text=sentence.text,
        tokens=sentence.tokens,
        offsets=sentence.offsets,
        language=sentence.language,
        credits=credits,
        _weights=weights,
        _chosen=chosen,
        _is_chart=sentence.is_chart,
    )
