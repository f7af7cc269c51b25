"""Fetching the public corpora from the commits that `origins.json` pins.

A file is written only once its content has the recorded checksum. Treebanks and tables of labelled pairs are
stored in another form than they are published in, so their checksums leave white space out.
"""

import csv
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from urllib.parse import quote
from zipfile import BadZipFile

from numforest.datasets.conversions import convert
from numforest.datasets.fetching import discard, fetch_all
from numforest.errors import InputError
from numforest.files import byte_blocks, numbered_lines, write_text
from numforest.saving import replacing

GITHUB = "https://raw.githubusercontent.com"

_CONVERTED = (".mrg.gz", ".tsv.gz")


@dataclass(frozen=True)
class Origin:
    """A corpus. Each of `files` is a checksum, then the `owner/repository/commit/path` of each part.

    Parts are joined into one file, unless its name ends in `/`: they are then the files of that folder.
    """

    folder: str
    credit: str
    licence: str
    files: dict[str, tuple[str, list[str]]]


def origins() -> list[Origin]:
    """Return every corpus that can be downloaded."""
    listed = json.loads(Path(__file__).with_name("origins.json").read_text(encoding="utf-8"))
    return [
        Origin(
            folder,
            corpus["credit"],
            corpus["licence"],
            {
                name: (file["sha256"], list(_addresses(file["from"])))
                for name, file in corpus["files"].items()
            },
        )
        for folder, corpus in listed.items()
    ]


def download(origin: Origin, data: Path, host: str = GITHUB) -> int:
    """Fetch those files of a corpus that `data` lacks or holds in another form, and return their number."""
    fetched = 0
    for name, (expected, addresses) in origin.files.items():
        path = data / origin.folder / name
        is_folder, is_treebank = name.endswith("/"), name.endswith(".mrg.gz") and len(addresses) > 1
        paths = [path / address.partition(f"/{name}")[2] for address in addresses] if is_folder else [path]
        if _stored_checksum(name, paths) == expected and (not is_treebank or name in _documents(path)):
            continue
        urls = [f"{host.rstrip('/')}/{quote(address)}" for address in addresses]
        parts = fetch_all(urls, data / ".parts")
        try:
            parts = _verified(f"{origin.folder}/{name}", parts, expected)
        except InputError as error:
            discard(urls, data / ".parts")
            raise error.at(path) from None
        for place, content in zip(paths, parts if is_folder else [b"".join(parts)], strict=True):
            _save(place, content)
        if is_treebank:
            _list_documents(path, addresses, parts)
        discard(urls, data / ".parts")
        fetched += 1
    return fetched


def checksum(name: str, content: bytes) -> str:
    return hashlib.sha256(b"".join(content.split()) if name.endswith(_CONVERTED) else content).hexdigest()


def _verified(name: str, parts: list[bytes], expected: str) -> list[bytes]:
    try:
        parts = convert(name, parts)
    except (ValueError, LookupError, BadZipFile, csv.Error) as error:
        raise InputError(f"not saved: the download is not in the expected form ({error})") from None
    if (found := checksum(name, b"".join(parts))) != expected:
        raise InputError(f"not saved: the download's checksum is {found}, not {expected}")
    return parts


def _save(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def _addresses(sources: list[str]) -> Iterator[str]:
    """Expand `folder/{a,b}.ext` as a shell does."""
    for source in sources:
        before, names, after = re.split("[{}]", source) if "{" in source else (source, "", "")
        yield from (before + name + after for name in names.split(","))


def _stored_checksum(name: str, paths: list[Path]) -> str | None:
    try:
        return checksum(name, b"".join(block for path in paths for block in byte_blocks(path)))
    except (FileNotFoundError, InputError):
        return None


def _documents(path: Path) -> dict[str, list[str]]:
    """Return the lines of the `documents.tsv` beside `path`, by their first cell."""
    index = path.with_name("documents.tsv")
    if not index.exists():
        return {"file": ["file\tfirst_line\ttrees\tdocument"]}
    lines: dict[str, list[str]] = {}
    for _, line in numbered_lines(index):
        lines.setdefault(line.partition("\t")[0], []).append(line)
    return lines


def _list_documents(path: Path, addresses: list[str], parts: list[bytes]) -> None:
    """Record which lines of a treebank came from which document, so that it can be split by document."""
    counts = [part.count(b"\n") for part in parts]
    rows = zip(accumulate(counts, initial=1), counts, addresses, strict=False)
    own = [f"{path.name}\t{first}\t{count}\t{Path(address).stem}" for first, count, address in rows]
    lines = chain.from_iterable((_documents(path) | {path.name: own}).values())
    write_text(path.with_name("documents.tsv"), "".join(f"{line}\n" for line in lines))
