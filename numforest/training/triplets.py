"""The papers' fine-tuning of an encoder on phrase links (Arase and Tsujii 2020), in its plain variant.

A gold link gives a triplet: its source phrase, its target phrase, and another phrase of the target tree.
The loss is max(0, |a - p| - |a - n| + 1) on mean-pooled vectors of the jointly encoded pair.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from torch.nn import functional

from numforest.datasets.spade import NodeLink, PhrasePair, node_spans, read_spade
from numforest.errors import InputError
from numforest.models.hub import find_device, load_encoder, padded, pieces_of, positions_of
from numforest.models.layers import JOINT_KEY
from numforest.models.pieces import Pieces
from numforest.text.spans import Span
from numforest.training.loop import Checkpoint, Schedule, Track

BATCH_PAIRS, PATIENCE, LEAST_GAIN = 16, 5, 0.005
BETAS = 0.9, 0.999


class Example(NamedTuple):
    """A pair with one annotator's links. Spans count the source's tokens, then the target's."""

    input: tuple[list[int], list[int]]  # from `Pieces.frame`
    n_pieces: list[int]  # by token
    links: list[tuple[Span, Span, list[Span]]]  # anchor, positive, and the phrases that may be its negative


def example(pair: PhrasePair, layer: frozenset[NodeLink], pieces: Pieces) -> Example:
    """A negative is no partner of the anchor, and not next to the positive in pre-order."""
    shift = len(pair.source.tokens)
    sources, targets = (
        node_spans(pair.source),
        [Span(start + shift, end + shift) for start, end in node_spans(pair.target)],
    )
    order = pair.target.preorder().tolist()
    real = sorted((i, j) for i, j in layer if i is not None and j is not None)
    links = []
    for i, j in real:
        place = order.index(j)
        barred = {targets[k] for k in order[max(place - 1, 0) : place + 2]}
        barred |= {targets[partner] for anchor, partner in real if sources[anchor] == sources[i]}
        if negatives := [span for span in targets if span not in barred]:
            links.append((sources[i], targets[j], negatives))
    sides = [list(map(pieces.of, tree.tokens)) for tree in (pair.source, pair.target)]
    return Example(pieces.frame(*sides), [len(token) for side in sides for token in side], links)


def _word_vectors(encoder: torch.nn.Module, batch: Sequence[Example]) -> torch.Tensor:
    """Return [examples, tokens, dimensions]: each token's pieces summed, so that spans pool over pieces."""
    device = next(encoder.parameters()).device
    ids = padded([item.input[0] for item in batch], 0, device)
    owners = padded([item.input[1] for item in batch], -2, device)
    states = encoder(input_ids=ids, attention_mask=owners > -2, output_hidden_states=True).hidden_states[-1]
    membership = owners[:, None, :] == torch.arange(int(owners.max()) + 1, device=device)[:, None]
    return membership.to(states.dtype) @ states


def triplet_loss(encoder: torch.nn.Module, batch: Sequence[Example], random: Random) -> torch.Tensor:
    words = functional.dropout(_word_vectors(encoder, batch), 0.1, encoder.training)
    sums = functional.pad(words.cumsum(1), (0, 0, 1, 0))
    phrases = [
        (k, start, end, sum(item.n_pieces[start:end]))
        for k, item in enumerate(batch)
        for anchor, positive, negatives in item.links
        for start, end in (anchor, positive, random.choice(negatives))
    ]
    row, start, end, n_pieces = torch.tensor(phrases, device=words.device).T
    means = (sums[row, end] - sums[row, start]) / n_pieces[:, None]
    return functional.triplet_margin_loss(means[0::3], means[1::3], means[2::3], margin=1.0)


def train_triplets(
    folder: Path, base: str, schedule: Schedule, sources: Sequence[str], device: str, track: Track
) -> None:
    """Write to `folder` the encoder of the best validation loss. `schedule.steps` counts planned epochs."""
    pairs = [pair for source in sources for pair in read_spade(source)]
    encoder, tokenizer = load_encoder(base)
    Random(schedule.seed).shuffle(pairs)
    dev, train = _split(pairs, pieces_of(tokenizer), positions_of(encoder, tokenizer), base)
    if not dev or not train:
        raise InputError("training and validation each need a pair with phrase links", sources[0])

    encoder.to(find_device(device))
    setattr(encoder.config, JOINT_KEY, True)
    optimiser = _optimiser(encoder, schedule.learning_rate)
    folder.mkdir(parents=True, exist_ok=True)
    covered = {1: (base, train), 2: (base, train, dev)}
    digests = {format: sha256(repr(data).encode()).hexdigest() for format, data in covered.items()}
    checkpoint = Checkpoint(folder, encoder, optimiser, schedule, digests)
    progress = {"epoch": 0, "best": math.inf, "stalled": 0} | checkpoint.restore()
    starts = range(0, len(train), BATCH_PAIRS)
    by_step = replace(schedule, steps=schedule.steps * len(starts))
    for epoch in track(range(int(progress["epoch"]), schedule.steps), "epochs"):
        if progress["stalled"] >= PATIENCE:
            break
        random = Random(f"{schedule.seed}:{epoch}")
        shuffled = random.sample(train, len(train))
        encoder.train()
        for step, start in enumerate(starts, epoch * len(starts)):
            by_step.begin(step, optimiser)
            triplet_loss(encoder, shuffled[start : start + BATCH_PAIRS], random).backward()
            _update(optimiser, encoder, step)
        loss = _validation_loss(encoder.eval(), dev)
        logging.getLogger("numforest").info("epoch %d: validation loss %.4f", epoch + 1, loss)
        if loss < progress["best"]:
            encoder.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        stalled = 0 if loss < progress["best"] - LEAST_GAIN else progress["stalled"] + 1
        progress = {"epoch": epoch + 1, "best": min(loss, progress["best"]), "stalled": stalled}
        checkpoint.save(**progress)


def _split(
    pairs: Sequence[PhrasePair], pieces: Pieces, positions: int, base: str
) -> tuple[list[Example], list[Example]]:
    """Return the examples of the first tenth of the pairs, and of the rest."""
    examples = [[example(pair, layer, pieces) for layer in pair.layers] for pair in pairs]
    for pair, (first, *_) in zip(pairs, examples, strict=True):
        if len(first.input[0]) > positions:
            raise InputError(
                f"pair {pair.name} has {len(first.input[0])} pieces, and {base} reads {positions}"
            )
    cut = math.ceil(len(pairs) / 10)
    dev, train = (
        [item for items in part for item in items if item.links] for part in (examples[:cut], examples[cut:])
    )
    return dev, train


def _optimiser(encoder: torch.nn.Module, learning_rate: float) -> torch.optim.Optimizer:
    decayed = {True: 0.01, False: 0.0}  # Biases and layer norms are the vectors among the weights.
    groups = [
        {"params": [p for p in encoder.parameters() if (p.dim() > 1) == matrix], "weight_decay": decay}
        for matrix, decay in decayed.items()
    ]
    return torch.optim.AdamW(groups, learning_rate, BETAS, eps=1e-6)


def _update(optimiser: torch.optim.Optimizer, encoder: torch.nn.Module, step: int) -> None:
    for group in optimiser.param_groups:  # The papers' Adam has no bias correction; undo torch's.
        group["lr"] *= (1 - BETAS[0] ** (step + 1)) / math.sqrt(1 - BETAS[1] ** (step + 1))
    for parameter in encoder.parameters():
        torch.nn.utils.clip_grad_norm_(parameter, 1.0)
    optimiser.step()


@torch.no_grad()
def _validation_loss(encoder: torch.nn.Module, examples: Sequence[Example]) -> float:
    random = Random(0)  # The same negatives every time.
    batches = [examples[start : start + BATCH_PAIRS] for start in range(0, len(examples), BATCH_PAIRS)]
    return sum(float(triplet_loss(encoder, batch, random)) for batch in batches) / len(batches)
