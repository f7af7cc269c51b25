"""What the commands that read saved results share."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from numforest.errors import InputError

Record = dict[str, Any]


@contextmanager
def saved_results(path: str, documents: bool = False) -> Iterator[Iterator[Record]]:
    """Yield the records of a JSONL file under a progress bar, and name the file in any error about them.

    Unless `documents` are wanted whole, a diff or a check gives way to the alignments that it holds.
    """
    from numforest.cli.progress import track
    from numforest.formats.document_results import read_any_results

    try:
        records = track(read_any_results(path), "pairs")
        yield records if documents else chain.from_iterable(map(_alignments, records))
    except InputError as error:
        raise error.at(path, error.line) from None


def _alignments(record: Record) -> list[Record]:
    if "type" not in record:
        return [record]
    parts = record["groups" if record["type"] == "diff" else "claims"]
    return [part["alignment"] for part in parts if part["alignment"]]
