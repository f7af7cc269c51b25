import gzip
import json
import os
import textwrap
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner

from numforest import Aligner, Settings
from numforest.alignment import stream as corpus
from numforest.cli import main
from numforest.formats import read_forests
from numforest.formats.results import read_results
from numforest.runs import processes
from numforest.view.text import render
from tests.runs.corpora import write_corpus

EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
PAIRS = "Bees hum.\tBees buzz.\nSnow fell, and shops shut.\tSnow fell.\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pairs.tsv").write_text(PAIRS)
    Path("s.txt").write_text("Bees hum.\nSnow fell, and shops shut.\n")
    Path("t.txt").write_text("Bees buzz.\nSnow fell.\n")


def align(*arguments, status=0, input=None):
    arguments = ["align", "--model", "lexical", *map(str, arguments)]
    result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def records(*arguments, **options):
    return [
        json.loads(line) for line in align("--format", "jsonl", *arguments, **options).stdout.splitlines()
    ]


def test_every_way_in_gives_the_records_of_the_python_api():
    pairs = [line.split("\t") for line in PAIRS.splitlines()]
    expected = [alignment.to_dict() for alignment in Aligner("lexical").align_many(pairs)]
    Path("pairs.tsv.gz").write_bytes(gzip.compress(PAIRS.encode()))
    assert records("--pairs", "pairs.tsv") == expected
    assert records("--pairs", "pairs.tsv.gz") == expected
    assert records("--pairs", "-", input=PAIRS) == expected
    assert records("--text-s", "s.txt", "--text-t", "t.txt") == expected
    assert records("--text-s", "-", "--text-t", "t.txt", input=Path("s.txt").read_text()) == expected
    assert records(*pairs[0]) == expected[:1]


def test_columns_ids_and_token_lists():
    line = json.dumps({"key": 7, "old": ["New York", "sleeps"], "new": "It sleeps"})
    columns = ["--id-column", "key", "--source-column", "old", "--target-column", "new"]
    (record,) = records("--pairs", "-", *columns, input=line)
    assert (record["id"], record["source"]["tokens"]) == ("7", ["New York", "sleeps"])


@pytest.mark.parametrize("suffix", ["xml", "egret"])
def test_parser_files(suffix):
    files = ["--forest-s", EXAMPLES / f"source.{suffix}", "--forest-t", EXAMPLES / f"target.{suffix}"]
    results = records(*files)
    assert [record["id"] for record in results] == [str(n) for n in range(len(results))]
    assert all(record["links"] for record in results)
    assert not any(record["source"]["overruled"] for record in records(*files, "--best-tree"))


def test_a_failed_parse_and_a_broken_one_keep_their_places():
    parse = '<sentence parse_status="success"><cons cat="N"><tok>rain</tok></cons></sentence>\n'
    failure = '<sentence parse_status="no successful parse">of of rain</sentence>\n'
    Path("s.xml").write_text(failure + parse.replace("</cons>", "") + parse)
    Path("t.xml").write_text(parse * 3)
    result = align("--forest-s", "s.xml", "--forest-t", "t.xml", "-o", "out.jsonl", status=3)
    assert [record["status"] for record in read_results("out.jsonl")] == ["fallback", "error", "ok"]
    assert "s.xml:2: broken XML" in result.stderr
    assert "3 pairs: 1 ok, 1 fallback, 1 error" in result.stderr


def test_options_override_a_settings_file():
    Settings(model="lexical", tokenized=True, min_score=1.0).save("tuned.json")
    (strict,) = records("the trian left.", "the train left.", "--settings", "tuned.json")
    (lenient,) = records("the trian left.", "the train left.", "--settings", "tuned.json", "--min-score", 0)
    assert strict["source"]["tokens"] == lenient["source"]["tokens"] == ["the", "trian", "left."]
    assert len(strict["links"]) < len(lenient["links"])


def test_pharaoh_has_a_line_for_every_pair():
    lines = ["Bees hum\tBees hum", "no target", "\tyes", "word " * 1001 + "\tword", "owls\tThe owls"]
    result = align("--pairs", "-", "--format", "pharaoh", input="\n".join(lines), status=3)
    assert result.stdout == "0-0 1-1\n\n\n\n0-1\n"
    assert "pair '1' (line 2): expected 2 columns" in result.stderr
    assert "5 pairs: 3 ok, 0 fallback, 2 error" in result.stderr


def test_phrases_lists_every_node_once_longest_first():
    Path("s.mrg").write_text("(S (NP (N cats)) (V sleep))\n(N rain)")
    Path("t.mrg").write_text("(S (NP (N cats)) (V sleep) (ADV 12))\n(N rain)")
    assert align("--forest-s", "s.mrg", "--forest-t", "t.mrg", "--format", "phrases").stdout == (
        "c0 cats sleep ||| c0 cats sleep 12 \n"
        "c3 sleep ||| c3 sleep \n"
        "c1 cats ||| c1 cats \n"
        "c2 cats ||| c2 cats \n"
        "--- ||| c4 12 \n"
        "\n"
        "c0 rain ||| c0 rain \n"
        "\n"
    )


def test_text_cannot_break_a_line_of_output():
    sentence = "a\u2028b\x85c\nd ||| e"
    assert [record["source"]["text"] for record in records(sentence, sentence)] == [sentence]
    lines = align(sentence, sentence, "--tokenized", "--format", "phrases").stdout.splitlines()
    assert {line.count("|||") for line in lines[:-1]} == {1}


def test_text_is_the_default_and_a_name_can_choose_the_format():
    text = align("Snow fell, and shops shut.", "Snow fell.")
    assert "shops shut" in text.stdout
    assert "\x1b" not in text.stdout
    assert not text.stderr
    align("--pairs", "pairs.tsv", "-o", "page.html")
    assert Path("page.html").read_text().lower().startswith("<!doctype html>")
    assert "shops" in Path("page.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one input"),
        (["a", "b", "--pairs", "pairs.tsv"], "give one input"),
        (["He", "passed", "away"], "in quotes"),
        (["s.txt", "t.txt"], "looks like a file"),
        (["missing.xml", "gone.xml"], "looks like a file"),
        (["--text-s", "s.txt"], "go together"),
        (["--text-s", "-", "--text-t", "-"], "one pipe"),
        (["--text-s", "s.txt", "--text-t", "t.txt", "--header"], "describe --pairs"),
        (["--pairs", "pairs.tsv", "--resume"], "needs -o"),
        (["--pairs", "-", "--resume", "-o", "out"], "not a pipe"),
        (["--pairs", "pairs.tsv", "--resume", "-o", "out.html"], "cannot be resumed"),
        (["--pairs", "pairs.tsv", "--jobs", "2", "--scheduler", "127.0.0.1:1"], "--jobs is for this machine"),
    ],
)
def test_misuse_is_explained(arguments, message):
    assert message in align(*arguments, status=2).stderr


def test_parses_given_as_text_are_pointed_out(caplog):
    align("--text-s", EXAMPLES / "source.xml", "--text-t", EXAMPLES / "source.xml", "--format", "pharaoh")
    Path("trees").write_text("(ROOT (S (NP (PRP He)) (VP (VBD died))))\n")
    align("--text-s", "trees", "--text-t", "trees")
    assert caplog.text.count("--forest-s") == 2


@pytest.mark.parametrize("output", ["out.jsonl", "out.html"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pairs", "s.txt"], "--text-s"),
        (["--pairs", "cut.tsv.gz"], "not a whole gzip"),
        (["--text-s", "long.txt", "--text-t", "longer.txt"], "has 500 and longer.txt has 501"),
        (["--forest-s", "s.txt", "--forest-t", "t.txt"], "s.txt:1"),
        (["--pairs", "pairs.tsv", "--null-cost", "nan"], "null"),
    ],
)
def test_a_run_that_cannot_start_leaves_the_output_alone(arguments, message, output):
    Path("long.txt").write_text("word\n" * 500)
    Path("longer.txt").write_text("word\n" * 501)
    Path("cut.tsv.gz").write_bytes(gzip.compress(PAIRS.encode() * 500)[:-9])
    Path(output).write_text("precious")
    before = sorted(os.listdir())
    assert message in align(*arguments, "-o", output, status=1).stderr
    assert Path(output).read_text() == "precious"
    assert sorted(os.listdir()) == before


@pytest.mark.parametrize("make_alias", [os.link, os.symlink])
def test_the_output_may_not_be_an_input(make_alias):
    make_alias("pairs.tsv", "alias")
    for name in ("pairs.tsv", "./pairs.tsv", "alias"):
        assert "names an input" in align("--pairs", "pairs.tsv", "-o", name, status=1).stderr
    assert Path("pairs.tsv").read_text() == PAIRS


def test_outputs_that_are_no_plain_files():
    align("--pairs", "pairs.tsv", "-o", os.devnull)
    assert "folder does not exist" in align("a", "b", "-o", "no/out", status=1).stderr
    assert "gzip" in align("a", "b", "-o", "out.gz", status=1).stderr


def test_a_small_input_starts_no_workers(monkeypatch):
    monkeypatch.setattr(corpus, "CHUNK_PAIRS", 2)
    monkeypatch.setattr(processes, "_WORTH_WORKERS", 1000)
    monkeypatch.setattr(processes, "Worker", None)
    assert len(records("--pairs", write_corpus(Path("few.tsv"), 20), "--jobs", 4, status=3)) == 20


@pytest.mark.parametrize(
    ("n_words", "options", "starts"), [(5, [], True), (600, [], False), (600, ["--jobs", 2], True)]
)
def test_by_default_workers_join_unless_the_pairs_are_long(monkeypatch, n_words, options, starts):
    monkeypatch.setattr(corpus, "CHUNK_PAIRS", 1)
    monkeypatch.setattr(processes, "_WORTH_WORKERS", 0)
    started = []
    monkeypatch.setattr(processes.Processes, "_start_workers", lambda self: started.append(self._n_processes))
    Path("some.tsv").write_text(f"{'word ' * n_words}\t{'term ' * n_words}\n" * 3)
    align("--pairs", "some.tsv", "--no-header", "--format", "pharaoh", "--threads", 2, *options)
    assert started == [2] * starts


def test_memory_does_not_grow_with_the_corpus(monkeypatch):
    monkeypatch.setattr(corpus, "CHUNK_PAIRS", 32)

    def peak(count):
        pairs = write_corpus(Path("many.tsv"), count)
        tracemalloc.start()
        try:
            align("--pairs", pairs, "-o", "out.jsonl", "--jobs", 1, status=3)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(1200) < 1.3 * peak(240)


def test_links_are_listed_on_request_and_for_parser_files():
    pair = "Snow fell, and shops shut.", "Snow fell."
    record = Aligner("lexical").align(*pair).to_dict()
    assert (
        align(*pair, "--links").stdout.strip()
        == render(record, links=True).strip()
        != align(*pair).stdout.strip()
    )
    files = ["--forest-s", EXAMPLES / "source.xml", "--forest-t", EXAMPLES / "target.xml"]
    assert align(*files).stdout == align(*files, "--links").stdout
    assert "--format text" in align(*pair, "--links", "--format", "jsonl", status=2).stderr


def test_whole_documents_are_sent_to_diff():
    prose = "The tenant pays the rent on the first day of each month. A late payment draws a small fee. " * 4
    Path("wrapped.txt").write_text(textwrap.fill(prose, 72))
    Path("whole.tsv").write_text(f"{prose * 20}\t{prose}\n")
    assert "mid-sentence" in align("--text-s", "wrapped.txt", "--text-t", "wrapped.txt", status=1).stderr
    for arguments, status in [
        (["--text-s", "wrapped.txt", "--text-t", "wrapped.txt"], 1),
        (["--text-s", "s.txt", "--text-t", "whole.tsv"], 1),
        (["--pairs", "wrapped.txt"], 1),
        (["--pairs", "whole.tsv"], 3),
        (["old.md", "new.md"], 2),
    ]:
        assert "numforest diff" in align(*arguments, status=status).stderr


def test_lower_case_lines_without_full_stops_are_sentences():
    Path("speech.txt").write_text("well i think that the train left before we got to the station\n" * 9)
    assert len(records("--text-s", "speech.txt", "--text-t", "speech.txt")) == 9


@pytest.mark.parametrize("format", ["text", "jsonl", "pharaoh", "phrases"])
def test_no_escape_reaches_the_terminal(format):
    row = "a \x1b[2Jb \x9b2J \x7f\x07\ta \x1b]0;title\x07\n"
    result = align("--pairs", "-", "--format", format, input=row * 2 + "\x1b[2J\n", status=3)
    assert not set(result.stdout + result.stderr) & set("\x1b\x9b\x7f\x07")


@pytest.mark.parametrize("options", [[], ["--forest"]])
def test_parses_spell_out_escapes_and_read_back(cli, options):
    Path("odd.txt").write_text("a \x1b[2Jb \x9b2J\n")
    cli("parse", "odd.txt", "--model", "lexical", "--tokenized", "-o", "parsed", *options)
    assert Path("parsed").read_text().replace("\n", "").isprintable()
    assert list(next(read_forests("parsed")).tokens) == ["a", "\x1b[2Jb", "\x9b2J"]


def test_parse_says_that_it_knows_only_english(cli):
    Path("de.txt").write_text("Die Bienen summen heute nicht, weil es den ganzen Tag regnet.\n")
    assert "only English" in cli("parse", "de.txt", "--model", "lexical").stderr
    assert not cli("parse", "s.txt", "--model", "lexical").stderr


def test_an_error_keeps_only_the_start_of_an_oversized_side():
    long = "word " * 100_000
    rows = f"{PAIRS}{long}\tword\n{long}\n"
    assert len(align("--pairs", "-", "--format", "jsonl", input=rows, status=3).stdout) < 12_000
