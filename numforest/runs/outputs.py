"""What a run does about the file that is already at `-o`. The caller holds `sole_writer`.

Where there is none, the run writes in place. Otherwise it writes `.NAME.next`, with a journal of its own, and
that takes the old file's place when the run has finished.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numforest.errors import InputError
from numforest.runs.journal import CannotResume, JournalledFile
from numforest.saving import beside, draft_of, put_in_place


class RunOutput:
    """The file that a run writes chunk by chunk. `run` describes it, or is None if it cannot be resumed."""

    def __init__(self, path: Path, run: Mapping[str, Any] | None, resume: bool):
        self._final, self._next = _files(path, run)
        in_place = not self._next.holds_anything and (resume or not self._final.holds_anything)
        self._file = self._final if in_place else self._next
        try:
            self.kept = self._file.resume() if resume else Counter[str]()
        except CannotResume as reason:
            raise InputError(
                f"cannot resume: {reason}. To start again, pass --overwrite in place of --resume", path
            ) from None

    def write(self, data: bytes, statuses: Counter[str]) -> None:
        try:
            self._file.write(data, statuses)
        except OSError as error:
            error.filename = error.filename or str(self._final.path)
            raise

    def finish(self, statuses: Counter[str]) -> None:
        self._file.finish()
        if self._file is self._next:
            try:
                check_worth_keeping(self._final.path, statuses)
            except InputError:
                self._next.delete()
                raise
            self._final.journal.unlink(missing_ok=True)
            put_in_place(self._next.path, self._final.path)
            if self._next.run:
                self._next.journal.replace(self._final.journal)

    def abandon(self) -> None:
        """Leave behind only what can be resumed, or can be seen."""
        if self._file is self._next and not self._next.journal.exists():
            self._next.delete()


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """Yield a draft for an output that is of no use in part. Once in place, it ends any earlier run."""
    with draft_of(path) as draft:
        yield draft
    final, following = _files(path)
    final.journal.unlink(missing_ok=True)
    following.delete()


def check_not_unfinished(path: Path, advice: str) -> None:
    final, following = _files(path)
    if following.is_unfinished():
        raise InputError(f"an unfinished run to replace it lies in {following.path.name}; {advice}", path)
    if final.is_unfinished():
        raise InputError(f"it holds an unfinished run; {advice}", path)


def check_worth_keeping(path: Path, statuses: Counter[str]) -> None:
    if statuses["error"] == statuses.total() and JournalledFile(path).holds_anything:
        raise InputError("every pair is an error, so the earlier output is kept", path)


def _files(path: Path, run: Mapping[str, Any] | None = None) -> tuple[JournalledFile, JournalledFile]:
    real = path.resolve()
    return JournalledFile(path, run), JournalledFile(beside(real, "next"), run, beside(real, "next.resume"))
