import io

import pytest

from numforest.datasets.splits import pair_key, unseen_positions
from numforest.datasets.sts import ChunkGroup, ists_corpus, stsb_corpus
from numforest.datasets.word_corpora import read_word_pairs, word_corpus
from numforest.errors import InputError
from numforest.evaluation import metrics
from numforest.evaluation.word_tasks import sides


def test_multimwa_keeps_sure_and_possible_apart(corpora):
    first, second = word_corpus(corpora, "mtref", "test")
    assert (first.target, first.sure) == (["the", "owl", "calls"], {(0, 0), (1, 1), (2, 2)})
    assert (first.possible, second.possible) == ({(3, 2)}, set())


def test_edinburghs_possible_links_are_what_the_second_file_adds(corpora):
    pair = word_corpus(corpora, "edinburgh", "test")[0]
    assert (pair.name, pair.sure, pair.possible) == ("novels-A:1", {(0, 0)}, {(2, 1)})


@pytest.mark.parametrize("corpus", ["edinburgh", "msr-rte"])
def test_a_tenth_of_train_is_dev(corpora, corpus):
    assert [len(word_corpus(corpora, corpus, split)) for split in ("train", "dev", "test")] == [9, 1, 10]


@pytest.mark.parametrize(
    "text",
    [
        "[ a b\tc d\t0-1 1p0\n",
        "\ufeffSource\tTarget\tLinks\r\n\r\n[ a  b\tc d\t0-1 1?0\r\n\t\t\r\n",
        "My gold;;;\nlinks;note;target;source\n0-1 1p0;checked;c d;[ a b\n",
        '[{"source": "[ a b", "target": "c d", "sureAlign": "0-1", "possibleAlign": "0-1 1-0"}]',
    ],
)
def test_a_users_file_in_any_layout(tmp_path, text):
    (tmp_path / "gold").write_text(text, encoding="utf-8", newline="")
    [pair] = read_word_pairs(tmp_path / "gold")
    assert (pair.source, pair.sure, pair.possible) == (["[", "a", "b"], {(0, 1)}, {(1, 0)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\t0-0\n\na\tb\t1-1\n", "gold:3: link 1-1 lies outside"),
        ("a\tb\t0:0\n", "gold:1: '0:0' is not a link"),
        ("a,b,0-0\n", "gold:1: found 1 tab-separated"),
        ("My gold\t\t\na\tb\t0-0\n", "gold:1: a side of this pair is empty"),
        ("source\ttarget\tlinks\na\tb\t\na\tb\t0-1\n", "gold:3: link 0-1 lies outside"),
        ("\n", "no sentence pairs"),
        ('[\n\n{"source": }]', "gold:3: not valid JSON"),
        ('[{"source": "a"}]', "pair 1: expected an object"),
        ("[\n" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "gold").write_text(text)
    with pytest.raises(InputError, match=message):
        read_word_pairs(tmp_path / "gold")


def test_keys_ignore_case_spacing_punctuation_and_order():
    assert pair_key("It's (not) so.", "No") == pair_key(["no", "!"], "it 's -LRB- not -RRB- so")
    assert pair_key("It is so", "No") != pair_key("It was so", "No")


def test_ists_counts_from_zero_and_leaves_out_unaligned_chunks(corpora):
    [pair] = ists_corpus(corpora, "images", "test")
    assert (pair.source_chunks, pair.target) == ([(0, 2), (2, 3)], ["Kites", "soar", "today"])
    assert pair.groups == [ChunkGroup((0, 1), (0,), "SPE1", 4), ChunkGroup((2,), (1,), "SIMI_FACT", 3)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 <==> 2", "9 <==> 2", "wa:9: a token number"),
        ("// 4 //", "// four //", "wa:8: expected a line"),
        ("</sentence>", "<alignment>", "2 alignments for 1"),
    ],
)
def test_bad_ists_lines(corpora, old, new, message):
    path = corpora / "ists/test/STSint.testinput.images.wa"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        ists_corpus(corpora, "images", "test")


def test_stsb_has_no_quoting_and_may_have_more_columns(corpora):
    first, second = stsb_corpus(corpora, "test")
    assert (first.source, first.target, first.score, second.score) == ('A "fox ran.', "A fox ran.", 4.8, 0.2)


@pytest.mark.parametrize(
    ("corpus", "n_pairs", "n_sure", "n_links"),
    [
        ("mtref", 800, 14425, 16352),
        ("wiki", 1052, 29768, 29768),
        ("edinburgh", 306, 5766, 6637),
        ("msr-rte", 800, 5697, 5697),
    ],
)
def test_public_word_corpora_are_whole_and_score_100(shared, corpus, n_pairs, n_sure, n_links):
    pairs = word_corpus(shared / "data", corpus, "test")
    links = [pair.links for pair in pairs]
    assert len(pairs) == n_pairs
    assert (sum(len(pair.sure) for pair in pairs), sum(map(len, links))) == (n_sure, n_links)
    assert set(metrics.word_f1(links, links).figures.values()) == {100}


def test_mtref_test_has_347_unseen_pairs(shared):
    test, train = (word_corpus(shared / "data", "mtref", split) for split in ("test", "train"))
    assert len(unseen_positions(sides(test), sides(train))) == 347


@pytest.mark.parametrize(("name", "n_groups"), [("headlines", 1171), ("images", 1144)])
def test_ists_is_whole_and_scores_100(shared, name, n_groups):
    pairs = ists_corpus(shared / "data", name, "test")
    assert (len(pairs), sum(len(pair.groups) for pair in pairs)) == (375, n_groups)
    assert metrics.ists_f1([pair.links for pair in pairs], pairs).value == pytest.approx(100)


def test_stsb_is_whole_and_correlates_with_itself(shared):
    scores = [pair.score for pair in stsb_corpus(shared / "data", "test")]
    assert (len(scores), metrics.pearson(scores, scores).value) == (1379, pytest.approx(1))


@pytest.mark.parametrize("header", ["", "source\ttarget\tlinks\n"])
def test_gold_links_may_come_through_a_pipe(write, monkeypatch, header):
    text = header + "a b\tc d e\t0-0 1p1\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert read_word_pairs("-") == read_word_pairs(write(text))


@pytest.mark.parametrize("header", ["", "source\ttarget\tlinks\n"])
def test_gold_links_may_count_from_1(write, header):
    from_0, from_1 = "a b\tc d e\t0-0 1p1\nf g\th i\t1-1\n", "a b\tc d e\t1-1 2p2\nf g\th i\t2-2\n"
    assert read_word_pairs(write(header + from_1)) == read_word_pairs(write(header + from_0))
    with pytest.raises(InputError, match="count from 0"):
        read_word_pairs(write(header + from_1 + "j\tk\t0-0\n"))
