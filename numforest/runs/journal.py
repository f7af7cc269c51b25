"""An output file that a later run can continue.

A hidden journal lies beside it. Its first line names the inputs and the settings; each further line gives one
chunk's length, checksum and statuses, and is written after the chunk. Whatever stops a run, the chunks that
are whole in both files are good, and the rest is cut off.
"""

import hashlib
import json
import os
import zlib
from collections import Counter
from pathlib import Path
from typing import Any, BinaryIO

from numforest.errors import InputError
from numforest.runs.inputs import Corpus
from numforest.runs.job import Finished

FORMAT = 1


def describe_run(corpus: Corpus, signature: str, output_format: str) -> dict[str, Any]:
    """Return all that decides a run's output, by the names that a refusal will use."""
    digests = []
    for path in corpus.paths:
        with open(path, "rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return {
        "input": digests,
        "input options": repr(corpus),
        "model or settings": signature,
        "output format": output_format,
    }


class ResumableOutput:
    """Touches neither file until the first chunk is written. A `run` of None keeps no journal."""

    def __init__(self, path: str, run: dict[str, Any] | None):
        self.path, self.run = Path(path), run
        self.journal = self.path.with_name(f".{self.path.name}.resume")
        self._kept_output = self._kept_journal = 0  # bytes
        self._started = False

    def resume(self) -> Counter[str]:
        """Keep the whole chunks of an earlier run, and return the count of their pairs by status."""
        statuses: Counter[str] = Counter()
        if not self.path.exists() or not self.path.stat().st_size:
            return statuses
        if not self.journal.exists():
            raise self._refusal(f"its journal {self.journal.name} is missing")
        with self.journal.open("rb") as journal, self.path.open("rb") as output:
            try:
                self._check_same_run(journal)
                while (line := journal.readline()).endswith(b"\n"):
                    length, checksum, counts = json.loads(line)
                    data = output.read(length)
                    if len(data) < length:
                        break
                    if zlib.crc32(data) != checksum:
                        raise self._refusal("it has been changed since it was written")
                    statuses.update(counts)
                    self._kept_output, self._kept_journal = output.tell(), journal.tell()
            except InputError:
                raise
            except (ValueError, TypeError, KeyError):
                raise self._refusal(f"its journal {self.journal.name} is damaged") from None
        return statuses

    def _check_same_run(self, journal: BinaryIO) -> None:
        earlier = json.loads(journal.readline())
        if earlier["format"] != FORMAT:
            raise self._refusal(
                f"its journal has format {earlier['format']}, and this version reads {FORMAT}"
            )
        for name, value in (self.run or {}).items():
            if earlier[name] != value:
                detail = "" if name.startswith("input") else f" (from {earlier[name]} to {value})"
                raise self._refusal(f"the {name} changed{detail}")

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"cannot resume: {reason}. To start again, leave out --resume", self.path)

    def write(self, chunk: Finished) -> None:
        try:
            if not self._started:
                self._start()
            _append(self.path, chunk.data)
            if self.run:
                _append(self.journal, _line([len(chunk.data), zlib.crc32(chunk.data), chunk.statuses]))
        except OSError as error:
            error.filename = error.filename or str(self.path)
            raise

    def _start(self) -> None:
        self._started = True
        for path, kept in ((self.path, self._kept_output), (self.journal, self._kept_journal)):
            if path.exists():
                os.truncate(path, kept)
        if not self.run:
            self.journal.unlink(missing_ok=True)
        elif not self._kept_journal:
            _append(self.journal, _line({"format": FORMAT, **self.run}))


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as stream:
        stream.write(data)


def _line(value: Any) -> bytes:
    return json.dumps(value).encode() + b"\n"
