"""What the commands that read saved results share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numforest.errors import InputError


@contextmanager
def saved_results(path: str) -> Iterator[Iterator[dict[str, Any]]]:
    """Yield the records of a JSONL file under a progress bar, and name the file in any error about them."""
    from numforest.alignment.changes import find_changes
    from numforest.cli.progress import track
    from numforest.formats.results import read_results

    # Changes are worked out again: that costs no more than checking the file's own, which may be absent.
    records = (record | {"changes": find_changes(record)} for record in read_results(path))
    try:
        yield track(records, "pairs")
    except InputError as error:
        raise error.at(path, error.line) from None
