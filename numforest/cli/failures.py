"""How a command ends when it cannot go on: with one line, and no traceback."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from numforest.errors import InputError


@contextmanager
def reported_plainly() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader has all it wants. Python would otherwise complain while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.exceptions.Exit(0) from None
    except InputError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise click.ClickException(f"{place}{error.strerror or error}") from None
