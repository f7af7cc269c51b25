"""Batches of examples as tensors, and what the network is penalised for on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from numforest.datasets.treebanks import Tree
from numforest.models.builtin.inputs import make_input
from numforest.models.builtin.linker import link_scores
from numforest.models.builtin.network import Network, stack
from numforest.models.builtin.store import Config
from numforest.models.interface import coverage
from numforest.models.pieces import Pieces
from numforest.text.spans import Span
from numforest.text.spelling import N_CHANNELS, SAME, compare_spelling, signatures
from numforest.training.examples import Pair

CPU = torch.device("cpu")
UNKNOWN = -1
SIMILARITY_WEIGHT = 60.0
PARAPHRASE_LIKENESS = 0.85  # of two different words that a corpus of paraphrases links
# What a pair with no links may be rated at no loss. At 0, the network links unrelated words to earn credit.
UNLINKED_SIMILARITY = 0.12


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


def pair_batch(pairs: Sequence[Pair], pieces: Pieces) -> PairBatch:
    sides = [pair.source for pair in pairs] + [pair.target for pair in pairs]
    width = max(map(table_width, pairs))
    spelling = np.zeros((len(pairs), N_CHANNELS, width, width), np.float32)
    labels = np.full((len(pairs), 2, width, width), UNKNOWN, np.float32)
    groups = []
    for k, pair in enumerate(pairs):
        n, m = len(pair.source), len(pair.target)
        spelling[k, :, :n, :m] = compare_spelling(signatures(pair.source), signatures(pair.target))
        if pair.links is not None or pair.groups is not None:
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
    )


def _binary_loss(log_odds: Tensor, labels: Tensor) -> Tensor:
    known = (labels != UNKNOWN).float()
    return functional.binary_cross_entropy_with_logits(
        log_odds.float(), labels.float() * known, known, reduction="sum"
    )


def tree_loss(network: Network, batch: TreeBatch) -> Tensor:
    """Return the summed losses of every span (is it a phrase?), every phrase's label and every tag."""
    encoded = network.reader(batch.ids, batch.slots, batch.shapes)
    tree, first, last, label = batch.labelled.T
    labels = network.labeller(encoded.label_opening[tree, first], encoded.label_closing[tree, last])
    names = [(labels, label), (encoded.tags.flatten(0, 1), batch.tags.flatten())]
    naming = sum(
        functional.cross_entropy(s.float(), t, ignore_index=UNKNOWN, reduction="sum") for s, t in names
    )
    return _binary_loss(encoded.opening @ encoded.closing.transpose(1, 2), batch.phrases) + 0.5 * naming


def read_pairs(network: Network, batch: PairBatch) -> tuple[Tensor, Tensor]:
    """Return the linker's log odds, and [pairs, 2]: each side's coverage as an alignment would give it."""
    encoded = network.reader(batch.ids, batch.slots, batch.shapes)
    rows, columns = batch.present.chunk(2)
    log_odds = network.linker(*encoded.vectors.chunk(2), batch.spelling, rows, columns)
    # An alignment keeps a link of probability above about 0.6; a steep sigmoid lets gradients through.
    margin = log_odds[:, 0] - 0.4
    kept = (4 * margin).sigmoid() if network.training else margin > 0
    scores = link_scores(log_odds)[1] * kept * rows[:, :, None] * columns[:, None, :]
    credits = torch.cat([scores.amax(2), scores.amax(1)])
    return log_odds, torch.stack(coverage(credits, encoded.weights * batch.present).chunk(2), 1)


def pair_loss(network: Network, batch: PairBatch, config: Config) -> Tensor:
    """Return the summed losses of word links, of linked groups (by their best link) and of similarity."""
    log_odds, coverages = read_pairs(network, batch)
    best_in_group = log_odds[:, 0].flatten()[batch.grouped].amax(1)
    similarity = config.lower_share * coverages.amin(1) + (1 - config.lower_share) * coverages.amax(1)
    errors = (UNLINKED_SIMILARITY + (1 - UNLINKED_SIMILARITY) * similarity - batch.similarity) * (
        batch.similarity != UNKNOWN
    )
    return (
        _binary_loss(log_odds, batch.labels)
        + 2 * functional.softplus(-best_in_group).sum()
        + SIMILARITY_WEIGHT * errors.square().sum()
    )
