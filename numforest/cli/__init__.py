"""The `numforest` command. Each subcommand is the `command` of the module of its name."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from numforest import __version__
from numforest.cli.failures import reported_plainly

COMMANDS = [
    "diff",
    "check",
    "align",
    "parse",
    "view",
    "phrases",
    "eval",
    "tune",
    "train",
    "edits",
    "classify",
]


class _Commands(click.Group):
    """Loads a subcommand only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"numforest.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # Our libraries load millions of objects, and leave few cycles to search for, now or at the exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        with reported_plainly():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="numforest")
def main() -> None:
    """Find which phrases of two texts correspond, what changed, and whether it matters."""
