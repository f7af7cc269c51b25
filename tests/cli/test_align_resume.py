import errno
import json
import os
from pathlib import Path

import pytest

from numforest.alignment import stream as corpus
from numforest.runs import journal as resume
from tests.cli.test_align import align
from tests.runs.corpora import write_corpus

RUN = ["--pairs", "pairs.tsv", "-o", "out"]
OUTPUT, JOURNAL = Path("out"), Path(".out.resume")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(corpus, "CHUNK_PAIRS", 5)
    write_corpus(Path("pairs.tsv"), 22)


@pytest.mark.parametrize("format", ["jsonl", "pharaoh", "phrases", "text"])
@pytest.mark.parametrize(("output_kept", "journal_kept"), [(0, 0), (0.01, 1), (0.6, 1), (1, 0.8), (1, 1)])
def test_files_cut_anywhere_are_completed(format, output_kept, journal_kept):
    align(*RUN, "--format", format, status=3)
    whole, journal = OUTPUT.read_bytes(), JOURNAL.read_bytes()
    os.truncate(OUTPUT, int(output_kept * len(whole)))
    os.truncate(JOURNAL, int(journal_kept * len(journal)))
    result = align(*RUN, "--format", format, "--resume", status=3)
    assert (OUTPUT.read_bytes(), JOURNAL.read_bytes()) == (whole, journal)
    assert "22 pairs: 21 ok, 0 fallback, 1 error" in result.stderr
    assert ("kept from the earlier run" in result.stderr) == (output_kept > 0.5)


def test_a_full_disk_is_reported_and_can_be_resumed(monkeypatch):
    align(*RUN, "--format", "jsonl", status=3)
    whole, append = OUTPUT.read_bytes(), resume._append
    OUTPUT.write_bytes(b"")

    def append_until_full(path, data):
        if path == OUTPUT and path.stat().st_size > len(whole) / 2:
            append(path, data[:100])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        append(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(resume, "_append", append_until_full)
        message = align(*RUN, "--format", "jsonl", status=1).stderr
    assert "out: No space left" in message
    assert "--resume" in message
    align(*RUN, "--format", "jsonl", "--resume", status=3)
    assert OUTPUT.read_bytes() == whole


def edit(path, old, new):
    path = Path(path)
    assert old in path.read_text()
    path.write_text(new.join(path.read_text().rsplit(old, 1)))


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (lambda: edit("pairs.tsv", "cat", "cow"), [], "the input changed"),
        (lambda: None, ["--header"], "the input options changed"),
        (lambda: None, ["--min-score", "0.5"], "min-score=0.5"),
        (lambda: None, ["--format", "jsonl"], "from text to jsonl"),
        (lambda: OUTPUT.write_bytes(b"note\n" + OUTPUT.read_bytes()), [], "changed since it was written"),
        (JOURNAL.unlink, [], "is missing"),
        (lambda: JOURNAL.write_text("[]\n"), [], "is damaged"),
        (lambda: JOURNAL.write_text(json.dumps({"format": 3})), [], "format 3"),
    ],
)
def test_a_changed_run_is_refused(change, options, reason):
    align(*RUN, status=3)
    os.truncate(OUTPUT, OUTPUT.stat().st_size // 2)
    change()
    before = OUTPUT.read_bytes()
    assert reason in align(*RUN, "--resume", *options, status=1).stderr
    assert OUTPUT.read_bytes() == before


def test_what_was_added_to_a_finished_output_is_not_cut_off():
    align(*RUN, status=3)
    OUTPUT.write_bytes(added_to := OUTPUT.read_bytes() + b"results of another run\n")
    assert "changed since it was written" in align(*RUN, "--resume", status=1).stderr
    assert OUTPUT.read_bytes() == added_to


def test_a_moved_input_and_other_jobs_are_no_change():
    align(*RUN, status=3)
    os.rename("pairs.tsv", "moved.tsv")
    result = align("--pairs", "moved.tsv", "-o", "out", "--resume", "--jobs", 3, status=3)
    assert "22 kept" in result.stderr


def test_resuming_nothing_starts_and_not_resuming_starts_again():
    align(*RUN, "--resume", "--format", "jsonl", status=3)
    align(*RUN, "--format", "pharaoh", status=3)
    assert OUTPUT.read_text().count("\n") == 22
    align("a", "b", "-o", "out")
    assert not JOURNAL.exists()
