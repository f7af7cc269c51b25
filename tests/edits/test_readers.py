import contextlib
import gzip
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from numforest.edits import DependencyTree, as_tree, find_edits, read_tree_files, read_tree_pairs, read_trees
from numforest.edits.conllu import read_conllu
from numforest.edits.parsed_pairs import read_dat, read_questions
from numforest.errors import InputError, TooLargeError
from tests.edits import naive
from tests.edits.corpus import clause, conllu, dat, labelled_pairs, trec

CONLLU = """\
# newdoc id = one
# text = Geese won't land
1\tGeese\t_\tNOUN\tNNS\t_\t4\tnsubj\t_\t_
2-3\twon't\t_\t_\t_\t_\t_\t_\t_\t_
2\two\twill\tAUX\tMD\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\t_\t_\t4\tadvmod\t_\t_
3.1\tever\tever\tADV\tRB\t_\t_\t_\t4:advmod\t_
4\tland\tLand\tVERB\tVB\t_\t0\troot\t_\t_

1\tPity\tpity\tNOUN\tNN\t_\t0\troot\t_\t_

# newdoc
1\t#\t#\tSYM\tNN\t_\t0\troot\t_\t_
"""


def word(number, category, tag, base, text):
    token = f'<tok id="t{number}" pos="{tag}" base="{base}">{text}</tok>'
    return f'<cons id="w{number}" cat="{category}" head="t{number}">{token}</cons>'


ENJU = (
    '<sentence id="s0" parse_status="success"><cons id="c0" cat="S" head="c1" schema="subj_head">'
    + word(0, "NP", "NNS", "goose", "Geese")
    + ' <cons id="c1" cat="VP" head="w1" schema="head_comp">'
    + word(1, "VX", "VBD", "have", "had")
    + ' <cons id="c2" cat="VP" head="w2" schema="head_comp">'
    + word(2, "VX", "VBN", "eat", "eaten")
    + " "
    + word(3, "NP", "CD", "-NUMBER-", "12")
    + "</cons></cons></cons>.</sentence>\n"
    + '<sentence id="s1" parse_status="fragmental parse">'
    + word(4, "NP", "NN", "rain", "Rain")
    + " "
    + word(5, "ADVP", "RB", "again", "again")
    + "</sentence>\n"
    + '<sentence id="s2" parse_status="no successful parse">Of the</sentence>\n'
)


def test_conllu_words_lemmas_and_tags(write):
    first, _, last = read_trees(write(CONLLU))
    assert first == DependencyTree(
        ("Geese", "wo", "n't", "land"),
        ("goose", "will", "not", "land"),
        ("NNS", "MD", "PART", "VB"),
        ("nsubj", "aux", "advmod", "root"),
        (3, 3, 3, -1),
    )
    assert last.words == ("#",)


def test_conllu_documents_join_their_sentences(write):
    assert [tree.heads for tree in read_trees(write(CONLLU), documents=True)] == [(3, 3, 3, -1, -1), (-1,)]


def test_a_sentence_without_words_keeps_its_place(write):
    text = "# made by a parser\n\n# text =\n\n" + CONLLU
    assert [len(tree) for tree in read_trees(write(text))] == [0, 4, 1, 1]


@pytest.mark.parametrize("text", [CONLLU, ENJU], ids=["conllu", "enju"])
def test_trees_as_other_systems_save_them(text, write, tmp_path):
    expected = list(read_trees(write(text)))
    assert list(read_trees(write("\ufeff\n" + text.replace("\n", "\r\n") + "\t\t\n\n"))) == expected
    (tmp_path / "trees.gz").write_bytes(gzip.compress(text.encode()))
    assert list(read_trees(tmp_path / "trees.gz")) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0\troot", "2\troot", r":8: word 4 \('land'\) is its own ancestor"),
        ("4\taux", "2\taux", r":5: word 2 \('wo'\) is its own ancestor"),
        ("4\taux", "9\taux", ":5: word 2 .* has the head 9"),
        ("4\taux", "_\taux", ":5: the head of 'wo' is '_'"),
        ("4\taux", "-1\taux", ":5: the head of 'wo' is '-1'"),
        ("\n\n1\tPity", "\n1\tPity", ":9: expected word 5.*a blank line"),
        ("1\tGeese\t_\tNOUN\t", "1 Geese _ NOUN ", ":3: .*separated by tabs"),
    ],
)
def test_conllu_faults_name_their_line(old, new, message, write):
    path = write(CONLLU.replace(old, new, 1))
    with pytest.raises(InputError, match=re.escape(str(path)) + message):
        list(read_trees(path))


def test_enju_heads(write):
    parsed, fragments, failed = read_trees(write(ENJU))
    assert parsed.lemmas == ("goose", "have", "eat", "12")
    assert (parsed.heads, parsed.edges) == ((1, -1, 1, 2), ("SUB", "ROOT", "VC", "OBJ"))
    assert fragments.heads == failed.heads == (-1, -1)
    with pytest.raises(InputError, match=r":1: the head of <cons> c0 is 'c9'"):
        list(read_trees(write(ENJU.replace('head="c1"', 'head="c9"'))))


@pytest.mark.parametrize(
    "ending",
    [
        lambda tree: ["false"],
        lambda tree: ["false", "-31.5"],
        lambda tree: ["true", *["{  1 p2 / /  }"] * len(tree)],
    ],
)
def test_dat_lines_with_scores_or_links(ending, write):
    pairs = labelled_pairs()
    assert [pair[:3] for pair in read_tree_pairs(write(dat(pairs, ending)))] == [pair[:3] for pair in pairs]


def test_questions_and_their_candidates(write):
    pairs = labelled_pairs()
    found = list(read_tree_pairs(write(trec(pairs).replace("\n", "\r\n"))))
    assert [pair[:3] for pair in found] == [pair[:3] for pair in pairs]
    assert [pair.id for pair in found[:3]] == ["q0-0", "q0-1", "q1-0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dat(labelled_pairs()).replace("\t0\n", "\t2\n"), ":2: .*a label, 0 or 1"),
        (dat(labelled_pairs()).replace("\t3\t0\t", "\t3\t1\t"), ":1: .*cycle"),
        (trec(labelled_pairs()).replace("\t3\t0\t", "\t3\t7\t"), ":6: .*has the head 7"),
        (trec(labelled_pairs()).replace("\tkite", ""), ":2: 4 words have 5 tags"),
        (trec(labelled_pairs()).replace("</positive>\n", ""), ":9: <positive> needs"),
    ],
    ids=["label", "cycle", "head", "columns", "unclosed"],
)
def test_corpus_faults_name_their_line(text, message, write):
    with pytest.raises(InputError, match=message):
        list(read_tree_pairs(write(text)))


def test_parallel_files_and_labels(write):
    trees = write(conllu([clause("otter", "found", "kite")] * 2))
    assert [pair.label for pair in read_tree_files(trees, trees, write("YES\n0.0\n", "y"))] == [True, False]
    with pytest.raises(InputError, match=r"y:2: the label 'maybe'"):
        list(read_tree_files(trees, trees, write("1\nmaybe\n", "y")))
    with pytest.raises(InputError, match=r"has 2 and .* has 1"):
        list(read_tree_files(trees, trees, write("1\n", "y")))
    with pytest.raises(InputError, match=r"has 2 and .* has 3"):
        list(read_tree_files(trees, write(CONLLU, "longer")))


def test_spacy_docs_spans_text_and_tokens(english):
    doc = english("The geese  landed.\nThey slept.")
    tree = as_tree(doc)
    assert tree.words == ("The", "geese", "landed", ".", "They", "slept", ".")
    assert as_tree(list(doc.sents)[1]).heads == (1, -1, 1)
    assert as_tree("The geese\u00a0 landed.\tThey slept.").heads == (1, 2, -1, 2, 5, -1, 5)
    assert as_tree(["She", "cannot", "swim"]).words == ("She", "cannot", "swim")
    assert [edit.op for edit in find_edits(english("The old dog slept."), "The dog slept.").edits] == [
        "DELETE-LEAF"
    ]
    with pytest.raises(InputError, match="no parse"):
        as_tree(english.make_doc("Only tokens"))
    with pytest.raises(TooLargeError):
        as_tree("word " * 30_000)
    with pytest.raises(InputError, match="spacy download"):
        as_tree("Rain fell.", parser="no_such_pipeline")


def test_a_table_of_labelled_text(english, write):
    table = "Label;Premise;Hypothesis\nTRUE;Rain fell all day.;Rain fell.\nno;Geese fly.;\n"
    first, second = read_tree_pairs(write(table), labelled=True)
    assert (first.label, first.target.words) == (True, ("Rain", "fell", "."))
    assert (second.label, len(second.target)) == (False, 0)
    with pytest.raises(InputError, match=":4: expected 3 columns"):
        list(read_tree_pairs(write(table + "1;a;b;c\n"), labelled=True))


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_trees, CONLLU),
        (read_trees, ENJU),
        (read_dat, dat(labelled_pairs()[:2])),
        (read_questions, trec(labelled_pairs()[:2])),
    ],
    ids=["conllu", "enju", "dat", "trec"],
)
@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_damaged_file_gives_sound_trees_or_a_message(read, text, data, write):
    pieces = re.split(r'([\t\n"])', text)
    oddities = st.sampled_from(["", "0", "1", "-1", "²", "9" * 5000, "true", "1.5", "c0", "w1", "\n", "\t"])
    for _ in range(data.draw(st.integers(1, 3))):
        pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(oddities | st.text(max_size=3))
    trees = []
    with contextlib.suppress(InputError):
        for item in read(write("".join(pieces))):
            trees += [item] if isinstance(item, DependencyTree) else item[:2]
    for tree in trees:
        assert len(list(naive.nest(tree, dummy_root=True).walk())) == len(tree) + 1


def test_the_public_samples(shared):
    data = shared / "data"
    assert sum(map(len, read_trees(data / "treebanks/ud-ewt/dev.conllu.gz"))) == 25_147
    assert (
        sum(tree.heads.count(-1) for tree in read_trees(shared / "formats/enju-samples/tanaka.enju")) == 500
    )
    for name, pairs, positive in [
        ("msrp/parsed-mst/par_test.dat", 1725, 1147),
        ("rte/parsed-stanford/devData.dat", 800, 415),
        ("trecqa/parsed-mst/test-less-than-40.xml", 1517, 284),
    ]:
        labels = [pair.label for pair in read_tree_pairs(data / name)]
        assert (len(labels), sum(labels)) == (pairs, positive)


@pytest.mark.parametrize(
    ("own", "expected"),
    [(("NNP", "VBZ"), ("NNP", "VBZ")), (("NN", "VVFIN"), ("PROPN", "VERB")), (("_", "_"), ("PROPN", "VERB"))],
)
@pytest.mark.parametrize("end", ["\n", "\r"])
def test_conllu_tags_are_penns_or_else_universal(write, own, expected, end):
    words = [f"1 Eva Eva PROPN {own[0]} _ 2 nsubj _ _", f"2 lacht _ VERB {own[1]} _ 0 root _ _", ""]
    rows = end.join(words).replace(" ", "\t")
    assert [tree.tags for tree in read_conllu(write(f"{rows}{end}{rows}\n"))] == [expected] * 2
