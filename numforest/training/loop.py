"""The optimiser's loop and its checkpoints, shared by both ways of training."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from numforest.errors import InputError
from numforest.saving import draft_of

CHECKPOINT_FILE, CHECKPOINT_FORMAT = "checkpoint.safetensors", 2
NOTES_FILE = "teachers.sqlite"

# Wraps the steps of a long job, with a description, to show progress.
Track = Callable[[range, str], Iterator[int]]


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int = 0

    def share_done(self, step: int) -> float:
        return step / self.steps

    def factor(self, step: int) -> float:
        """Return the share of the learning rate in force: a linear rise over a tenth, then a linear fall."""
        return min(self.share_done(step + 1) / 0.1, (1 - self.share_done(step)) / 0.9, 1.0)

    def begin(self, step: int, optimiser: torch.optim.Optimizer) -> None:
        """Set the step's learning rates and seed, so that a resumed run repeats an unbroken one."""
        torch.manual_seed(self.seed * 1_000_003 + step)
        for group in optimiser.param_groups:
            group["lr"] = group.setdefault("peak", group["lr"]) * self.factor(step)
        optimiser.zero_grad()


def fast_arithmetic(device: torch.device) -> AbstractContextManager:
    """Multiply in 16 bits where the processor can: that is three times as fast."""
    is_native = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)


class Checkpoint:
    """A run's weights, optimiser and progress, in one file that is replaced whole.

    `data` gives the digest of the run's data for each format, as format 1's covered less.
    """

    def __init__(
        self,
        folder: Path,
        model: torch.nn.Module,
        optimiser: torch.optim.Optimizer,
        schedule: Schedule,
        data: Mapping[int, str],
    ):
        self.path, self.model, self.optimiser = folder / CHECKPOINT_FILE, model, optimiser
        self.runs = {
            format: json.dumps({"format": format, "data": digest, **asdict(schedule)})
            for format, digest in data.items()
        }

    def save(self, **progress: float) -> None:
        tensors = {f"model.{name}": weight.detach() for name, weight in self.model.named_parameters()}
        for number, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{number}.{name}": tensor for name, tensor in state.items()}
        tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
        with draft_of(self.path) as draft:
            save_file(tensors, draft, {"run": self.runs[CHECKPOINT_FORMAT], "progress": json.dumps(progress)})

    def restore(self) -> dict[str, float]:
        """Load the checkpoint, if there is one, and return the progress saved with it."""
        if not self.path.exists():
            return {}
        try:
            with safe_open(self.path, "pt") as stored:
                notes = stored.metadata()
            format = json.loads(notes["run"])["format"]
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise InputError("this is not a whole checkpoint; start afresh", self.path) from None
        if format not in self.runs:
            raise InputError(f"it has format {format}, which this version cannot read", self.path)
        if notes["run"] != self.runs[format]:
            raise InputError(
                "made with other data or settings; repeat the first command, or start afresh", self.path
            )
        if format != CHECKPOINT_FORMAT:
            logging.getLogger("numforest").warning(
                "This checkpoint is of an earlier version, so changed labels cannot be noticed."
            )
        weights, state = {}, self.optimiser.state_dict()
        for key, tensor in load_file(self.path).items():
            kind, _, name = key.partition(".")
            if kind == "model":
                weights[name] = tensor
            else:
                number, _, name = name.partition(".")
                state["state"].setdefault(int(number), {})[name] = tensor
        self.model.load_state_dict(weights, strict=False)
        self.optimiser.load_state_dict(state)
        return json.loads(notes["progress"])
