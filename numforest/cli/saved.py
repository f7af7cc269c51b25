"""What the commands that read saved results share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numforest.errors import InputError


@contextmanager
def saved_results(path: str) -> Iterator[Iterator[dict[str, Any]]]:
    """Yield the records of a JSONL file under a progress bar, and name the file in any error about them."""
    from numforest.cli.progress import track
    from numforest.formats.results import read_results

    try:
        yield track(read_results(path), "pairs")
    except InputError as error:
        raise error.at(path, error.line) from None
