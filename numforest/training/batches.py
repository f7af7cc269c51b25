"""Batches of examples as tensors."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from numforest.datasets.splits import sentence_key
from numforest.datasets.treebanks import Tree
from numforest.models.builtin.inputs import make_input
from numforest.models.builtin.network import stack
from numforest.models.builtin.store import Config
from numforest.models.pieces import Pieces
from numforest.text.spans import Span
from numforest.text.spelling import N_CHANNELS, SAME, compare_spelling, signatures
from numforest.training.examples import Pair

CPU = torch.device("cpu")
UNKNOWN = -1
PARAPHRASE_LIKENESS = 0.85  # of two different words that a corpus of paraphrases links


class TreeBatch(NamedTuple):
    ids: Tensor
    slots: Tensor
    shapes: Tensor
    tags: Tensor  # [trees, tokens]
    phrases: Tensor  # [trees, first token, last token]: 1, 0 or UNKNOWN
    labelled: Tensor  # [words and phrases, 4]: tree, first token, last token, label


class PairBatch(NamedTuple):
    ids: Tensor  # the sources, then the targets
    slots: Tensor
    shapes: Tensor
    present: Tensor  # [2 × pairs, tokens]
    spelling: Tensor
    labels: Tensor  # [pairs, 2, n, m]: linked and alike, each from 0 to 1, or UNKNOWN
    grouped: Tensor  # [groups, cells]: places in the flattened table of links, padded by repeating
    similarity: Tensor  # [pairs]
    gists: Tensor  # [2 × pairs, size]: a teacher's, or zeros


def tree_batch(trees: Sequence[Tree], pieces: Pieces, config: Config) -> TreeBatch:
    width = max(len(tree.tokens) for tree in trees)
    tags = np.full((len(trees), width), UNKNOWN)
    phrases = np.full((len(trees), width, width), UNKNOWN, np.int8)
    tag_ids, label_ids = ({name: k for k, name in enumerate(names)} for names in (config.tags, config.labels))
    labelled = []
    for k, tree in enumerate(trees):
        n = len(tree.tokens)
        tags[k, :n] = [tag_ids.get(tag, UNKNOWN) for tag in tree.tags]
        phrases[k, :n, :n] = -np.tri(n, dtype=np.int8)
        for (start, end), chain in ({Span(i, i + 1): "" for i in range(n)} | tree.phrases).items():
            labelled.append((k, start, end - 1, label_ids.get(chain, UNKNOWN)))
            phrases[k, start, end - 1] = 1 if 1 < end - start < n else UNKNOWN
    inputs = stack([make_input(pieces, tree.tokens) for tree in trees], CPU)
    return TreeBatch(
        *inputs, torch.from_numpy(tags), torch.from_numpy(phrases), torch.from_numpy(np.array(labelled))
    )


def table_width(pair: Pair) -> int:
    """Round a pair's length up, since cuDNN plans anew, and slowly, for every shape that it meets."""
    return -(-max(len(pair.source), len(pair.target)) // 8) * 8


def pair_batch(pairs: Sequence[Pair], pieces: Pieces, gists: Mapping[str, np.ndarray]) -> PairBatch:
    sides = [pair.source for pair in pairs] + [pair.target for pair in pairs]
    width = max(map(table_width, pairs))
    spelling = np.zeros((len(pairs), N_CHANNELS, width, width), np.float32)
    labels = np.full((len(pairs), 2, width, width), UNKNOWN, np.float32)
    groups = []
    for k, pair in enumerate(pairs):
        n, m = len(pair.source), len(pair.target)
        spelling[k, :, :n, :m] = compare_spelling(signatures(pair.source), signatures(pair.target))
        if pair.has_word_labels:
            labels[k, 0, :n, :m] = 0
        for i, j in pair.links or ():
            labels[k, :, i, j] = 1, 1 if spelling[k, SAME, i, j] else PARAPHRASE_LIKENESS
        if pair.groups is not None:
            # Chunk corpora leave punctuation out, whether or not it corresponds.
            marks = [
                [not any(map(str.isalnum, token)) for token in side] for side in (pair.source, pair.target)
            ]
            labels[k, 0, :n, :m][np.ix_(*marks)] = UNKNOWN
            for rows, columns in pair.groups:
                # Which of a group's words are linked is unknown, but equal ones surely are.
                equal = spelling[k, SAME][box := np.ix_(rows, columns)]
                unrivalled = equal * equal.sum(0) * equal.sum(1, keepdims=True) == 1
                labels[k, 0][box] = labels[k, 1][box] = np.where(unrivalled, 1, UNKNOWN)
                groups.append([(k * width + i) * width + j for i in rows for j in columns])
    longest = max(map(len, groups), default=1)
    grouped = np.array([group + group[:1] * (longest - len(group)) for group in groups], np.int64)
    ids, slots, shapes = stack([make_input(pieces, side) for side in sides], CPU)
    no_gist = np.zeros_like(next(iter(gists.values()), []), np.float32)
    return PairBatch(
        ids,
        slots,
        functional.pad(shapes, (0, width + 2 - shapes.shape[1])),
        present=(torch.arange(width) < torch.tensor(list(map(len, sides)))[:, None]).float(),
        spelling=torch.from_numpy(spelling),
        labels=torch.from_numpy(labels),
        grouped=torch.from_numpy(grouped.reshape(-1, longest)),
        similarity=torch.tensor(
            [UNKNOWN if pair.similarity is None else pair.similarity for pair in pairs]
        ).float(),
        gists=torch.from_numpy(np.array([gists.get(sentence_key(side), no_gist) for side in sides])),
    )
