"""The user's cache of converted networks. An entry is made once, under a lock, and made again if damaged."""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TypeVar

import platformdirs

Opened = TypeVar("Opened")

_MANIFEST = "manifest.json"  # written last: each file's size, and one digest of them all


def digest(files: Iterable[Path], extra: str = "") -> str:
    whole = sha256()
    for file in files:
        with file.open("rb") as stream:
            file_digest(stream, lambda: whole)
    whole.update(extra.encode())
    return whole.hexdigest()[:16]


def folder_edition(folder: Path) -> list[tuple[int, int]]:
    """Return what changes when a model is saved into `folder` again."""
    return sorted((status.st_mtime_ns, status.st_size) for status in map(Path.stat, folder.glob("*.*")))


def converted(
    name: str, key: str, convert: Callable[[Path], None], open_files: Callable[[Path], Opened]
) -> tuple[Opened, str]:
    """Return `open_files` of the folder that `convert` fills, and a digest of its files.

    `name` says what is converted, such as "model", and `key` is a digest of all that the files depend on.
    Libraries of other versions convert differently, so two runs agree only if their files' digests do.
    """
    entry = platformdirs.user_cache_path("numforest") / f"{name}-{key}"
    if found := _open_if_whole(entry, open_files):
        return found
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(entry.parent, os.W_OK):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            return _make(name, Path(folder), convert, open_files)

    from filelock import FileLock

    # Converting takes over a gigabyte, so of many cold workers one does it and the others wait.
    with FileLock(entry.with_suffix(".lock")):
        if found := _open_if_whole(entry, open_files):
            return found
        shutil.rmtree(entry, ignore_errors=True)
        entry.mkdir()
        return _make(name, entry, convert, open_files)


def _open_if_whole(entry: Path, open_files: Callable[[Path], Opened]) -> tuple[Opened, str] | None:
    # Whatever a damaged file makes its library raise, the cure is the same.
    with suppress(Exception):
        manifest = json.loads((entry / _MANIFEST).read_bytes())
        if all((entry / name).stat().st_size == size for name, size in manifest["sizes"].items()):
            return open_files(entry), manifest["digest"]
    return None


def _make(
    name: str, folder: Path, convert: Callable[[Path], None], open_files: Callable[[Path], Opened]
) -> tuple[Opened, str]:
    logging.getLogger("numforest").warning(
        "numforest is fetching and converting its %s; later runs reuse it.", name
    )
    convert(folder)
    files = sorted(folder.iterdir())
    sizes, files_digest = {file.name: file.stat().st_size for file in files}, digest(files)[:8]
    (folder / _MANIFEST).write_text(json.dumps({"sizes": sizes, "digest": files_digest}))
    return open_files(folder), files_digest
