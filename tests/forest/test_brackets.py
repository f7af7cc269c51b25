import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numforest import Forest, InputError
from tests.forest.naive import chain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"({outer} (S (N a)) )", "(ROOT (S (N a)))") for outer in ("", "ROOT", "TOP", "S1")),
        ("\ufeff(S\r\n\t( N  a )\n(V b))\n", "(S (N a) (V b))"),
        ("(S (NP-SBJ-1 (N a-b)) (PP=2 (-LRB- -LRB-)))", "(S (NP (N a-b)) (PP (-LRB- -LRB-)))"),
        ("(S (NP (NP (-NONE- *T*))) (S (X *)))", "(S (S (X *)))"),
        ("(S today (V rain) falls)", "(S (today today) (V rain) (falls falls))"),
        ("(N 10\u00a0000)", "(N 10\u00a0000)"),
        *((failed, "(())") for failed in ("(())", "(ROOT ())", "(S (-NONE- *))")),
    ],
)
def test_penn_conventions(text, expected):
    assert Forest.from_brackets(text).to_brackets() == expected


def test_nodes_are_numbered_in_post_order_and_words_unescaped():
    tree = Forest.from_brackets("(S (NP (D the) (N key-LRB-s-RRB-)) (V fit))")
    assert (tree.tokens, tree.labels) == (["the", "key(s)", "fit"], ["D", "N", "NP", "V", "S"])
    assert tree.spans.tolist() == [[0, 1], [1, 2], [0, 2], [2, 3], [0, 3]]
    assert tree.preorder().tolist() == [4, 2, 0, 1, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "no text"),
        ("owls hunt", "starts with an opening bracket"),
        ("(S (NP (N a)", "2 of its brackets still open"),
        ("(S (N a)))", "no opening bracket"),
        ("(S (N a)) (S (N b))", "expected one tree"),
        ("(S (D) (N a))", r"\(D\) holds no word"),
    ],
)
def test_broken_brackets_are_named(text, message):
    with pytest.raises(InputError, match=message):
        Forest.from_brackets(text)


PIECES = ["(", ")", "-", "LRB", "-RRB-", "U+", "20", "-NONE-", " ", "\n", "\u00a0", '"', "\\", "é", "a"]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(AWKWARD, max_size=4), AWKWARD)
def test_written_trees_read_back_with_identical_tokens(tokens, label):
    tree = Forest.flat(tokens, label)
    read = Forest.from_brackets(tree.to_brackets())
    assert (read.tokens, read.spans.tolist()) == (tokens, tree.spans.tolist())


def test_a_chain_of_3000_nodes_is_read_and_written():
    assert chain(3000).to_brackets() == "(X " * 3000 + "word" + ")" * 3000
