"""The forest of a sentence that has no parser: the chart of its binary trees, pruned for one pair.

The full chart has n³/6 alternatives, but only a span whose word links all stay inside one span of the other
side can be linked. So the chart keeps those spans, and as few others as complete them to binary trees.

A joint is the place between two tokens, numbered 0 to n. Its gap says how loosely it holds.
"""

from collections.abc import Iterable
from itertools import accumulate, chain

import numpy as np

from numforest.compiled import kernel
from numforest.forest import Forest

Joints = tuple[int, ...]  # a split of a span: its start, where each later part starts, and its end

LABEL = "X"
# Up to this length, every set of wanted spans that do not cross lies in some tree of the chart.
MOST_TOKENS_IN_FULL = 48
# Two charts want at most this many pairs of spans, or one for each of their tokens if that is more.
MOST_SPAN_PAIRS = 100
# Among them, short spans come first by this much cohesion a token, since a long one has many splits.
TOKEN_COST = 0.02


def chart(tokens: list[str], gaps: np.ndarray, wanted: np.ndarray, wide: Iterable[Joints] = ()) -> Forest:
    """Return binary trees over `tokens` that hold the spans `wanted`, int[k, 2], and the splits `wide`.

    Splitting a span at its widest gap has log weight 0, and the tree of such splits is always there.
    """
    if len(tokens) == 1:
        return Forest.flat(tokens, LABEL)
    ranks = 1 + gaps.argsort(stable=True).argsort()  # Equal gaps would make every run between them cohere.
    is_wanted = cohesion(ranks.astype(np.float32)) > 0
    is_wanted[wanted[:, 0], wanted[:, 1]] = True
    is_node = _completed(is_wanted, len(tokens) <= MOST_TOKENS_IN_FULL)
    wide = sorted(wide, key=lambda joints: (joints[-1] - joints[0], joints))
    wide_ptr = np.array([0, *accumulate(map(len, wide))], np.int64)
    spans, *structure = _splits(is_node, gaps, wide_ptr, np.array([*chain(*wide)], np.int64))
    return Forest(tokens, [LABEL] * (len(spans) - 1) + ["ROOT"], spans, *structure)


def partners(spans: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """Return the target spans that the source's `spans` could be linked to."""
    starts, ends = _partner_table(linked)
    found = np.column_stack([starts[spans[:, 0], spans[:, 1]], ends[spans[:, 0], spans[:, 1]]])
    return found[found[:, 1] > 0]


def wide_splits(forest: Forest, linked: np.ndarray) -> set[Joints]:
    """Carry the source's alternatives of three or more children over to the target.

    A mapping keeps lowest common ancestors, so it cannot link three siblings within any binary tree.
    """
    starts, ends = (table[*forest.spans.T].tolist() for table in _partner_table(linked))
    starts[forest.root], ends[forest.root] = 0, linked.shape[1]
    heads = np.arange(forest.n_nodes).repeat(np.diff(forest.edge_ptr))
    splits = set()
    for edge in np.flatnonzero(np.diff(forest.child_ptr) > 2).tolist():
        head, children = heads[edge], forest.children[forest.child_ptr[edge] : forest.child_ptr[edge + 1]]
        parts = [range(starts[child] + 1, ends[child]) for child in children.tolist() if ends[child]]
        if ends[head] and len(parts) > 2:  # Words outside these parts stand alone.
            splits.add(tuple(sorted(set(range(starts[head], ends[head] + 1)).difference(*parts))))
    return splits


def span_pairs(
    linked: np.ndarray, source_gaps: np.ndarray, target_gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the source and the target spans that could be linked and hold together best."""
    starts, ends = _partner_table(linked)
    is_linked = linked.any(axis=1)
    is_tight = np.append(is_linked, False)[:, None] & np.append(False, is_linked)
    sources = np.argwhere(np.triu(is_tight, 2) & (ends > 0))
    targets = np.column_stack([starts[*sources.T], ends[*sources.T]])
    together = cohesion(source_gaps)[*sources.T] + cohesion(target_gaps)[*targets.T]
    together -= TOKEN_COST * (np.diff(sources) + np.diff(targets))[:, 0]
    best = np.argsort(-together, stable=True)[: max(MOST_SPAN_PAIRS, sum(linked.shape))]
    return sources[best], np.concatenate([targets[best], partners(_single_words(len(linked)), linked)])


def _single_words(n: int) -> np.ndarray:
    return np.arange(n)[:, None] + np.array([0, 1])


@kernel
def cohesion(gaps: np.ndarray) -> np.ndarray:
    """Return float32[start, end]: a span's narrower outer gap less its widest inner one; -inf if no span."""
    table = np.full((len(gaps), len(gaps)), -np.inf, np.float32)
    for start in range(len(gaps)):
        widest = 0.0
        for end in range(start + 1, len(gaps)):
            table[start, end] = min(gaps[start], gaps[end]) - widest
            widest = max(widest, gaps[end])
    return table


@kernel
def _partner_table(linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return two int32[start, end]: the start and the end of each source span's partner.

    The partner is the shortest target span that holds the span's links. Both are 0 if there are no links, or
    if the partner holds other links too. Time O(n² + nm).
    """
    n, m = linked.shape
    first, last, counts = np.full(n, m), np.zeros(n, np.int64), np.zeros(n, np.int64)
    links_before = np.zeros(m + 1, np.int64)
    for j in range(m):
        links_before[j + 1] = links_before[j]
        for i in range(n):
            if linked[i, j]:
                first[i], last[i] = min(first[i], j), j + 1
                counts[i] += 1
                links_before[j + 1] += 1
    starts, ends = np.zeros((n + 1, n + 1), np.int32), np.zeros((n + 1, n + 1), np.int32)
    for start in range(n):
        left, right, count = m, 0, 0
        for i in range(start, n):
            left, right, count = min(left, first[i]), max(right, last[i]), count + counts[i]
            if count and count == links_before[right] - links_before[left]:
                starts[start, i + 1], ends[start, i + 1] = left, right
    return starts, ends


@kernel
def _completed(is_wanted: np.ndarray, in_full: bool) -> np.ndarray:
    """Add what is left of each span when a wanted prefix is taken off: any prefix, or only the longest.

    `is_wanted` is bool[start, end], and holds every single word and the whole sentence.
    """
    n, is_node = len(is_wanted) - 1, is_wanted.copy()
    for length in range(n, 1, -1):
        for start in range(n - length + 1):
            end = start + length
            if is_node[start, end]:
                for joint in range(end - 1, start, -1):
                    if is_wanted[start, joint]:
                        is_node[joint, end] = True
                        if not in_full:
                            break
    return is_node


@kernel
def _splits(
    is_node: np.ndarray, gaps: np.ndarray, wide_ptr: np.ndarray, wide_joints: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return a `Forest`'s arrays: the spans, shortest first, and each way to split one into two others.

    The wide splits, each a range of `wide_joints`, are added as they are. They come in their spans' order.
    """
    n, wide = len(is_node) - 1, 0
    number = np.zeros(is_node.shape, np.int32)
    spans = [(0, 0)][:0]  # Numba takes an empty list's type from such a sample.
    edge_ptr, child_ptr, children, log_weights = [0], [0], [0][:0], [0.0][:0]
    for length in range(1, n + 1):
        for start in range(n - length + 1):
            end = start + length
            if not is_node[start, end]:
                continue
            number[start, end] = len(spans)
            spans.append((start, end))
            if length == 1:
                child_ptr.append(len(children))
                log_weights.append(0.0)
            widest = 0.0
            for joint in range(start + 1, end):
                widest = max(widest, gaps[joint])
            for joint in range(start + 1, end):
                if is_node[start, joint] and is_node[joint, end]:
                    children.append(number[start, joint])
                    children.append(number[joint, end])
                    child_ptr.append(len(children))
                    log_weights.append(gaps[joint] - widest)
            while wide + 1 < len(wide_ptr):
                joints = wide_joints[wide_ptr[wide] : wide_ptr[wide + 1]]
                if joints[0] != start or joints[-1] != end:
                    break
                for part in range(len(joints) - 1):
                    children.append(number[joints[part], joints[part + 1]])
                child_ptr.append(len(children))
                log_weights.append(0.0)
                wide += 1
            edge_ptr.append(len(log_weights))
    return np.array(spans), np.array(edge_ptr), np.array(child_ptr), np.array(children), np.array(log_weights)
