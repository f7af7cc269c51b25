"""Fitting the built-in model's network to trees, word links and similarity scores at once."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from numforest.datasets.treebanks import Tree
from numforest.evaluation.metrics import pearson, word_f1
from numforest.models.builtin.network import Network
from numforest.models.builtin.store import Config
from numforest.models.pieces import Pieces, batches_by_length
from numforest.training.batches import PairBatch, TreeBatch, pair_batch, table_width, tree_batch
from numforest.training.examples import Corpora, Pair, Source, cells_of
from numforest.training.loop import Checkpoint, Schedule, Track, fast_arithmetic
from numforest.training.losses import encode, pair_loss, read_pairs, similarities, span_odds, tree_loss
from numforest.training.variations import vary_pair, vary_tree

log = logging.getLogger("numforest")

CHECKPOINT_STEPS, VALIDATION_STEPS = 100, 500
HEAD_SPEED_UP = 10  # The heads start from nothing, so they learn faster than the encoder.
PIECE_DROPOUT = 0.05
TREE_WEIGHT = 0.5
SETTLED_SHARE = 1 / 3  # of the encoder's layers, which a trained model keeps while it learns from teachers


def label_sets(sources: Sequence[Source]) -> tuple[list[str], list[str]]:
    """Return the tags and the phrase labels to predict: all but the rarest."""
    trees: list[Any] = [tree for source in sources for tree in source.examples]
    tags = Counter(tag for tree in trees for tag in tree.tags)
    labels = Counter(chain for tree in trees for chain in tree.phrases.values())
    rare = tags.total() // 50_000
    common = [sorted(name for name, count in counts.items() if count > rare) for counts in (tags, labels)]
    return common[0], list(dict.fromkeys(["", "ROOT", *common[1]]))


class Steps(Dataset):
    """Each step's batches, a function of the seed and the step's number alone."""

    def __init__(self, corpora: Corpora, pieces: Pieces, config: Config, schedule: Schedule, budget: int):
        self.corpora, self.pieces, self.config = corpora, pieces, config
        self.schedule, self.budget = schedule, budget

    def __getitem__(self, step: int) -> list[TreeBatch | PairBatch]:
        random = Random(f"{self.schedule.seed}:{step}")
        done = self.schedule.share_done(step)
        trees, pairs = (
            self._draw(sources, done, random) for sources in (self.corpora.trees, self.corpora.pairs)
        )
        trees = [vary_tree(tree, random.choice(trees), random) for tree in trees]
        pairs = [vary_pair(pair, random) for pair in pairs]
        batches: list[TreeBatch | PairBatch] = [
            *self.tree_batches(trees),
            *self.pair_batches([pair for pair in pairs if pair.has_word_labels]),
        ]
        generator = torch.Generator().manual_seed(random.getrandbits(62))
        for batch in batches:
            dropped = torch.rand(batch.ids.shape, generator=generator) < PIECE_DROPOUT
            if isinstance(batch, PairBatch):  # A pair with a similarity to learn keeps its words.
                dropped &= (batch.similarity < 0).repeat(2)[:, None]
            batch.ids[dropped & (batch.slots > 0)] = self.pieces.unknown[0]
        return [*batches, *self.pair_batches([pair for pair in pairs if not pair.has_word_labels])]

    @staticmethod
    def _draw(sources: Sequence[Source], done: float, random: Random) -> list[Any]:
        return [
            example
            for source in sources
            if done >= source.joins_at
            for example in random.choices(source.examples, k=source.per_step)
        ]

    def tree_batches(self, trees: Sequence[Tree]) -> Iterator[TreeBatch]:
        for batch in batches_by_length([len(tree.tokens) for tree in trees], self.budget):
            yield tree_batch([trees[k] for k in batch], self.pieces, self.config)

    def pair_batches(self, pairs: Sequence[Pair]) -> Iterator[PairBatch]:
        for batch in batches_by_length([2 * table_width(pair) for pair in pairs], self.budget):
            yield pair_batch([pairs[k] for k in batch], self.pieces, self.corpora.gists)


def fit(
    network: Network,
    pieces: Pieces,
    config: Config,
    corpora: Corpora,
    schedule: Schedule,
    folder: Path,
    track: Track,
    is_trained: bool,
) -> None:
    """Train `network` in place on its device, going on from the checkpoint in `folder` if there is one."""
    anchor = deepcopy(network).eval().requires_grad_(False) if is_trained and corpora.gists else None
    settled = [] if anchor is None else _lower_weights(network)
    for weight in settled:
        weight.requires_grad_(False)
    device = next(network.parameters()).device
    on_gpu = device.type == "cuda"
    optimiser = _optimiser(network, schedule.learning_rate)
    digests = {1: _sentence_digest(corpora, config), 2: _digest(corpora, config)}
    checkpoint = Checkpoint(folder, network, optimiser, schedule, digests)
    remaining = range(int(checkpoint.restore().get("step", 0)), schedule.steps)
    steps = Steps(corpora, pieces, config, schedule, budget=6000 if on_gpu else 2400)
    loader = DataLoader(steps, batch_size=None, sampler=remaining, num_workers=2 * on_gpu, pin_memory=on_gpu)
    torch.set_flush_denormal(True)  # Vanishing gradients would otherwise slow a CPU by half.
    for step, batches in zip(track(remaining, "steps"), loader, strict=True):
        network.train()
        network.reader.encoder.train(anchor is None)  # The anchor does dropout's job, which is slow on a CPU.
        schedule.begin(step, optimiser)
        for batch in batches:
            with fast_arithmetic(device):
                loss = _loss(network, _moved(batch, device), config, anchor)
            (loss / 1000).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == schedule.steps:
            checkpoint.save(step=step + 1)
        if (step + 1) % VALIDATION_STEPS == 0 or step + 1 == schedule.steps:
            with fast_arithmetic(device):
                figures = list(validate(network.eval(), steps, device))
            log.info("step %d: %s", step + 1, ", ".join(f"{name} {value:.4g}" for name, value in figures))
    torch.set_flush_denormal(False)
    for weight in settled:
        weight.requires_grad_(True)  # They differ from the base, so they are saved with the rest.


def _optimiser(network: Network, learning_rate: float) -> torch.optim.Optimizer:
    encoder = [parameter for parameter in network.reader.encoder.parameters() if parameter.requires_grad]
    heads = [parameter for name, parameter in network.named_parameters() if ".encoder." not in name]
    groups: list[dict] = [{"params": encoder}, {"params": heads, "lr": HEAD_SPEED_UP * learning_rate}]
    return torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.98), fused=True)


def _loss(network: Network, batch: TreeBatch | PairBatch, config: Config, anchor: Network | None) -> Tensor:
    if isinstance(batch, TreeBatch):
        return TREE_WEIGHT * tree_loss(network, batch)
    return pair_loss(network, batch, config, anchor)


def _lower_weights(network: Network) -> list[torch.nn.Parameter]:
    """Return the weights that are being trained in the encoder's lowest layers, and beneath them."""
    n_layers = round(SETTLED_SHARE * network.reader.encoder.config.num_hidden_layers)
    prefixes = "embeddings.", *(f"encoder.layer.{number}." for number in range(n_layers))
    weights = network.reader.encoder.named_parameters()
    return [
        network.reader.shapes,
        *(weight for name, weight in weights if name.startswith(prefixes) and weight.requires_grad),
    ]


def _moved(batch: Any, device: torch.device) -> Any:
    return type(batch)(*(tensor.to(device, non_blocking=True) for tensor in batch))


def _digest(corpora: Corpora, config: Config) -> str:
    """Cover every sentence and label, the held-out ones too."""
    digest = sha256(repr((config.encoder_digest, config.tags, config.labels)).encode())
    sets = [source.examples for source in corpora.trees + corpora.pairs if not source.by_model]
    for examples in (*sets, *corpora.dev_trees.values(), *corpora.dev_pairs.values()):
        for example in examples:
            digest.update(
                repr([sorted(part) if isinstance(part, Set) else part for part in example]).encode()
            )
    return digest.hexdigest()[:16]


def _sentence_digest(corpora: Corpora, config: Config) -> str:
    digest = sha256(config.encoder_digest.encode())
    for source in corpora.trees + corpora.pairs:
        digest.update(repr([example[:2] for example in source.examples]).encode())
    return digest.hexdigest()[:16]


@torch.inference_mode()
def validate(network: Network, steps: Steps, device: torch.device) -> Iterator[tuple[str, float]]:
    """Yield development figures straight from the network, before any chart or mapping."""
    for name, trees in steps.corpora.dev_trees.items():
        right = total = 0
        for batch in steps.tree_batches(trees):
            found = (span_odds(encode(network, _moved(batch, device))).cpu() > 0) & (batch.phrases >= 0)
            right += 2 * int((found & (batch.phrases == 1)).sum())
            total += int(found.sum() + (batch.phrases == 1).sum())
        yield f"{name} span F1", 100 * right / max(total, 1)
    for name, pairs in steps.corpora.dev_pairs.items():
        found_links, gold_links, coverages, scores = [], [], [], []
        for pair_tensors in steps.pair_batches(pairs):
            moved = _moved(pair_tensors, device)
            reading = read_pairs(network, moved)
            for odds, gold in zip(
                reading.linked.links.cpu().numpy(), pair_tensors.labels[:, 0].numpy(), strict=True
            ):
                found_links.append(cells_of((odds > 0) & (gold >= 0)))
                gold_links.append(cells_of(gold == 1))
            coverages += similarities(reading, moved, steps.config).tolist()
            scores += pair_tensors.similarity.tolist()
        if pairs[0].links:
            yield f"{name} word F1", word_f1(found_links, gold_links).value
        elif pairs[0].links is None and pairs[0].similarity is not None:
            yield f"{name} Pearson", pearson(coverages, scores).value
