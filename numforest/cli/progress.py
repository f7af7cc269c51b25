"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def progress_bar(
    unit: str, total: int | None = None, done: int = 0, hidden: bool = False
) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each further number of `unit`s finished."""
    if hidden or not sys.stderr.isatty():
        yield lambda count: None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit + " at {task.fields[rate]:,.0f}/s"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task(unit, total=total, completed=done, rate=0)
    with bar:
        yield lambda count: bar.update(task, advance=count, rate=bar.tasks[0].speed or 0)


def track(items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items` under a progress bar."""
    with progress_bar(unit, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)
