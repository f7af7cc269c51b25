"""What becomes of the file at -o."""

import json
import os
from pathlib import Path

import pytest

from numforest.alignment import stream
from numforest.runs import journal
from numforest.runs.job import AlignJob
from numforest.saving import sole_writer
from tests.cli.test_align import PAIRS, align
from tests.runs.corpora import write_corpus

RUN = ["--pairs", "pairs.tsv", "-o", "out.jsonl"]
OUTPUT, JOURNAL = Path("out.jsonl"), Path(".out.jsonl.resume")
CONLLU = "1\towls\towl\tNOUN\tNNS\t_\t0\troot\t_\t_\n"
COMMANDS = {
    "align": ["align", "--model", "lexical", "a", "b"],
    "diff": ["diff", "--model", "lexical", "--no-meaning", "gold.tsv", "gold.tsv"],
    "parse": ["parse", "--model", "lexical", "pairs.tsv"],
    "edits": ["edits", "a.conllu", "a.conllu"],
    "tune": ["tune", "--model", "lexical", "--steps", 2, "gold.tsv"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(stream, "CHUNK_PAIRS", 5)
    write_corpus(Path("pairs.tsv"), 22)
    Path("a.conllu").write_text(CONLLU)
    Path("gold.tsv").write_text("owls hunt\towls fly\t0-0 1-1\n")


@pytest.fixture
def whole():
    return align("--pairs", "pairs.tsv", "--format", "jsonl", status=3).stdout_bytes


@pytest.fixture
def disturbed(monkeypatch):
    """Run `align` with something happening as it starts on its third chunk."""

    def run(happen, *arguments, status):
        work, chunks = AlignJob.__call__, iter(range(1000))
        with monkeypatch.context() as patch:
            patch.setattr(
                AlignJob, "__call__", lambda *args: (next(chunks) == 2 and happen(), work(*args))[1]
            )
            return align(*arguments, status=status)

    return run


def interrupt():
    raise KeyboardInterrupt


def hidden_files():
    return sorted(path.name for path in Path().glob(".*"))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_second_writer_is_refused(cli, command):
    Path("out").write_text("precious")
    with sole_writer("out"):
        assert "another run is writing it" in cli(*COMMANDS[command], "-o", "out", fails=True).stderr
    assert Path("out").read_text() == "precious"


@pytest.mark.parametrize("suffix", [".svg", ".csv", ".TSV", ".pdf", ".xlsx", ".bz2"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_name_that_would_mislead_is_refused(cli, command, suffix):
    message = cli(*COMMANDS[command], "-o", f"out{suffix}", fails=True).stderr
    assert "end the name in one of" in message or "not compressed" in message
    assert not Path(f"out{suffix}").exists()


def test_a_dash_is_not_taken_for_a_files_name(cli):
    assert "name of a file" in cli(*COMMANDS["tune"], "-o", "-", fails=True).stderr
    assert "name of a file" in cli("eval", "all", "--results", "-", fails=True).stderr


def test_a_name_or_the_option_chooses_the_format(cli):
    assert ".jsonl" in align("a", "b", "-o", "out.json", status=1).stderr
    align("a", "b", "-o", "out.json", "--format", "jsonl")
    cli(*COMMANDS["edits"], "-o", "edits.jsonl")
    assert [json.loads(Path(name).read_text())["id"] for name in ("out.json", "edits.jsonl")] == ["0", "0"]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_replaces_an_unfinished_run(cli, disturbed, command):
    disturbed(interrupt, "--pairs", "pairs.tsv", "-o", "out", status=130)
    before = Path("out").read_bytes()
    assert "unfinished run" in cli(*COMMANDS[command], "-o", "out", fails=True).stderr
    assert Path("out").read_bytes() == before != b""


def test_an_unfinished_run_is_discarded_only_with_overwrite(disturbed, whole):
    disturbed(interrupt, *RUN, status=130)
    message = align(*RUN, status=1).stderr
    assert "--resume" in message and "--overwrite" in message
    assert "kept" not in align(*RUN, "--overwrite", status=3).stderr
    assert (OUTPUT.read_bytes(), hidden_files()) == (whole, [JOURNAL.name])
    assert "choose one" in align(*RUN, "--overwrite", "--resume", status=2).stderr


@pytest.mark.parametrize("command", ["align", "diff"])
def test_overwrite_lets_one_pair_replace_an_unfinished_run(cli, disturbed, command):
    disturbed(interrupt, *RUN, status=130)
    cli(*COMMANDS[command], "-o", OUTPUT, "--overwrite")
    assert (json.loads(OUTPUT.read_text())["status"], hidden_files()) == ("ok", [])


def test_a_finished_output_stays_until_its_successor_is_whole(disturbed, whole):
    align(*RUN, "--format", "pharaoh", status=3)
    before = OUTPUT.read_bytes()
    disturbed(interrupt, *RUN, status=130)
    assert OUTPUT.read_bytes() == before
    assert "unfinished run" in align(*RUN, status=1).stderr
    assert "10 kept" in align(*RUN, "--resume", status=3).stderr
    assert (OUTPUT.read_bytes(), hidden_files()) == (whole, [JOURNAL.name])
    assert "22 kept" in align(*RUN, "--resume", status=3).stderr


def test_a_finished_output_that_was_edited_is_still_finished(whole):
    align(*RUN, status=3)
    OUTPUT.write_bytes(whole[100:])
    align(*RUN, status=3)
    assert OUTPUT.read_bytes() == whole


@pytest.mark.parametrize("output", ["out.jsonl", "out.html"])
@pytest.mark.parametrize(
    ("arguments", "input", "message"),
    [
        (["--text-s", "-", "--text-t", "pairs.tsv"], "A cat.\n" * 21, "differ in their number"),
        (["--text-s", "-", "--text-t", "pairs.tsv"], "%PDF-1.4\n" * 22, "a PDF"),
        (["--pairs", "-"], "word " * 1001 + "\tword\n", "every pair is an error"),
        (["--pairs", "bad.tsv"], None, "every pair is an error"),
    ],
    ids=["unequal", "pdf", "errors from a pipe", "errors from a file"],
)
def test_a_failed_run_replaces_nothing(arguments, input, message, output):
    Path("bad.tsv").write_text("word " * 1001 + "\tword\n")
    align("--pairs", "-", "-o", output, input=PAIRS)
    before = Path(output).read_bytes()
    assert message in align(*arguments, "-o", output, input=input, status=1).stderr
    assert (Path(output).read_bytes(), hidden_files()) == (before, [])


def test_an_input_that_changes_stops_the_run_before_any_torn_row(disturbed, monkeypatch):
    monkeypatch.setattr(stream, "CHUNK_PAIRS", 20)
    path = write_corpus(Path("pairs.tsv"), 400)
    original, whole = path.read_bytes(), align("--pairs", path, "--format", "jsonl", status=3).stdout_bytes
    stopped = disturbed(lambda: os.truncate(path, len(original) - 20), *RUN, status=1)
    assert "pairs.tsv: the file changed" in stopped.stderr
    assert "the input changed" in align(*RUN, "--resume", status=1).stderr
    path.write_bytes(original)
    assert "60 kept" in align(*RUN, "--resume", status=3).stderr
    assert OUTPUT.read_bytes() == whole


@pytest.mark.parametrize("n_chunks", [2, 5])
def test_a_journal_of_format_1_is_resumed_or_replaced(monkeypatch, whole, n_chunks):
    monkeypatch.setattr(journal, "_FORMAT_1_CHUNK", 5)
    align(*RUN, status=3)
    run, *chunks = JOURNAL.read_text().splitlines()[: 1 + n_chunks]
    options = "Table(layout=Layout(format=None, header=None, columns={}))"
    released = "\n".join([json.dumps(json.loads(run) | {"format": 1, "input options": options}), *chunks, ""])
    JOURNAL.write_text(released)
    assert ("unfinished run" in align(*RUN, status=3 if n_chunks == 5 else 1).stderr) == (n_chunks < 5)
    JOURNAL.write_text(released)
    assert f"{min(5 * n_chunks, 22)} kept" in align(*RUN, "--resume", status=3).stderr
    assert OUTPUT.read_bytes() == whole
    align(*RUN, status=3)
