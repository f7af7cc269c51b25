import gzip
import io
import math
import pickle
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numforest import Forest, InputError, read_forests
from numforest.formats import egret, enju, split_forests
from tests.formats.parser_files import (
    BEES,
    EGRET,
    FILES,
    HUM,
    LEFT,
    OWLS,
    OWLS_LEFT,
    RIGHT,
    phrase,
    sentence,
    word,
)

TOKENS = [["Owls", "hunt", "mice"], ["Bees", "hum"]]
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("parses") / "parses"


@pytest.fixture(scope="module")
def read(path):
    def read(text, format=None):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_forests(path, format))

    return read


def tokens(forests):
    return [forest.tokens for forest in forests]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", " \t\n"),
    ],
    ids=["clean", "windows", "no final line end", "trailing blanks"],
)
def test_each_format_is_recognised_however_it_is_saved(read, name, save):
    forests = read(save(FILES[name]))
    assert tokens(forests) == TOKENS
    assert [forest.tree_count() for forest in forests] == [1 if name == "penn" else 2, 1]
    assert [1, 3] in forests[0].best_tree().spans.tolist()


@pytest.mark.parametrize("name", FILES)
def test_records_can_be_built_in_another_process(path, name):
    path.write_text(FILES[name])
    records = pickle.loads(pickle.dumps(list(split_forests(path, name.split("-")[0]))))
    assert tokens(raw.build() for raw in records) == TOKENS
    assert records[0].build().origin == (str(path), 1)


@pytest.mark.parametrize("name", FILES)
def test_splitting_holds_no_more_than_a_window(path, name):
    path.write_text(FILES[name] * 5000)
    tracemalloc.start()
    count = sum(1 for _ in split_forests(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 10_000 and peak < 500_000


def test_gzip_and_standard_input(tmp_path, monkeypatch):
    (tmp_path / "a.gz").write_bytes(gzip.compress(EGRET.encode()))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FILES["berkeley"].encode())))
    assert tokens(read_forests(tmp_path / "a.gz")) == tokens(read_forests("-")) == TOKENS


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        (FILES["enju"], 2),
        (FILES["egret"], 2 * math.log(2)),
        (FILES["bllip"], 2 * math.log(2)),
        (FILES["berkeley-scored"], 2),
        (f"2 x\n-1 -30\n(S1 {RIGHT})\n-4 -20\n(S1 {LEFT})\n", 3),
        (f"-9\t-0.5\t( {RIGHT} )\n-9\t-1.5\t( {LEFT} )\n\n", 1),
    ],
)
def test_scores_become_natural_logarithms(read, text, gap):
    forest = read(text)[0]
    assert (forest.prune(gap - 0.01).tree_count(), forest.prune(gap + 0.01).tree_count()) == (1, 2)


@pytest.mark.parametrize(
    ("failure", "rest", "words"),
    [
        (
            sentence("Of &amp;, of 3.5?", "s9", status="time limit exceeded"),
            "enju",
            ["Of", "&", ",", "of", "3.5"],
        ),
        (sentence("Of", "s9", status="a status from the future"), "enju", ["Of"]),
        ('<sentence id="s9" parse_status="empty line"/>', "enju", []),
        ("sentence 1 :\nof -LRB-\n\n\n", "egret", ["of", "("]),
        ("sentence 1: \nof of\n2 best:\n(())\n", "egret-k-best", ["of", "of"]),
        ("(())\n", "penn", []),
        ("0 x\n", "bllip", []),
        ("1 x\n-700\n(S1 (S (IN of) (IN of)))\n\n", "bllip", ["of", "of"]),
        ("(())\n\n", "berkeley", []),
        ("\n", "berkeley-scored", []),
        ("-Infinity\t(())\n\n", "berkeley-scored", []),
    ],
)
def test_a_failed_parse_keeps_its_place(read, failure, rest, words):
    forests = read(failure + FILES[rest] + failure + FILES[rest])
    assert tokens(forests) == [words, *TOKENS] * 2
    assert [bool(forest.fallback) for forest in forests] == [True, False, False] * 2


def test_skipped_egret_numbers_keep_their_places(read):
    text = EGRET.replace("sentence 2", "sentence 5").replace("sentence 1", "sentence 2")
    assert tokens(read(text)) == [[], TOKENS[0], [], [], TOKENS[1]]
    assert tokens(read(EGRET.replace("sentence 1", "sentence").replace("sentence 2", "sentence"))) == TOKENS


def test_egret_run_on_a_file_with_a_byte_order_mark(read):
    assert tokens(read(EGRET.replace("Owls", "\ufeffOwls"))) == TOKENS


def test_the_same_sentence_twice_is_two_sentences(read):
    assert len(read(sentence(OWLS) * 2)) == 2
    assert len(read(f"( {RIGHT} )\n( {RIGHT} )\n\n")) == 2
    assert len(read(f"( {RIGHT} )\n( {LEFT} )\n")) == 2
    assert len(read(FILES["berkeley"], "penn")) == 3


def test_enju_runs_that_restart_their_ids(read):
    declared = "<?xml version='1.0' encoding='UTF-8'?>\n"
    assert tokens(read(declared + sentence(OWLS) + declared + sentence(BEES))) == TOKENS
    assert len(read(sentence(OWLS) + "\n" + sentence(OWLS_LEFT))) == 2


def test_enju_wrapped_indented_and_commented(read):
    body = (sentence(OWLS) + sentence(BEES, "s1")).replace("<", "\n <").replace(">", ">\n  ")
    body = body.replace("<sentence ", "<sentence\n").replace("hum", "hum<!-- </sentence> -->")
    text = f"<!DOCTYPE text>\n<sentences><meta a='1'/><!--\n{sentence(BEES)}--><p>{body}</p></sentences>"
    for layout in (text, text.replace("\n", " ")):
        assert tokens(read(layout)) == TOKENS
    assert read(text)[0].text == "Owls hunt mice ."


def test_enju_text_and_offsets_skip_bare_marks(read):
    (forest,) = read(
        sentence(phrase("S", word("A", "Zoë") + "?", word("B", "ca") + word("C", "n&apos;t")) + ".")
    )
    assert (forest.text, forest.tokens) == ("Zoë? can't.", ["Zoë", "ca", "n't"])
    assert forest.offsets == [(0, 3), (5, 7), (7, 10)]


@pytest.mark.parametrize("token", ["10\xa0000", "\xa0", "a  b"])
def test_enju_blanks_inside_a_word_survive_indenting(read, token):
    (forest,) = read(sentence(phrase("S", word("A", f"\n  {token}\n "), word("B", "x"))))
    assert (forest.tokens, forest.text) == ([token, "x"], f"{token} x")


def test_enju_fragments_get_a_root(path):
    path.write_text(sentence(word("NP", "Him") + " " + BEES, status="fragmental parse"))
    ((tree, phrases, words),) = enju.read_parses(path)
    assert tree.to_brackets() == "(ROOT (NP Him) (S (NP Bees) (VP hum)))"
    assert [attributes["cat"] for attributes in phrases] == tree.labels[:-1]
    assert words == [{"pos": "X"}] * 3


def test_a_failure_inside_an_n_best_list_leaves_the_others(read):
    (forest,) = read(sentence("Owls hunt mice.", status="XML encoding error") + sentence(OWLS))
    assert forest.fallback is None and forest.n_nodes == 5


@pytest.mark.parametrize("broken", [sentence(BEES, "s5")[:60] + "\n", sentence(word("NP", "a\x01"), "s5")])
def test_a_broken_enju_sentence_spoils_no_other(path, broken):
    path.write_text(sentence(OWLS) + broken + sentence(BEES, "s1"))
    first, second, third = split_forests(path)
    assert tokens([first.build(), third.build()]) == TOKENS
    with pytest.raises(InputError, match=":2: broken XML"):
        second.build()


def test_entities_are_never_resolved(read, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    with pytest.raises(InputError, match="Entity 'x' not defined"):
        read(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{tmp_path}/secret">]>\n' + sentence(word("NP", "&x;")))


def test_penn_trees_end_where_their_brackets_balance(read):
    assert tokens(read(f"{RIGHT} {HUM}")) == TOKENS
    assert tokens(read(f"<a> (S1 {RIGHT})\n<b> (S1 {HUM})\n")) == TOKENS
    assert tokens(read(f"-3.5\t( {RIGHT} )\n-2\t( {HUM} )\n")) == TOKENS


def test_deep_trees(read):
    (chain,) = read("(S " * 3000 + "(N a)" + ")" * 3000)
    assert read(egret.write_forest(chain, 1))[0].n_nodes == 3002
    assert read(sentence('<cons cat="S">' * 2000 + word("N", "a") + "</cons>" * 2000))[0].n_nodes == 2001


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("", None, "the file is empty"),
        (" \n\n", None, "the file is empty"),
        ("\nOwls hunt mice.\n", 2, "expected Enju XML.*--text-s"),
        ('0\t9\tsentence id="s0"\n', 1, "stand-off"),
        (b"(S (N caf\xe9) (N Zo\xc3\xab))", 1, "UTF-8"),
        ("<html><p>Owls</p></html>", None, "no parsed sentence"),
        ("<root>\n<sentence id='1'><parse>(S a)</parse></sentence></root>", 2, "not Enju's XML"),
        (sentence(OWLS) + sentence("\n" + BEES.replace("</tok>", "</tk>"), "s1"), 3, "broken XML"),
        (sentence(OWLS) + sentence(BEES, "s1")[1:], 2, "outside any <sentence>"),
        (sentence(OWLS) + sentence("Of", "s1", status="fatal error")[1:], 2, "closes nothing"),
        ("<article>\n" + sentence(OWLS), 1, "<article> is never closed"),
        (sentence(OWLS) + "<!--\n" + sentence(BEES), 2, "comment is never closed"),
        (
            sentence(OWLS.replace("cat=", 'id="c0" cat=')) + sentence(BEES.replace("cat=", 'id="c5" cat=')),
            2,
            "other words",
        ),
        (sentence(OWLS, fom="nan"), 1, "finite score"),
        (sentence("\n" + word("NP", " ")), 2, "must hold a word"),
        (sentence(phrase("S", "<tok>a</tok>", word("N", "b"))), 1, "either one <tok> or other <cons>"),
        (sentence(phrase("S", word("N", "b"), "<tok>a</tok>")), 1, "either one <tok> or other <cons>"),
        (sentence("<tok>a</tok>"), 1, "either one <tok> or other <cons>"),
        (sentence(phrase("S")), 1, "either one <tok> or other <cons>"),
        (EGRET.replace("=> NNS[0,0] VP", "=> NNS[2,2] VP"), 8, "do not tile"),
        (EGRET.replace("NP^g[0,1] NNS[2,2] ", "ROOT[0,2]"), 9, "cycle"),
        (EGRET.replace("NP^g[0,1] NNS", "PP^g[0,1] NNS"), 9, r"'PP\^g\[0,1\]' is no node"),
        (EGRET.replace("=> hunt", "=> chase"), 4, "nor the word 'hunt'"),
        (EGRET.replace("-2.0", "NaN"), 9, "finite score"),
        (EGRET.replace("||| -2.0", ""), 9, "expected an edge"),
        (EGRET.replace("VBP[1,1] => hunt", "VBP => hunt"), 4, "expected a node"),
        (EGRET.replace("VBP[1,1] => hum", "VBP[2,2] => hum"), 15, "no span of the sentence's 2 words"),
        (EGRET[: EGRET.index("ROOT[0,1]")], 12, "cut short"),
        (EGRET + "sentence 3 :", 18, "without the sentence"),
        (EGRET.replace("sentence 1", "sentence 7"), 12, "cannot follow sentence 7"),
        (EGRET.replace("sentence 2", "sentence 999999999999"), 12, "the limit is 100,000"),
        (f"{RIGHT}\n{HUM[:-1]}\n{RIGHT}\n", 2, "never closed"),
        (f"{RIGHT}\n{HUM})\n", 2, "too many"),
        (f"{RIGHT}\n(S (NP) (VP a))\n", 2, "holds no word"),
        (f"{RIGHT}\n\n# Parse 1 with score -2\n{RIGHT}\n", 3, "Stanford"),
        (FILES["bllip"].replace("2\tdoc1", "3\tdoc1"), 1, "promises 3 parses, but 2 follow"),
        (FILES["bllip"].replace("2\tdoc1", "1\tdoc1"), 4, "expected a list's header"),
        (FILES["bllip"].replace(LEFT, HUM), 5, "other words"),
        (FILES["berkeley-scored"].replace(LEFT, HUM), 2, "other words"),
        (FILES["berkeley-scored"].replace("-12.0\t", ""), 2, "expected 1 scores"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_input_gets_one_message_with_its_place(read, path, text, line, problem):
    with pytest.raises(InputError, match=problem) as caught:
        read(text)
    assert (str(caught.value.path), caught.value.line) == (str(path), line)


def test_an_unknown_format_is_refused(read):
    with pytest.raises(InputError, match="choose from enju"):
        read(EGRET, "huang")


def test_egret_files_survive_writing(read):
    forests = read(EGRET + "sentence 4 :\nof of\n\n\n")
    again = read("".join(egret.write_forest(forest, k) for k, forest in enumerate(forests, 1)))
    for before, after in zip(forests, again, strict=True):
        assert (after.to_brackets(), after.fallback) == (before.to_brackets(), before.fallback)
        assert sorted(after.log_weights) == pytest.approx(sorted(before.log_weights))


ODD_WORDS = [
    "(",
    ")",
    "=>",
    "|||",
    "X[0,0]",
    "X^g[0,1]",
    "sentence",
    "7",
    ":",
    "best:",
    "a\xa0b",
    "a b",
    "",
    "-LRB-",
    "\ufeff",
]


@seeded
@given(st.lists(st.sampled_from(ODD_WORDS) | st.text(max_size=3), min_size=1, max_size=4))
def test_any_words_survive_writing(read, words):
    forest = Forest.flat(words)
    assert tokens(read(egret.write_forest(forest, 1))) == tokens(read(forest.to_brackets())) == [words]


SPLINTERS = [
    "(",
    ")",
    "<",
    ">",
    "/>",
    "\n",
    " ",
    "\t",
    "-",
    "9",
    "1e999",
    "&",
    "\0",
    "\u2028",
    "\x1c",
    "٣",
    "<!--",
]
SPLINTERS += [
    "<sentence>",
    "</sentence>",
    "<tok>",
    "</cons>",
    "ROOT[0,2]",
    "=>",
    "|||",
    "(())",
    "sentence 3 :\n",
]
DAMAGE = st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(["", *SPLINTERS]))


@pytest.mark.parametrize("name", FILES)
@seeded
@given(damages=st.lists(DAMAGE, min_size=1, max_size=3))
def test_damaged_files_give_forests_or_a_message(read, path, name, damages):
    text = FILES[name]
    for place, length, splinter in damages:
        start = int(place * len(text))
        text = text[:start] + splinter + text[start + length :]
    try:
        forests = read(text)
    except InputError as error:
        assert str(error.path) == str(path) and "\n" not in str(error)
        assert error.line is None or 1 <= error.line <= text.count("\n") + 1
    else:
        for forest in forests:
            assert Forest.from_brackets(forest.to_brackets()).tokens == forest.tokens


@pytest.mark.parametrize("suffix", ["xml", "egret"])
def test_the_example_needs_its_second_parse(suffix):
    forest = next(read_forests(Path(__file__).parents[2] / "data" / "examples" / f"source.{suffix}"))
    assert [2, 8] in forest.spans.tolist() and [2, 8] not in forest.best_tree().spans.tolist()
