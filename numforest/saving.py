"""Writing a file without putting the one that is there at risk."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from numforest.errors import InputError


def beside(path: Path, role: str) -> Path:
    """Return the hidden file that serves `path` in some role, such as `.results.jsonl.lock`."""
    return path.with_name(f".{path.name}.{role}")


@contextmanager
def sole_writer(path: str | PathLike[str]) -> Iterator[None]:
    """Hold the right to write `path`, or refuse at once. The system frees a dead process's lock."""
    from filelock import FileLock, Timeout

    lock_file = beside(Path(path).resolve(), "lock")
    if not lock_file.parent.is_dir():  # filelock would create it.
        raise InputError("its folder does not exist", path)
    try:
        held = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise InputError("another run is writing it; wait for that one, or stop it", path) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # While it is held, so that filelock sends a latecomer to a new file.
                lock_file.unlink()


@contextmanager
def draft_of(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `path` if the block succeeds. Hold `sole_writer`."""
    draft = beside(Path(path).resolve(), "part")
    try:
        yield draft
        put_in_place(draft, Path(path))
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Like `draft_of`, under the lock. A pipe or a device is written directly."""
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)
        return
    with sole_writer(path), draft_of(path) as draft:
        yield draft


def put_in_place(draft: Path, path: Path) -> None:
    """Move `draft` to `path` in one step, keeping the permissions of a file there, and any link to it."""
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path.resolve())
