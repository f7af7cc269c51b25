"""What the network is penalised for."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from numforest.alignment.gaps import facing_gaps
from numforest.models.builtin.inputs import Encoded
from numforest.models.builtin.linker import Linked
from numforest.models.builtin.network import Network
from numforest.models.builtin.store import Config
from numforest.models.interface import coverage
from numforest.models.pieces import batches_by_length
from numforest.training.batches import UNKNOWN, PairBatch, TreeBatch

SIMILARITY_WEIGHT = 60.0
GIST_WEIGHT, GIST_SIMILARITY_WEIGHT = 8.0, 30.0
ANCHOR_LINK_WEIGHT, ANCHOR_SPAN_WEIGHT = 1.0, 0.5
# What a pair with no links may be rated at no loss, and the cosine of unrelated gists.
UNLINKED_SIMILARITY = 0.08
# The pieces that the encoder reads at once. A GPU is fastest on large batches, a CPU on little padding.
CPU_PIECES, GPU_PIECES = 500, 12_000


def _binary_loss(log_odds: Tensor, labels: Tensor) -> Tensor:
    known = (labels != UNKNOWN).float()
    return functional.binary_cross_entropy_with_logits(
        log_odds.float(), labels.float() * known, known, reduction="sum"
    )


def encode(network: Network, batch: TreeBatch | PairBatch) -> Encoded[Tensor]:
    """Read a batch's sentences, those of like length together."""
    lengths = (batch.slots >= 0).sum(1).tolist()
    groups = list(batches_by_length(lengths, GPU_PIECES if batch.ids.is_cuda else CPU_PIECES))
    parts = []
    for rows in groups:
        pieces = rows, slice(lengths[rows[0]])
        parts.append(network.reader(batch.ids[pieces], batch.slots[pieces], batch.shapes[rows]))
    places = np.argsort(np.concatenate(groups)).tolist()
    return Encoded(*(torch.cat(field)[places] for field in zip(*parts, strict=True)))


def span_odds(encoded: Encoded[Tensor]) -> Tensor:
    return encoded.opening @ encoded.closing.mT


def tree_loss(network: Network, batch: TreeBatch) -> Tensor:
    """Return the summed losses of every span (is it a phrase?), every phrase's label and every tag."""
    encoded = encode(network, batch)
    tree, first, last, label = batch.labelled.T
    labels = network.labeller(encoded.label_opening[tree, first], encoded.label_closing[tree, last])
    names = [(labels, label), (encoded.tags.flatten(0, 1), batch.tags.flatten())]
    naming = sum(
        functional.cross_entropy(s.float(), t, ignore_index=UNKNOWN, reduction="sum") for s, t in names
    )
    return _binary_loss(span_odds(encoded), batch.phrases) + 0.5 * naming


class Reading(NamedTuple):
    encoded: Encoded[Tensor]
    linked: Linked
    cells: Tensor  # [pairs, n, m]: false on padding


def read_pairs(network: Network, batch: PairBatch) -> Reading:
    encoded = encode(network, batch)
    rows, columns = batch.present.chunk(2)
    linked = network.linker(*encoded.vectors.chunk(2), batch.spelling, rows, columns)
    return Reading(encoded, linked, rows[:, :, None] * columns[:, None, :] > 0)


def similarities(reading: Reading, batch: PairBatch, config: Config) -> Tensor:
    """Return each pair's similarity as its alignment would give it, before the fitted curve.

    Which words are linked is taken as given, so that no link is ever made to earn credit.
    """
    encoded, linked, cells = reading
    counted = ((linked.links.sigmoid() > config.word_threshold) & cells).cpu().numpy()
    sizes = batch.present.sum(1).int().view(2, -1).T.tolist()
    for table, (n, m) in zip(counted, sizes, strict=True):
        for gap in facing_gaps(table[:n, :m]):
            table[slice(*gap.source), slice(*gap.target)] = True
    likeness = linked.likeness.sigmoid() * torch.from_numpy(counted).to(cells.device)
    credits = torch.cat([likeness.amax(2), likeness.amax(1)])
    covered = coverage(credits, encoded.weights * batch.present).view(2, -1)
    return config.lower_share * covered.amin(0) + (1 - config.lower_share) * covered.amax(0)


def pair_loss(network: Network, batch: PairBatch, config: Config, anchor: Network | None) -> Tensor:
    """Return the summed losses of word links, of linked groups (by their best link) and of similarity.

    Pairs with no word labels would let links and parses drift, so there they are held to those of `anchor`.
    """
    reading = read_pairs(network, batch)
    links, likeness, gists = reading.linked
    best_in_group = links.flatten()[batch.grouped].amax(1)
    loss = _binary_loss(torch.stack([links, likeness], 1), batch.labels)
    loss += 2 * functional.softplus(-best_in_group).sum()

    is_graded = batch.similarity != UNKNOWN
    wanted = (batch.similarity - UNLINKED_SIMILARITY) / (1 - UNLINKED_SIMILARITY)
    loss += SIMILARITY_WEIGHT * ((similarities(reading, batch, config) - wanted) * is_graded).square().sum()
    if gists and batch.gists.shape[1]:
        cosines = UNLINKED_SIMILARITY + (1 - UNLINKED_SIMILARITY) * batch.similarity
        loss += GIST_SIMILARITY_WEIGHT * (((gists[0] * gists[1]).sum(1) - cosines) * is_graded).square().sum()
        loss -= GIST_WEIGHT * (torch.cat(gists) * batch.gists).sum()
    if anchor is not None and (batch.labels == UNKNOWN).all():
        loss += _drift(reading, anchor, batch)
    return loss


def _drift(reading: Reading, anchor: Network, batch: PairBatch) -> Tensor:
    with torch.no_grad():
        before = read_pairs(anchor, batch)
    spans = (batch.present[:, :, None] * batch.present[:, None, :]).triu(1) > 0
    links = before.linked.links.sigmoid().where(reading.cells, UNKNOWN)
    phrases = span_odds(before.encoded).float().sigmoid().where(spans, UNKNOWN)
    link_loss = _binary_loss(reading.linked.links, links)
    span_loss = _binary_loss(span_odds(reading.encoded), phrases)
    return ANCHOR_LINK_WEIGHT * link_loss + ANCHOR_SPAN_WEIGHT * span_loss
