"""From links between nodes to links between phrases and between words that agree with them."""

import numpy as np

from numforest.compiled import kernel


@kernel
def _phrases(spans: np.ndarray, preorder: np.ndarray) -> np.ndarray:
    """Return, for each node of a chosen tree, the top of its unary chain, which stands for the phrase."""
    phrase = np.zeros(len(spans), np.int64)
    top = -1
    for node in preorder:
        if top < 0 or spans[node, 0] != spans[top, 0] or spans[node, 1] != spans[top, 1]:
            top = node
        phrase[node] = top
    return phrase


@kernel
def _stable_order(keys: np.ndarray) -> np.ndarray:
    """Argsort by insertion: the keys are few or nearly sorted, and numpy's sort takes seconds to compile."""
    order = np.arange(len(keys))
    for k in range(1, len(keys)):
        while k > 0 and keys[order[k - 1]] > keys[order[k]]:
            order[k - 1], order[k] = order[k], order[k - 1]
            k -= 1
    return order


@kernel
def phrase_links(
    node_links: np.ndarray,
    n_compositional: int,
    link_scores: np.ndarray,
    source_spans: np.ndarray,
    target_spans: np.ndarray,
    source_nodes: np.ndarray,
    target_nodes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Give each phrase its best link, since the nodes of a unary chain are one phrase.

    The first `n_compositional` node links are the mapping's own, and win ties. Returns int32[k, 5]
    (source span, target span, whether compositional) by source start, longest first, and float64[k] scores.
    """
    source_phrase, target_phrase = _phrases(source_spans, source_nodes), _phrases(target_spans, target_nodes)
    source_free, target_free = np.ones(len(source_spans), np.bool_), np.ones(len(target_spans), np.bool_)
    keys = np.empty(len(node_links))
    for k in range(len(node_links)):
        keys[k] = -link_scores[node_links[k, 0], node_links[k, 1]]
    n_kept = 0
    for k in _stable_order(keys):
        i, j = source_phrase[node_links[k, 0]], target_phrase[node_links[k, 1]]
        keys[k] = np.inf
        if source_free[i] and target_free[j]:
            source_free[i] = target_free[j] = False
            keys[k] = source_spans[i, 0] * 2.0**24 - source_spans[i, 1]
            n_kept += 1
    links, scores = np.empty((n_kept, 5), np.int32), np.empty(n_kept)
    for row, k in enumerate(_stable_order(keys)[:n_kept]):
        i, j = node_links[k, 0], node_links[k, 1]
        links[row, 0], links[row, 1] = source_spans[i, 0], source_spans[i, 1]
        links[row, 2], links[row, 3] = target_spans[j, 0], target_spans[j, 1]
        links[row, 4], scores[row] = k < n_compositional, link_scores[i, j]
    return links, scores


@kernel
def word_links(
    links: np.ndarray,
    proposed: np.ndarray,
    word_scores: np.ndarray,
    likeness: np.ndarray,
    min_score: float,
    source_weights: np.ndarray,
    target_weights: np.ndarray,
) -> tuple[np.ndarray, float, float]:
    """Return bool[n, m], the word links, and each side's weighted mean of its words' best likeness.

    A proposed link stays unless it leaves a compositional phrase link or takes a word that is linked as a
    phrase to another word. A phrase link left with no word link inside gets its best one.
    """
    n, m = proposed.shape
    # Phrase links nest, so two words lie in the same ones exactly when the smallest is the same.
    source_home, target_home = np.full(n, -1), np.full(m, -1)
    source_partner, target_partner = np.full(n, -1), np.full(m, -1)
    for k in range(len(links)):
        top, bottom, left, right = links[k, 0], links[k, 1], links[k, 2], links[k, 3]
        if links[k, 4]:
            source_home[top:bottom] = k
            target_home[left:right] = k
        if bottom - top == 1 and right - left == 1:
            source_partner[top], target_partner[left] = left, top
    linked = np.zeros((n, m), np.bool_)
    for i in range(n):
        for j in range(m):
            if proposed[i, j] and source_home[i] == target_home[j]:
                linked[i, j] = source_partner[i] == j or (source_partner[i] < 0 and target_partner[j] < 0)
    for k in range(len(links) - 1, -1, -1):
        best, best_i, best_j = 0.0, -1, -1
        for i in range(links[k, 0], links[k, 1]):
            for j in range(links[k, 2], links[k, 3]):
                if linked[i, j]:
                    best = np.inf
                elif word_scores[i, j] > best and source_home[i] == target_home[j]:
                    best, best_i, best_j = word_scores[i, j], i, j
            if best == np.inf:
                break
        if 0 < best < np.inf:
            linked[best_i, best_j] = True

    source_credit, target_credit = np.zeros(n), np.zeros(m)
    for i in range(n):
        for j in range(m):
            linked[i, j] &= word_scores[i, j] >= min_score
            if linked[i, j]:
                source_credit[i] = max(source_credit[i], likeness[i, j])
                target_credit[j] = max(target_credit[j], likeness[i, j])
    return (
        linked,
        _weighted_mean(source_credit, source_weights),
        _weighted_mean(target_credit, target_weights),
    )


@kernel
def _weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    total = weight = 0.0
    for k in range(len(values)):
        total += values[k] * weights[k]
        weight += weights[k]
    return total / weight if weight else 0.0
