"""From tables over word pairs to tables over node pairs, in constant time each, by 2-D prefix sums.

A pair of spans is a box of the word table. The dot product of two pooled phrase vectors is the box's sum
in the words' Gram matrix, so no phrase vector is ever built.
"""

import numpy as np

from numforest.compiled import inlined, kernel, part

N_FEATURES = 9
# A box is judged only if it holds this much link probability and loses no more than that.
LEAST_INSIDE, MOST_LEAVING = 0.3, 1.0
LEAST_PROBABILITY = 0.02
LOOSE_DOUBT = 1 / 3  # chosen on XL-WA dev


@part
def _prefix_sums(table: np.ndarray) -> np.ndarray:
    n, m = table.shape
    sums = np.zeros((n + 1, m + 1))
    for i in range(n):
        row = 0.0
        for j in range(m):
            row += table[i, j]
            sums[i + 1, j + 1] = sums[i, j + 1] + row
    return sums


@inlined
def _box(sums: np.ndarray, top: int, bottom: int, left: int, right: int) -> float:
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]


@part
def _inverse_norms(gram: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return one over the length of each span's summed vector, or 0 for the zero vector."""
    sums = _prefix_sums(gram)
    inverses = np.zeros(len(spans))
    for node in range(len(spans)):
        square = _box(sums, spans[node, 0], spans[node, 1], spans[node, 0], spans[node, 1])
        if square > 1e-6:
            inverses[node] = 1 / np.sqrt(square)
    return inverses


@inlined
def _cosine(dot: float, scale: float) -> float:
    """`scale` is one over the product of the two vectors' lengths, or 0 if either is the zero vector."""
    return min(1.0, max(-1.0, dot * scale)) if scale else -1.0


@kernel
def span_cosines(
    gram: np.ndarray,
    source_gram: np.ndarray,
    target_gram: np.ndarray,
    source_spans: np.ndarray,
    target_spans: np.ndarray,
) -> np.ndarray:
    """Return float32[source spans, target spans]: cosines of pooled vectors, and -1 for a zero vector.

    `gram` holds the dot products of source with target words, the other two those within each side.
    """
    sums = _prefix_sums(gram)
    source_scale = _inverse_norms(source_gram, source_spans)
    target_scale = _inverse_norms(target_gram, target_spans)
    cosines = np.empty((len(source_spans), len(target_spans)), np.float32)
    for i in range(len(source_spans)):
        for j in range(len(target_spans)):
            dot = _box(sums, source_spans[i, 0], source_spans[i, 1], target_spans[j, 0], target_spans[j, 1])
            cosines[i, j] = _cosine(dot, source_scale[i] * target_scale[j])
    return cosines


@part
def _link_mass(probabilities: np.ndarray, axis: int) -> np.ndarray:
    """Return the running sum, over one side's words, of each word's likeliest link."""
    best = np.zeros(probabilities.shape[axis] + 1)
    for i in range(probabilities.shape[0]):
        for j in range(probabilities.shape[1]):
            word = 1 + (j if axis else i)
            best[word] = max(best[word], probabilities[i, j])
    for word in range(1, len(best)):
        best[word] += best[word - 1]
    return best


@kernel
def describe_boxes(
    probabilities: np.ndarray,
    gram: np.ndarray,
    source_gram: np.ndarray,
    target_gram: np.ndarray,
    source_spans: np.ndarray,
    target_spans: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Describe each pair of spans that holds link probability and loses little.

    The Gram matrices are `span_cosines`'s.

    Returns, for the k such pairs:
    cells     int64[k]       their places in the flattened table of all pairs
    features  float32[k, 9]  evidence that the pair holds a word link and that none leaves it
    coverage  float32[k]     the share of their words that have a link
    """
    n, m = probabilities.shape
    mass = _prefix_sums(probabilities)
    squares = _prefix_sums(probabilities * probabilities)
    source_linked, target_linked = _link_mass(probabilities, 0), _link_mass(probabilities, 1)
    found = []
    for i in range(len(source_spans)):
        top, bottom = source_spans[i, 0], source_spans[i, 1]
        in_rows = _box(mass, top, bottom, 0, m)
        if in_rows < LEAST_INSIDE:
            continue
        for j in range(len(target_spans)):
            left, right = target_spans[j, 0], target_spans[j, 1]
            inside = _box(mass, top, bottom, left, right)
            if (
                inside >= LEAST_INSIDE
                and in_rows + mass[n, right] - mass[n, left] - 2 * inside <= MOST_LEAVING
            ):
                found.append((i, j))

    dots = _prefix_sums(gram)
    source_scale = _inverse_norms(source_gram, source_spans)
    target_scale = _inverse_norms(target_gram, target_spans)
    cells, features = np.empty(len(found), np.int64), np.empty((len(found), N_FEATURES), np.float32)
    coverage = np.empty(len(found), np.float32)
    for k, (i, j) in enumerate(found):
        top, bottom = source_spans[i, 0], source_spans[i, 1]
        left, right = target_spans[j, 0], target_spans[j, 1]
        inside = _box(mass, top, bottom, left, right)
        leaving = max(0.0, _box(mass, top, bottom, 0, m) + _box(mass, 0, n, left, right) - 2 * inside)
        # Squares tell one likely link from many unlikely ones.
        sure_inside = _box(squares, top, bottom, left, right)
        sure_leaving = _box(squares, top, bottom, 0, m) + _box(squares, 0, n, left, right) - 2 * sure_inside
        n_words = bottom - top + right - left
        linked = source_linked[bottom] - source_linked[top] + target_linked[right] - target_linked[left]
        cells[k] = i * len(target_spans) + j
        coverage[k] = linked / n_words
        features[k, 0] = min(inside, 1.0)
        features[k, 1] = sure_inside / inside
        features[k, 2] = leaving
        features[k, 3] = np.log(leaving + 0.01)
        features[k, 4] = sure_leaving
        features[k, 5] = coverage[k]
        features[k, 6] = np.log(n_words)
        features[k, 7] = abs(bottom - top - right + left) / n_words
        features[k, 8] = _cosine(_box(dots, top, bottom, left, right), source_scale[i] * target_scale[j])
    return cells, features, coverage


@kernel
def describe_cells(probabilities: np.ndarray, likeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Describe each word pair of any real probability: its place in the flattened table, and float32[k, 4].

    The features tell a sure link from one of the loose, many-to-many kind: the log odds of the link, how
    much else its two words are linked to (both, and the lesser), and how alike they are.
    """
    n, m = probabilities.shape
    mass = _prefix_sums(probabilities)
    cells, features = np.empty(n * m, np.int64), np.empty((n * m, 4), np.float32)
    k = 0
    for i in range(n):
        for j in range(m):
            probability = probabilities[i, j]
            if probability > LEAST_PROBABILITY:
                across = np.log(_box(mass, i, i + 1, 0, m) / probability)
                down = np.log(_box(mass, 0, n, j, j + 1) / probability)
                cells[k] = i * m + j
                features[k, 0] = np.log(probability / (1.0001 - probability))
                features[k, 1], features[k, 2] = across + down, min(across, down)
                features[k, 3] = likeness[i, j]
                k += 1
    return cells[:k], features[:k]


@kernel
def closed_boxes(
    linked: np.ndarray,
    probabilities: np.ndarray,
    source_is_word: np.ndarray,
    target_is_word: np.ndarray,
    source_spans: np.ndarray,
    target_spans: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Describe each pair of spans that holds a word link, and that none leaves.

    Returns, for the k such pairs:
    cells     int64[k]    their places in the flattened table of all pairs
    doubts    float64[k]  the probability of links that would leave them, plus `LOOSE_DOUBT` for each unlinked
                          word just outside, which may well belong inside; two single words are spared that
    coverage  float64[k]  the share of their tokens that have a link
    """
    n, m = linked.shape
    as_numbers = linked.astype(np.float32)
    links, mass = _prefix_sums(as_numbers), _prefix_sums(probabilities)
    source_linked, target_linked = _link_mass(as_numbers, 0), _link_mass(as_numbers, 1)
    source_loose = _loose_beside(source_linked, source_is_word, source_spans)
    target_loose = _loose_beside(target_linked, target_is_word, target_spans)
    cells, doubts, coverage = [0][:0], [0.0][:0], [0.0][:0]
    for i in range(len(source_spans)):
        top, bottom = source_spans[i, 0], source_spans[i, 1]
        in_rows = _box(links, top, bottom, 0, m)
        if not in_rows:
            continue
        for j in range(len(target_spans)):
            left, right = target_spans[j, 0], target_spans[j, 1]
            in_columns = links[n, right] - links[n, left]
            if in_rows != in_columns or in_rows != _box(links, top, bottom, left, right):
                continue
            inside = _box(mass, top, bottom, left, right)
            leaving = _box(mass, top, bottom, 0, m) + _box(mass, 0, n, left, right) - 2 * inside
            n_tokens = bottom - top + right - left
            loose = source_loose[i] + target_loose[j] if n_tokens > 2 else 0
            covered = source_linked[bottom] - source_linked[top] + target_linked[right] - target_linked[left]
            cells.append(i * len(target_spans) + j)
            doubts.append(max(leaving, 0.0) + LOOSE_DOUBT * loose)
            coverage.append(covered / n_tokens)
    return np.array(cells), np.array(doubts), np.array(coverage)


@part
def _loose_beside(linked_before: np.ndarray, is_word: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Count the unlinked words that touch each span."""
    counts = np.zeros(len(spans), np.int64)
    for node in range(len(spans)):
        for token in (spans[node, 0] - 1, spans[node, 1] + 0):
            if 0 <= token < len(is_word) and is_word[token]:
                counts[node] += linked_before[token + 1] == linked_before[token]
    return counts
