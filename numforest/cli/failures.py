"""How a command ends when it cannot go on: with one line, and no traceback."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import click

from numforest.errors import InputError

CLOSED_PIPE = 141  # as shells report it
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def reported_plainly() -> Iterator[None]:
    try:
        with _stopped_by_signals():
            yield
    except BrokenPipeError:
        raise _without_stdout(0) from None  # The reader has all it wants.
    except InputError as error:
        raise _failure(str(error)) from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise _failure(f"{place}{error.strerror or error}") from None


@contextmanager
def failing_if_unread() -> Iterator[None]:
    """For a run whose status is a verdict: if its reader leaves first, that must not count as passing."""
    try:
        yield
    except BrokenPipeError:
        raise _without_stdout(CLOSED_PIPE) from None


def _without_stdout(status: int) -> click.exceptions.Exit:
    """Python would otherwise complain of the closed pipe while flushing at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return click.exceptions.Exit(status)


def _failure(message: str) -> click.ClickException:
    from numforest.view.records import printable

    return click.ClickException("\n".join(map(printable, message.split("\n"))))


@contextmanager
def _stopped_by_signals() -> Iterator[None]:
    """Unwind on `kill` as on Ctrl-C, so that drafts and workers go, and exit with the usual status."""
    received = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    heeded = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]  # nohup
    handlers = {number: signal.signal(number, interrupt) for number in heeded if in_main_thread}
    try:
        yield
    except BaseException as error:
        # Compiled code that is interrupted may raise some other error in the interrupt's place.
        if received or isinstance(error, KeyboardInterrupt):
            raise click.exceptions.Exit(128 + (received[0] if received else signal.SIGINT)) from None
        raise
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
