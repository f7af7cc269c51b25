"""`numforest train`."""

import logging
import os
from pathlib import Path

import click

from numforest.cli.options import INPUT_FILE, device_option, encoder_option
from numforest.cli.progress import track
from numforest.saving import sole_writer

_FOLDER = click.Path(exists=True, file_okay=False)
_LEFT_OUT = ["mtref", "wiki", "edinburgh", "msr-rte", "ists", "stsb", "masc", "gum", "craft"]
# The base, steps and learning rate of each way of training.
_FROM_SCRATCH = "sentence-transformers/all-MiniLM-L12-v2", 2000, 3.5e-4
_ADAPTING = "default", 200, 5e-5
_TEACHING = "default", 1100, 8e-5  # a trained model, on the public corpora
_TRIPLETS = "bert-base-uncased", 100, 1e-5


@click.command()
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False), help="The model's folder.")
@click.option("--alignments", multiple=True, type=INPUT_FILE, help="A file of word links; repeatable.")
@click.option("--treebank", multiple=True, type=INPUT_FILE, help="A file of trees; repeatable.")
@click.option("--phrase-links", multiple=True, type=_FOLDER, help="A folder in SPADE's layout; repeatable.")
@click.option("--data", type=_FOLDER, help="The public corpora, for the shipped model's recipe.")
@click.option("--leave-out", multiple=True, type=click.Choice(_LEFT_OUT), help="A corpus of --data to skip.")
@click.option("--base", metavar="NAME|DIR", help="A Hugging Face encoder, or a trained model to go on with.")
@encoder_option
@click.option("--triplets", is_flag=True, help="The papers' fine-tuning of an encoder on --phrase-links.")
@click.option("--steps", type=click.IntRange(1), help="Optimiser steps; with --triplets, the most epochs.")
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), help="Its peak.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@device_option
@click.option("--resume", is_flag=True, help="Go on from the checkpoint in the folder.")
def command(
    output: str,
    alignments: tuple[str, ...],
    treebank: tuple[str, ...],
    phrase_links: tuple[str, ...],
    data: str | None,
    leave_out: tuple[str, ...],
    base: str | None,
    encoder: str | None,
    triplets: bool,
    steps: int | None,
    learning_rate: float | None,
    seed: int,
    device: str,
    resume: bool,
) -> None:
    """Train a model for --model.

    Given only your own files, this adapts the default model to them.
    """
    if triplets and (not phrase_links or alignments or treebank or data):
        raise click.UsageError("--triplets trains on --phrase-links alone.")
    if not (alignments or treebank or phrase_links or data):
        raise click.UsageError("Give --alignments, --treebank, --phrase-links or --data to train on.")
    if leave_out and not data:
        raise click.UsageError("--leave-out names a corpus of --data.")

    from numforest.models.builtin.store import model_folder
    from numforest.training.loop import CHECKPOINT_FILE, NOTES_FILE, Schedule

    folder = Path(output)
    folder.mkdir(parents=True, exist_ok=True)
    click.get_current_context().with_resource(sole_writer(folder / CHECKPOINT_FILE))
    contents = [name for name in os.listdir(folder) if not name.startswith(f".{CHECKPOINT_FILE}.")]
    if contents and not (resume and {CHECKPOINT_FILE, NOTES_FILE} & set(contents)):
        advice = "it has no checkpoint" if resume else "choose another, or add --resume"
        raise click.UsageError(f"{output} is not empty: {advice}.")
    is_trained = not data if base is None else model_folder(base) is not None
    going_on = _TEACHING if data else _ADAPTING
    own_base, own_steps, own_rate = _TRIPLETS if triplets else going_on if is_trained else _FROM_SCRATCH
    base, schedule = base or own_base, Schedule(steps or own_steps, learning_rate or own_rate, seed)
    log = logging.getLogger("numforest")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    if triplets:
        from numforest.training.triplets import train_triplets

        train_triplets(folder, base, schedule, phrase_links, device, track)
    else:
        from numforest.training.builtin import train_builtin
        from numforest.training.own_data import OwnData

        own = OwnData(alignments, treebank, phrase_links)
        train_builtin(
            folder, base, schedule, own, Path(data) if data else None, leave_out, encoder, device, track
        )
    log.info("Use it with --model %s", output)
