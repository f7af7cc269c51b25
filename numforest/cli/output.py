"""Opening `-o` without putting an existing file at risk."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from numforest.errors import InputError


def is_regular(path: str) -> bool:
    """Whether `path` is, or would be created as, an ordinary file rather than a pipe or a device."""
    if path in ("-", "/dev/stdin", "/dev/stdout") or path.startswith("/dev/fd/"):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def check_output(path: str, inputs: Iterable[str | None] = ()) -> None:
    """Refuse, before any work is done, an output that is also an input or cannot be written."""
    if not is_regular(path):
        return
    if path.lower().endswith(".gz"):
        raise InputError("output is not compressed; leave out -o and pipe it through gzip", path)
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise InputError("its folder does not exist", path)
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    for name in filter(None, inputs):
        with suppress(OSError):  # No such file yet, or a standard input that is no file.
            if os.path.samestat(os.stat(path), os.stat(sys.stdin.fileno() if name == "-" else name)):
                raise InputError("-o names an input; choose another file", path)


@contextmanager
def open_output(path: str, inputs: Iterable[str | None] = ()) -> Iterator[TextIO]:
    """Open `path` (`-` is standard output) for UTF-8 text. A file is replaced only if the block succeeds."""
    check_output(path, inputs)
    if path == "-":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
    elif not is_regular(path):
        with open(path, "a", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        final = Path(path).resolve()
        draft = final.with_name(f".{final.name}.{os.getpid()}.part")
        try:
            with draft.open("w", encoding="utf-8", newline="") as stream:
                yield stream
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
