"""Fetching the public corpora from the commits that `origins.json` pins.

A file is written only once its content has the recorded checksum. Treebanks are published as one file a
document and are stored here as one tree a line, so their checksums leave white space out.
"""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
from itertools import accumulate, chain
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from numforest.errors import InputError
from numforest.files import numbered_lines, open_bytes

GITHUB = "https://raw.githubusercontent.com"
MAX_BYTES = 64 << 20

_LEAF = re.compile(r"\(([^\s()]+) ([^()]+)\)")


@dataclass(frozen=True)
class Origin:
    """A corpus. Each of `files` is a checksum, then the `owner/repository/commit/path` of each part."""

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
        if _holds(path, expected) and (len(addresses) == 1 or name in _documents(path)):
            continue
        with ThreadPoolExecutor(8) as pool:
            parts = list(pool.map(_fetch, [f"{host.rstrip('/')}/{quote(address)}" for address in addresses]))
        parts = list(map(_tree_lines, parts)) if name.endswith(".mrg.gz") else parts
        content = b"".join(parts)
        if (found := checksum(name, content)) != expected:
            raise InputError(f"not saved: the download's checksum is {found}, not {expected}", path)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.part")
        partial.write_bytes(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)
        partial.replace(path)
        if len(addresses) > 1:
            _list_documents(path, addresses, parts)
        fetched += 1
    return fetched


def checksum(name: str, content: bytes) -> str:
    return hashlib.sha256(b"".join(content.split()) if name.endswith(".mrg.gz") else content).hexdigest()


def _addresses(sources: list[str]) -> Iterator[str]:
    """Expand `folder/{a,b}.ext` as a shell does."""
    for source in sources:
        before, names, after = re.split("[{}]", source) if "{" in source else (source, "", "")
        yield from (before + name + after for name in names.split(","))


def _holds(path: Path, expected: str) -> bool:
    try:
        with open_bytes(path) as stream:
            return checksum(path.name, stream.read()) == expected
    except (FileNotFoundError, InputError):
        return False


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
    path.with_name("documents.tsv").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _fetch(url: str) -> bytes:
    try:
        with urlopen(url, timeout=60) as response:
            content = response.read(MAX_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"could not fetch {url}: {getattr(error, 'reason', error)}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{url} is larger than any file of the corpora")
    return content


def _tree_lines(document: bytes) -> bytes:
    """Put each tree on one line, close up spaces inside tokens, and drop trees that hold only markup."""
    text = " ".join(document.decode("utf-8", "replace").split()).replace(" )", ")")
    text = text.replace("(NP-SBJ -NONE- *-1)", "(NP-SBJ (-NONE- *-1))")  # MASC lacks this pair of brackets.
    lines, depth, start = [], 0, 0
    for bracket in re.finditer("[()]", text):
        if depth == 0:
            start = bracket.start()
        depth += 1 if bracket[0] == "(" else -1
        tree = text[start : bracket.end()] if depth == 0 else ""
        if any(tag not in ("CODE", "-NONE-") for tag, _ in _LEAF.findall(tree)):
            lines.append(_LEAF.sub(lambda leaf: f"({leaf[1]} {leaf[2].replace(' ', '')})", tree) + "\n")
    return "".join(lines).encode()
