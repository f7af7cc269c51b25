"""From links between nodes to links between phrases, and between words that agree with them."""

from typing import Any

import numpy as np

from numforest.compiled import inlined, kernel, loop, part

PHRASE_LINK = np.dtype(
    [
        ("source_start", np.int32),
        ("source_end", np.int32),
        ("target_start", np.int32),
        ("target_end", np.int32),
        ("score", np.float64),
        ("compositional", np.bool_),
    ],
    align=True,
)
PHRASE_LINK = np.dtype((np.record, PHRASE_LINK))  # Its rows then have attributes without the compiler too.
PhraseLinks = Any  # an array of PHRASE_LINK, by source start and then longest first
SURE_PHRASE = 0.9


@kernel
def phrase_links(
    node_links: np.ndarray,
    n_compositional: int,
    link_scores: np.ndarray,
    source_spans: np.ndarray,
    target_spans: np.ndarray,
    source_nodes: np.ndarray,
    target_nodes: np.ndarray,
) -> PhraseLinks:
    """Give each phrase its best link, since the nodes of a unary chain are one phrase.

    The first `n_compositional` node links are the mapping's own, and win ties. `source_nodes` and
    `target_nodes` are the chosen trees in pre-order.
    """
    source_phrase, target_phrase = _phrases(source_spans, source_nodes), _phrases(target_spans, target_nodes)
    source_free, target_free = np.ones(len(source_spans), np.bool_), np.ones(len(target_spans), np.bool_)
    doubts = np.empty(len(node_links))
    for index in range(len(node_links)):
        doubts[index] = -link_scores[node_links[index, 0], node_links[index, 1]]

    # A phrase has one link at most, so the links can wait in the pre-order of their source phrases.
    link_of_phrase, n_kept = np.full(len(source_nodes), -1), 0
    for index in _stable_order(doubts):
        source, target = source_phrase[node_links[index, 0]], target_phrase[node_links[index, 1]]
        if source_free[source] and target_free[target]:
            source_free[source] = target_free[target] = False
            link_of_phrase[source] = index
            n_kept += 1

    links, row = np.empty(n_kept, PHRASE_LINK), 0
    for index in link_of_phrase:
        if index >= 0:
            link, source, target = links[row], node_links[index, 0], node_links[index, 1]
            link.source_start, link.source_end = source_spans[source, 0], source_spans[source, 1]
            link.target_start, link.target_end = target_spans[target, 0], target_spans[target, 1]
            link.score, link.compositional = link_scores[source, target], index < n_compositional
            row += 1
    return links


@part
def _phrases(spans: np.ndarray, preorder: np.ndarray) -> np.ndarray:
    """Return each node's phrase: the place in `preorder` of the top of its unary chain."""
    phrase = np.zeros(len(spans), np.int64)
    top = 0
    for place, node in enumerate(preorder):
        if spans[node, 0] != spans[preorder[top], 0] or spans[node, 1] != spans[preorder[top], 1]:
            top = place
        phrase[node] = top
    return phrase


@part
def _stable_order(keys: np.ndarray) -> np.ndarray:
    """Argsort by insertion: the keys are few, and numpy's sort takes seconds to compile."""
    order = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        order[place] = place
        while place > 0 and keys[order[place - 1]] > keys[order[place]]:
            order[place - 1], order[place] = order[place], order[place - 1]
            place -= 1
    return order


@kernel
def word_links(links: PhraseLinks, proposed: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return bool[n, m], the word links.

    A proposed link stays unless it leaves a compositional phrase link or takes a word that is linked as a
    phrase to another word. A phrase link left with no word link inside gets its best one.
    """
    n, m = proposed.shape
    # A word's home is the smallest compositional link around it. Those links nest, so two words lie in the
    # same ones exactly when their homes are the same.
    source_home, target_home = np.full(n, -1), np.full(m, -1)
    source_partner, target_partner = np.full(n, -1), np.full(m, -1)
    for index in range(len(links)):
        link = links[index]
        if link.compositional:
            for i in range(link.source_start, link.source_end):
                source_home[i] = index
            for j in range(link.target_start, link.target_end):
                target_home[j] = index
        if link.source_end - link.source_start == 1 and link.target_end - link.target_start == 1:
            source_partner[link.source_start] = link.target_start
            target_partner[link.target_start] = link.source_start

    linked = np.zeros((n, m), np.bool_)
    for i in range(n):
        for j in range(m):
            if proposed[i, j] and source_home[i] == target_home[j]:
                linked[i, j] = source_partner[i] == j or (source_partner[i] < 0 and target_partner[j] < 0)
    for index in range(len(links) - 1, -1, -1):  # Inner links first: theirs then serves the outer ones.
        if not _holds_word_link(links[index], linked):
            _link_best_words(links[index], scores, source_home, target_home, linked)
    return linked


@kernel
def vouch(links: PhraseLinks, scores: np.ndarray) -> None:
    """Raise `scores` inside each sure link that holds no smaller one: its words correspond as a whole.

    A word link's own score is the probability that it stands alone, which is low for *away* and *died*.
    """
    for index in range(len(links)):
        link = links[index]
        is_innermost = index + 1 == len(links) or links[index + 1].source_start >= link.source_end
        if is_innermost and link.score >= SURE_PHRASE:
            for i in range(link.source_start, link.source_end):
                for j in range(link.target_start, link.target_end):
                    scores[i, j] = max(scores[i, j], link.score)


@kernel
def credit_words(
    linked: np.ndarray,
    scores: np.ndarray,
    likeness: np.ndarray,
    min_score: float,
    source_credits: np.ndarray,
    target_credits: np.ndarray,
) -> None:
    """Drop the weak links from `linked`, and raise each word's credit to the likeness of its best link."""
    for i in range(linked.shape[0]):
        for j in range(linked.shape[1]):
            linked[i, j] &= scores[i, j] >= min_score
            if linked[i, j]:
                source_credits[i] = max(source_credits[i], likeness[i, j])
                target_credits[j] = max(target_credits[j], likeness[i, j])


@inlined
def _holds_word_link(link: Any, linked: np.ndarray) -> bool:
    for i in range(link.source_start, link.source_end):
        for j in range(link.target_start, link.target_end):
            if linked[i, j]:
                return True
    return False


@loop
def _link_best_words(
    link: Any, scores: np.ndarray, source_home: np.ndarray, target_home: np.ndarray, linked: np.ndarray
) -> None:
    """Set in `linked` the best pair of words inside `link` that leaves no other link, if one scores."""
    best, best_i, best_j = 0.0, -1, -1
    for i in range(link.source_start, link.source_end):
        for j in range(link.target_start, link.target_end):
            if scores[i, j] > best and source_home[i] == target_home[j]:
                best, best_i, best_j = scores[i, j], i, j
    if best > 0:
        linked[best_i, best_j] = True
