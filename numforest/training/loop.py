"""The optimiser's loop and its checkpoints, shared by both ways of training."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from numforest.errors import InputError

CHECKPOINT_FILE, CHECKPOINT_FORMAT = "checkpoint.safetensors", 1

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
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")


class Checkpoint:
    """A run's weights, optimiser and progress, in one file that is replaced whole."""

    def __init__(
        self,
        folder: Path,
        model: torch.nn.Module,
        optimiser: torch.optim.Optimizer,
        schedule: Schedule,
        data: str,
    ):
        self.path, self.model, self.optimiser = folder / CHECKPOINT_FILE, model, optimiser
        self.run = json.dumps({"format": CHECKPOINT_FORMAT, "data": data, **asdict(schedule)})

    def save(self, **progress: float) -> None:
        tensors = {f"model.{name}": weight.detach() for name, weight in self.model.named_parameters()}
        for number, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{number}.{name}": tensor for name, tensor in state.items()}
        partial = self.path.with_suffix(".partial")
        tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
        save_file(tensors, partial, {"run": self.run, "progress": json.dumps(progress)})
        partial.replace(self.path)

    def restore(self) -> dict[str, float]:
        """Load the checkpoint, if there is one, and return the progress saved with it."""
        if not self.path.exists():
            return {}
        with safe_open(self.path, "pt") as stored:
            notes = stored.metadata()
        if notes["run"] != self.run:
            raise InputError(
                "made with other data or settings; repeat the first command, or start afresh", self.path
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
