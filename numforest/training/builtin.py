"""From data to a model folder that `--model` takes."""

import os
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from numforest.alignment import Aligner
from numforest.datasets.treebanks import Tree, as_example
from numforest.models.builtin.network import Network
from numforest.models.builtin.store import Config, model_folder
from numforest.models.builtin.weights import save_changes, with_changes
from numforest.models.hub import find_device, load_encoder, pieces_of, weights_digest
from numforest.training.calibrate import calibrate
from numforest.training.examples import Corpora
from numforest.training.fit import fit, label_sets
from numforest.training.loop import Schedule, Track
from numforest.training.own_data import OwnData, completed, own_corpora
from numforest.training.recipe import standard_corpora
from numforest.training.teachers import Teachers


def train_builtin(
    folder: Path,
    base: str,
    schedule: Schedule,
    own: OwnData,
    standard: Path | None = None,
    leave_out: Sequence[str] = (),
    encoder_folder: str | None = None,
    device: str = "cpu",
    track: Track = lambda steps, unit: iter(steps),
) -> None:
    """Train on `own` files and on the public corpora in `standard`, into `folder`.

    `base` is a Hugging Face encoder to start from, or a trained model ("default" or a folder) to go on with.
    """
    torch_device, corpora = find_device(device), own_corpora(own)
    trained = model_folder(base)
    if trained is None:
        name = os.path.abspath(base) if os.path.isdir(base) else base
        config, encoder_folder = Config(name, [], []), None
    else:
        config = Config.load(trained)
    original, tokenizer = load_encoder(encoder_folder or config.encoder)
    if torch_device.type == "cpu":
        original.set_attn_implementation("eager")  # On short sentences, the fused kernel is slower.
    pieces = pieces_of(tokenizer)
    folder.mkdir(parents=True, exist_ok=True)
    if standard is None:
        corpora = completed(corpora, partial(_parse, encoder_folder=encoder_folder), schedule.seed)
    else:
        teachers = Teachers(folder, torch_device, track)
        public = standard_corpora(standard, teachers, schedule.seed, trained is not None, leave_out)
        config = replace(config, gist_size=len(next(iter(public.gists.values()))))
        corpora = Corpora(
            corpora.trees + public.trees,
            corpora.pairs + public.pairs,
            corpora.dev_trees | public.dev_trees,
            corpora.dev_pairs | public.dev_pairs,
            public.gists,
        )

    tags, labels = label_sets(corpora.trees)
    config = replace(
        config,
        tags=list(dict.fromkeys(config.tags + tags)),
        labels=list(dict.fromkeys(config.labels + labels)),
        encoder_digest=weights_digest(original),
        meaning_size=original.config.hidden_size,
    )
    torch.manual_seed(schedule.seed)
    network = Network(deepcopy(original), config)
    if trained is not None:
        _copy_weights(with_changes(trained, deepcopy(original), encoder_folder), network)
    fit(network.to(torch_device), pieces, config, corpora, schedule, folder, track, trained is not None)
    save_changes(network, original, folder)
    config.save(folder)
    calibrate(folder, [pair for pairs in corpora.dev_pairs.values() for pair in pairs], encoder_folder)


def _parse(sentences: list[list[str]], encoder_folder: str | None) -> list[Tree]:
    aligner = Aligner(encoder=encoder_folder, language="en")
    return [as_example(aligner.prepare([tokens])[0].forest) for tokens in sentences]


@torch.no_grad()
def _copy_weights(old: Network, new: Network) -> None:
    """New tags and labels come after the old ones, so only their rows start afresh."""
    for name, weight in old.named_parameters():
        parameter = new.get_parameter(name)
        (parameter[: len(weight)] if weight.dim() else parameter).copy_(weight)
