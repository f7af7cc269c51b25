"""Downloading, from a server on the loopback interface."""

import gzip
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from numforest.datasets import download
from numforest.datasets.download import Origin, checksum
from numforest.files import open_bytes

TREES = b"( (S (NP-SBJ (-NONE- *-1)) (VP (VB Go))))\n( (NP (NN H2O)))\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serve a folder that holds two corpora, and make those the only known origins."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    (folder / "a+b.tsv").write_bytes(b"one\r\n")
    (folder / "1.tree").write_text(
        "*x* header\n( (S\n  (NP-SBJ -NONE- *-1)\n  (VP (VB Go) )))\n( (CODE <p>))"
    )
    (folder / "2.tree").write_text("( (NP (NN H2 O)))")
    known = [
        Origin("pairs", "its makers", "CC0", {"a+b.tsv": (checksum("", b"one\r\n"), ["a+b.tsv"])}),
        Origin(
            "banks/trees", "others", "MIT", {"all.mrg.gz": (checksum(".mrg.gz", TREES), ["1.tree", "2.tree"])}
        ),
    ]
    monkeypatch.setattr(download, "origins", lambda: known)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_corpora_arrive_in_their_layout_with_their_licences(cli, mirror, tmp_path):
    result = cli("eval", "download", tmp_path / "data", "--mirror", mirror[1])
    assert "Licence: CC0" in result.stderr and "Licence: MIT" in result.stderr
    assert (tmp_path / "data/pairs/a+b.tsv").read_bytes() == b"one\r\n"
    assert gzip.decompress((tmp_path / "data/banks/trees/all.mrg.gz").read_bytes()) == TREES
    documents = (tmp_path / "data/banks/trees/documents.tsv").read_text().splitlines()
    assert documents[1:] == ["all.mrg.gz\t1\t1\t1", "all.mrg.gz\t2\t1\t2"]


def test_a_second_run_fetches_only_what_is_damaged(cli, mirror, tmp_path):
    cli("eval", "download", tmp_path / "data", "--mirror", mirror[1])
    (mirror[0] / "a+b.tsv").unlink()
    (tmp_path / "data/banks/trees/all.mrg.gz").write_bytes(b"cut short")
    cli("eval", "download", tmp_path / "data", "--mirror", mirror[1])
    assert gzip.decompress((tmp_path / "data/banks/trees/all.mrg.gz").read_bytes()) == TREES


@pytest.mark.parametrize(("content", "message"), [(b"two", "checksum"), (None, "could not fetch")])
def test_a_changed_or_missing_file_is_not_saved_and_the_rest_go_on(cli, mirror, tmp_path, content, message):
    (mirror[0] / "a+b.tsv").unlink()
    if content:
        (mirror[0] / "a+b.tsv").write_bytes(content)
    result = cli("eval", "download", tmp_path / "data", "--mirror", mirror[1], fails=True)
    assert message in result.stderr
    assert {path.name for path in (tmp_path / "data").rglob("*.*")} == {"all.mrg.gz", "documents.tsv"}


def test_every_origin_is_pinned_to_a_commit():
    addresses = [a for origin in download.origins() for _, parts in origin.files.values() for a in parts]
    assert len(set(addresses)) == len(addresses) > 700
    assert all(re.fullmatch(r"[\w-]+/[\w-]+/[0-9a-f]{40}/[^{},]+", address) for address in addresses)


def test_the_checksums_are_those_of_the_corpora(shared):
    for origin in download.origins():
        for name, (expected, _) in origin.files.items():
            with open_bytes(shared / "data" / origin.folder / name) as stream:
                assert checksum(name, stream.read()) == expected, name
