import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from numforest import InputError
from numforest.alignment import stream
from numforest.formats.document_results import read_any_results

ROOT = Path(__file__).parents[2]
OLD, NEW, SUMMARY = (ROOT / "data" / "examples" / name for name in ("old.md", "new.md", "summary.txt"))
QUICK = "--model", "lexical", "--no-meaning"


@pytest.mark.parametrize(
    ("page", "arguments"),
    [
        ("README.md", "diff data/examples/old.md data/examples/new.md"),
        ("docs/documents.md", "diff data/examples/old.md data/examples/new.md --only"),
        ("docs/documents.md", "check data/examples/summary.txt --source data/examples/old.md"),
    ],
)
def test_the_docs_show_real_output(cli, monkeypatch, page, arguments):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("COLUMNS", "100")
    shown, printed = (
        re.sub(r"\(\d\.\d\d\)", "", text)
        for text in (Path(page).read_text("utf-8"), cli(*arguments.split()).stdout)
    )
    assert f"numforest {arguments}\n" in shown
    assert printed in shown


def test_fail_on_sets_the_exit_status(cli, write):
    reworded = write(OLD.read_text().replace("We repair", "We fix"), "reworded.md")
    assert cli("diff", OLD, NEW, "--fail-on", "contradicts", fails=True).exit_code == 1
    assert "1 reworded" in cli("diff", OLD, reworded, "--fail-on", "meaning").stdout
    cli("diff", OLD, reworded, "--fail-on", "changes", fails=True)
    assert cli("diff", OLD, OLD, "--fail-on", "changes").stdout == "No changes in 6 sentences.\n"
    cli("check", SUMMARY, "--source", OLD, "--fail-on", "contradicted", fails=True)
    cli("check", NEW, "--source", OLD, NEW, "--fail-on", "unsupported")


@pytest.mark.parametrize(
    "arguments", [("diff", OLD, NEW), ("check", SUMMARY, "--source", OLD, "--source", NEW)]
)
def test_results_are_saved_checked_and_shown(cli, tmp_path, arguments):
    saved, page = tmp_path / "results.jsonl", tmp_path / "page.html"
    cli(*arguments, *QUICK, "-o", saved)
    (record,) = read_any_results(saved)
    assert (record["format"], record["type"]) == (1, arguments[0])
    for command in ("view", saved), (*arguments, *QUICK):
        cli(*command, "-o", page)
        assert page.read_text("utf-8").lower().startswith("<!doctype html")
        page.unlink()
    record["groups" if "groups" in record else "claims"].pop()
    saved.write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"results\.jsonl:1: .*wrong value"):
        list(read_any_results(saved))


@pytest.mark.parametrize(("command", "count"), [("diff", "1 unchanged"), ("check", "1 supported")])
def test_a_table_of_documents_keeps_every_row_in_order(cli, write, tmp_path, command, count):
    old, new = OLD.read_text(), NEW.read_text()
    rows = [
        {"id": "a", "source": old, "target": new},
        {"id": "b", "source": old},
        {"id": "c", "source": new, "target": new},
    ]
    table = write("".join(json.dumps(row) + "\n" for row in rows), "pairs.jsonl")
    result = cli(command, "--pairs", table, *QUICK, "-o", tmp_path / "out.jsonl", fails=True)
    assert result.exit_code == 3
    assert count in result.stderr
    records = list(read_any_results(tmp_path / "out.jsonl"))
    assert [(record["id"], record["status"]) for record in records] == [
        ("a", "ok"),
        ("b", "error"),
        ("c", "ok"),
    ]
    assert re.findall(r"^Pair (\w)", cli(command, "--pairs", table, *QUICK, fails=True).stdout, re.M) == list(
        "abc"
    )


@pytest.fixture
def versions(cli, write, tmp_path, monkeypatch):
    """The arguments of a run over six pairs of documents, a chunk each, and its undisturbed output."""
    monkeypatch.setattr(stream, "CHUNK_PAIRS", 1)
    rows = ({"source": OLD.read_text(), "target": NEW.read_text().replace("14", str(k))} for k in range(6))
    table, output = (
        write("".join(json.dumps(row) + "\n" for row in rows), "pairs.jsonl"),
        tmp_path / "out.jsonl",
    )
    arguments = "diff", "--pairs", table, *QUICK, "-o", output
    cli(*arguments)
    return arguments, output.read_bytes()


def test_a_table_of_documents_is_resumed(cli, versions):
    arguments, whole = versions
    os.truncate(arguments[-1], int(0.6 * len(whole)))
    assert "sentences=" in cli(*arguments, "--resume", "--sentences", fails=True).stderr
    assert "3 kept" in cli(*arguments, "--resume").stderr
    assert arguments[-1].read_bytes() == whole


def test_a_table_of_documents_runs_on_dask(cli, versions, tmp_path):
    distributed = pytest.importorskip("distributed")
    arguments, whole = versions
    loopback = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, processes=False, local_directory=tmp_path, **loopback
    ) as cluster:
        cli(*arguments[:-1], tmp_path / "remote.jsonl", "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count >= 6
    assert (tmp_path / "remote.jsonl").read_bytes() == whole


def test_sentences_are_kept_as_given(cli, write):
    old, new = write("One. Two.\nthree\n", "a"), write("three\nOne. Two.\n", "b")
    record = json.loads(cli("diff", old, new, "--sentences", "--format", "jsonl", *QUICK).stdout)
    assert [sentence["text"] for sentence in record["source"]["sentences"]] == ["One. Two.", "three"]


def test_text_cannot_act_on_the_terminal(cli, write):
    assert "\x1b" not in cli("diff", OLD, write("A line of plain words with \x1b[2J in it."), *QUICK).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("diff", OLD), "two files"),
        (("diff", "-", "-"), "one pipe"),
        (("diff", OLD, NEW, "--jobs", "2"), "go with --pairs"),
        (("diff", OLD, NEW, "--no-meaning", "--fail-on", "contradicts"), "needs the judge"),
        (("diff", OLD, NEW, "--only", "--format", "jsonl"), "--only narrows the text"),
        (("diff", OLD, NEW, "-o", NEW), "names an input"),
        (("check", SUMMARY), "--source"),
        (("check", "--source", OLD, NEW, SUMMARY), "before --source"),
    ],
)
def test_wrong_uses_are_explained(cli, arguments, message):
    assert message in cli(*arguments, fails=True).stderr


def test_a_closed_pipe_does_not_pass_fail_on(write):
    reading, writing = os.pipe()
    os.close(reading)
    files = write("Fees rose.", "old.txt"), write("Fees fell.", "new.txt")
    options = "--model", "lexical", "--no-meaning", "--fail-on", "changes"
    run = subprocess.run(
        [sys.executable, "-m", "numforest", "diff", *files, *options], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


def test_help_loads_no_numpy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "numforest", "--help"], capture_output=True, text=True
    )
    assert "check" in run.stdout and "click" in run.stderr and "numpy" not in run.stderr
