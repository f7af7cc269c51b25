"""A file of output that a later run can continue.

A hidden journal lies beside it. Its first line names the inputs and the settings; each further line gives one
chunk's length, checksum and statuses, and is written after the chunk. Whatever stops a run, the chunks that
are whole in both files are good, and the rest is cut off. A last line says that the run finished.
"""

import json
import os
import zlib
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from numforest.saving import beside

FORMAT = 2
_FINISHED = "finished"
_EDITED = "it has been changed since it was written"
_FORMAT_1_CHUNK = 128  # pairs


class CannotResume(Exception):
    """Its text is the reason."""


class _Chunk(NamedTuple):
    length: int
    checksum: int
    statuses: Counter[str]
    journal_end: int


class _Account(NamedTuple):
    """What a journal says."""

    run: dict[str, Any]
    chunks: list[_Chunk]
    finished: bool

    @property
    def length(self) -> int:
        return sum(chunk.length for chunk in self.chunks)


class JournalledFile:
    """Touches neither file until the first chunk is written. A `run` of None keeps no journal."""

    def __init__(self, path: Path, run: Mapping[str, Any] | None = None, journal: Path | None = None):
        self.path, self.run = path, run
        self.journal = journal or beside(path, "resume")
        self._kept: list[_Chunk] = []
        self._started = False

    @property
    def holds_anything(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def is_unfinished(self) -> bool:
        """Whether the file holds work that a run with --resume could go on from."""
        if not self.holds_anything:
            return False
        try:
            account = self._read()
            if account.finished and self.path.stat().st_size >= account.length:
                return False
        except CannotResume:
            return self.journal.exists()  # It may be a later version's.
        with suppress(CannotResume):  # A finished output that its owner has edited
            return not account.finished or bool(self._whole_chunks(account))
        return False

    def resume(self) -> Counter[str]:
        """Keep the whole chunks of an earlier run, and return the count of their pairs by status."""
        if self.holds_anything:
            account = self._read()
            for name, value in (self.run or {}).items():
                if (earlier := account.run.get(name)) != value:
                    detail = "" if name.startswith("input") else f" (from {earlier} to {value})"
                    raise CannotResume(f"the {name} changed{detail}")
            # Format 1 only suggests that its run finished, so what follows may be a torn chunk.
            if account.finished and account.run["format"] > 1 and self.path.stat().st_size > account.length:
                raise CannotResume(_EDITED)
            self._kept = self._whole_chunks(account)
        return sum((chunk.statuses for chunk in self._kept), Counter())

    def write(self, data: bytes, statuses: Counter[str]) -> None:
        self._start()
        _append(self.path, data)
        self._note([len(data), zlib.crc32(data), statuses])

    def finish(self) -> None:
        self._start()
        self._note(_FINISHED)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self.journal.unlink(missing_ok=True)

    def _read(self) -> _Account:
        if not self.journal.exists():
            raise CannotResume(f"its journal {self.journal.name} is missing")
        chunks: list[_Chunk] = []
        try:
            with self.journal.open("rb") as journal:
                run = json.loads(journal.readline())
                if run["format"] not in (1, FORMAT):
                    raise CannotResume(
                        f"its journal has format {run['format']}, and this version reads 1 and {FORMAT}"
                    )
                while (line := journal.readline()).endswith(b"\n"):
                    if (entry := json.loads(line)) == _FINISHED:
                        return _Account(run, chunks, finished=True)
                    length, checksum, counts = entry
                    chunks.append(_Chunk(int(length), checksum, Counter(counts), journal.tell()))
            return _Account(run, chunks, finished=run["format"] == 1 and _ends_in_a_remainder(chunks))
        except (ValueError, TypeError, KeyError):
            raise CannotResume(f"its journal {self.journal.name} is damaged") from None

    def _whole_chunks(self, account: _Account) -> list[_Chunk]:
        with self.path.open("rb") as output:
            for n_whole, chunk in enumerate(account.chunks):
                data = output.read(chunk.length)
                if len(data) < chunk.length:
                    return account.chunks[:n_whole]
                if zlib.crc32(data) != chunk.checksum:
                    raise CannotResume(_EDITED)
        return account.chunks

    def _start(self) -> None:
        if self._started:
            return
        self._started = True
        if self._kept:
            os.truncate(self.journal, self._kept[-1].journal_end)
        else:
            self.journal.unlink(missing_ok=True)
            self._note({"format": FORMAT, **(self.run or {})})
        if self.path.exists():
            os.truncate(self.path, sum(chunk.length for chunk in self._kept))

    def _note(self, entry: Any) -> None:
        if self.run:
            _append(self.journal, json.dumps(entry).encode() + b"\n")


def _ends_in_a_remainder(chunks: list[_Chunk]) -> bool:
    """Format 1 has no last line. Its run has finished if the last chunk, and no other, is short."""
    are_short = [chunk.statuses.total() < _FORMAT_1_CHUNK for chunk in chunks]
    return are_short[-1:] == [True] and not any(are_short[:-1])


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as stream:
        stream.write(data)
