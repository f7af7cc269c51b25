"""Opening `-o` without putting an existing file at risk."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import click

from numforest.errors import InputError
from numforest.runs.outputs import check_not_unfinished, whole_or_nothing
from numforest.saving import sole_writer

# Names that promise some kind of content. Any other, such as .txt or .out, may hold anything.
_TELLING_SUFFIXES = frozenset(
    ".json .jsonl .ndjson .csv .tsv .html .htm .svg .xml .yaml .yml .pharaoh .pdf .png .jpg .jpeg .gif "
    ".webp .tif .tiff .bmp .eps .ps .emf .tex .rtf .odt .pptx .epub "
    ".docx .doc .xlsx .xls .ods .parquet .npy .npz .pkl .sqlite .db".split()
)
_WAYS_OUT = "finish it with --resume, delete it, or choose another file"
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")


def is_regular(path: str) -> bool:
    """Whether `path` is, or would be created as, an ordinary file rather than a pipe or a device."""
    if path in ("-", "/dev/stdin", "/dev/stdout") or path.startswith("/dev/fd/"):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def choose_format(path: str, asked: str | None, of_suffix: Mapping[str, str], default: str) -> str:
    """Return the format `asked` for, or else the one that `path` names. Refuse a name that none can keep."""
    suffix = Path(path).suffix.lower()
    is_text = default not in ("html", "svg")
    telling = _TELLING_SUFFIXES if is_text else _TELLING_SUFFIXES | {".txt", ".md"}
    if asked is None and suffix in telling - of_suffix.keys():
        possible = ", ".join([*of_suffix, *[".txt"] * is_text])
        raise InputError(f"this command writes no {suffix}; end the name in one of {possible}", path)
    return asked or of_suffix.get(suffix, default)


def check_output(path: str, inputs: Iterable[str | None] = ()) -> None:
    """Refuse, before any work is done, a file to save that is in use or that `check_writable` refuses."""
    if path == "-":
        raise click.UsageError("this output needs the name of a file, not -")
    check_writable(path, inputs)
    if is_regular(path):
        with sole_writer(path):
            check_not_unfinished(Path(path), _WAYS_OUT)


def check_writable(path: str, inputs: Iterable[str | None] = ()) -> None:
    """Refuse an output that is also an input or cannot be written."""
    if not is_regular(path):
        return
    if path.lower().endswith(_PACKED_SUFFIXES):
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
def open_output(path: str, inputs: Iterable[str | None] = (), *, overwrite: bool = False) -> Iterator[TextIO]:
    """Open `path` (`-` is standard output) for UTF-8 text.

    A file is replaced only if the block succeeds, and an unfinished run only with `overwrite`.
    """
    check_writable(path, inputs)
    if path == "-":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
    elif not is_regular(path):
        with open(path, "a", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with sole_writer(path):
            if not overwrite:
                check_not_unfinished(Path(path), _WAYS_OUT)
            with (
                whole_or_nothing(Path(path)) as draft,
                draft.open("w", encoding="utf-8", newline="") as stream,
            ):
                yield stream
