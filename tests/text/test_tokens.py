import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numforest.models.pieces import batches_by_length, windows
from numforest.text.sentences import sentence_spans
from numforest.text.tokens import tokenize


def words(text):
    return [text[start:end] for start, end in tokenize(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She can’t swim, and I cannot dive.", "She ca n’t swim , and I can not dive ."),
        (
            "Ann's well-kept boat (a gift) cost $1,200.50!",
            "Ann 's well - kept boat ( a gift ) cost $ 1,200.50 !",
        ),
        (
            "Dr. Okoro left the U.S. at 3:30 p.m. on Monday.",
            "Dr. Okoro left the U.S. at 3:30 p.m. on Monday .",
        ),
        ("We saw Ann. She waved.", "We saw Ann . She waved ."),
        (
            "Wait... see https://example.org/a-b, or ask me@example.org.",
            "Wait ... see https://example.org/a-b , or ask me@example.org .",
        ),
        ("it 's fine , they 're here", "it 's fine , they 're here"),
        ("Zoe\u0308’s hat", "Zoe\u0308 ’s hat"),
        ('She said, "I met Tom. He left."', 'She said , " I met Tom . He left . "'),
        ("(I met Tom. He left.)", "( I met Tom . He left . )"),
        ("R&D rose 5% -- twice", "R&D rose 5 % -- twice"),
        ("tea\u00a0 is\t\tready", "tea is ready"),
    ],
)
def test_tokens_follow_the_treebanks(text, expected):
    assert words(text) == expected.split(" ")


def test_offsets_count_code_points():
    assert tokenize("Zoe\u0308 🦊 naps") == [(0, 4), (5, 6), (7, 11)]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.text(st.sampled_from("aB1.'’ \n-:@/\"n t🦊\u0308\u200b我\x00\u0085İ!"), max_size=40)
    | st.text(max_size=20)
)
def test_only_whitespace_is_lost_and_sentences_tile_the_tokens(text):
    offsets = tokenize(text)
    assert "".join(words(text)) == "".join(text.split())
    covered = [k for start, end in sentence_spans(text, offsets) for k in range(start, end)]
    assert covered == list(range(len(offsets)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Snow fell. Shops shut.", [(0, 3), (3, 6)]),
        ('He said "Go." We went.', [(0, 6), (6, 9)]),
        ("Dr. Okoro came.", [(0, 4)]),
    ],
)
def test_sentences(text, expected):
    assert sentence_spans(text, tokenize(text)) == expected


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Take three things: 1. a hat, 2. a map and 3. a rope.| Then go."),
        ("en", "Steps: 1. Open it.| 2. Close it.| See section 3.| That is all."),
        ("en", "4.1. Fees are due."),
        ("en", "It costs 5 €.| We left."),
        ("en", "Fees|\n\nThey are monthly."),
        ("en", "Fees|\r\n\r\nThey are\r\nmonthly."),
        ("en", 'She said, "I met Tom.| He left."| We sat.'),
        ("en", '"Why?" he asked.| Nobody knew.'),
        ("en", 'He said "go.| Then he went.| "Yes," she said.'),
        ("en", "Call os.Path now."),
        ("en", "(Some of the others (two) are free.)| You can use them."),
        ("en", "Plan B\u00a0.| It failed."),
        ("de", "Am 3. Mai kam z.B. Dr. Müller.| Übermorgen geht er."),
        ("ru", "Он пришёл в 1990 г. в Москву.| А. С. Пушкин ушёл."),
        ("zh", "我来了。|我们走吧！|好吗？"),
        ("hi", "यह है।| वह है।"),
    ],
)
def test_sentences_end_at_the_bars(language, marked):
    text = marked.replace("|", "")
    offsets = tokenize(text, language)
    spans = sentence_spans(text, offsets, language)
    found = [text[offsets[start].start : offsets[end - 1].end] for start, end in spans]
    assert found == [sentence.strip() for sentence in marked.split("|")]


def test_only_english_has_clitics():
    assert len(tokenize("Geht's gut", "de")) == 2
    assert len(tokenize("That's good", "en")) == 3


@settings(deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 24), max_size=200), st.integers(64, 200))
def test_windows_answer_for_each_token_once_and_fit(lengths, room):
    cover = list(windows(lengths, room))
    assert [k for window in cover for k in range(window.first, window.last)] == list(range(len(lengths)))
    assert all(
        start <= first < last <= end and sum(lengths[start:end]) <= room for start, first, last, end in cover
    )


def test_batches_hold_like_lengths_within_the_budget():
    assert list(batches_by_length([3, 50, 4, 10, 3], 20)) == [[1], [3, 2], [0, 4]]
