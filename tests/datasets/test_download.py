"""Downloading, from a server on the loopback interface."""

import gzip
import io
import re
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import ClassVar

import pytest

from numforest.datasets import download, fetching
from numforest.datasets.conversions import convert
from numforest.datasets.download import Origin, checksum

TREES = b"( (S (NP-SBJ (-NONE- *-1)) (VP (VB Go))))\n( (NP (NN H2O)))\n"


class Handler(SimpleHTTPRequestHandler):
    refusals: ClassVar = {}  # path -> how many times it is answered with "too many requests"

    def do_GET(self):
        if not self.refusals.get(self.path):
            return super().do_GET()
        self.refusals[self.path] -= 1
        self.send_response(429)
        self.send_header("Retry-After", "7")
        self.end_headers()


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
    monkeypatch.setattr(Handler, "refusals", {})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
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


def test_the_checksums_are_those_of_the_corpora(shared, monkeypatch):
    monkeypatch.setattr(download, "fetch_all", None)  # Nothing is missing, so nothing is fetched or written.
    assert not any(download.download(origin, shared / "data") for origin in download.origins())


def test_a_busy_server_is_waited_for(cli, mirror, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waits.append))
    Handler.refusals = {"/2.tree": 2}
    cli("eval", "download", tmp_path / "data", "--mirror", mirror[1])
    assert waits == [7, 7]
    assert gzip.decompress((tmp_path / "data/banks/trees/all.mrg.gz").read_bytes()) == TREES


def test_finished_parts_outlive_a_failure(cli, mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "RETRIES", 0)
    Handler.refusals = {"/2.tree": 1}
    assert "429" in cli("eval", "download", tmp_path / "data", "--mirror", mirror[1], fails=True).stderr
    (mirror[0] / "1.tree").unlink()
    cli("eval", "download", tmp_path / "data", "--mirror", mirror[1])
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == ["banks", "pairs"]


def test_the_parts_of_a_folder_keep_their_names(mirror, tmp_path):
    (mirror[0] / "repo/notes/A").mkdir(parents=True)
    (mirror[0] / "repo/notes/A/1.txt").write_text("one")
    (mirror[0] / "repo/notes/2.txt").write_text("two")
    files = {"notes/": (checksum("", b"onetwo"), ["repo/notes/A/1.txt", "repo/notes/2.txt"])}
    origin = Origin("essays", "", "", files)
    assert [download.download(origin, tmp_path / "data", mirror[1]) for _ in range(2)] == [1, 0]
    assert (tmp_path / "data/essays/notes/A/1.txt").read_text() == "one"


GLUE_ROW = "7" + "\tba" * 7 + "\tOwls hunt mice. \tMice hunt owls.\tba\tneutral\n"


@pytest.mark.parametrize(
    ("path", "parts", "rows"),
    [
        (
            "paws-wiki/dev.tsv.gz",
            ["id\ts1\ts2\tlabel\r\n3\tA b .\tB a .\t0\r\n"],
            ["id", "A b .\tB a .\t0\t3"],
        ),
        (
            "wiki-refuted/pairs.tsv.gz",
            ["sentence\tnegated\nIt  is.\tIt is not.\n"] * 2,
            ["part", *(f"It is.\tIt is not.\tcontradiction\t{part}" for part in "01")],
        ),
        (
            "multinli/role-swaps.tsv.gz",
            [GLUE_ROW] * 2,
            [
                "kind",
                *(f"Owls hunt mice.\tMice hunt owls.\tneutral\t{kind}" for kind in ("inversion", "passive")),
            ],
        ),
        (
            "wiki-nli/edit_premise-train.tsv.gz",
            ['gold_label\nneutral\t\t\t\t\t"A ""b""."\tA c.\tp1\tp1n\twikipedia\n'],
            ["id", 'A "b".\tA c.\tneutral\tp1n'],
        ),
        (
            "multinli/train.tsv.gz",
            ['s1\ts2\tl\tg\nA .\tB .\tneutral\tslate\n"C\tD\nE"\tF\tneutral\tslate\n'],
            ["genre", "A .\tB .\tneutral\tslate"],
        ),
        (
            "snli/revised-train.tsv.gz",
            ["h\nA\tB\tx\n", "h\nC\tB\ty\nD\tB\tz\n", "h\nA\tE\ty\nA\tF\tz\n"],
            [
                "group\tedited",
                "A\tB\tx\t0\toriginal",
                *("C\tB\ty\t0\tsentence1", "D\tB\tz\t0\tsentence1"),
                *("A\tE\ty\t0\tsentence2", "A\tF\tz\t0\tsentence2"),
            ],
        ),
    ],
)
def test_published_tables_get_one_layout(path, parts, rows):
    stored = b"".join(convert(path, [part.encode() for part in parts])).decode()
    assert stored == "sentence1\tsentence2\tlabel\t" + "".join(f"{row}\n" for row in rows)


def test_captions_are_sorted_by_photo():
    published = (
        b'{"annotations": [{"image_id": 10, "caption": " A\\nkite "}, {"image_id": 9, "caption": "Rain"}]}'
    )
    assert (
        b"".join(convert("unlabelled-pairs/c.tsv.gz", [published]))
        == b"image\tcaption\n9\tRain\n10\tA kite\n"
    )


def test_plaba_is_taken_out_of_its_archive():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("PLABA_Dataset/data.json", "{}")
    assert convert("plaba/data.json.gz", [content.getvalue()]) == [b"{}"]
