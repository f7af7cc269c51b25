import numpy as np
import pytest

from numforest import Aligner, Alignment, InputError
from numforest.alignment.projection import TOKEN_COST, best_span

SOURCE, TARGET = "Ada Lovelace wrote the notes quickly.", "The notes, Ada Lovelace wrote."


@pytest.fixture(scope="module")
def alignment():
    return Aligner("lexical").align(SOURCE, TARGET)


def carried(alignment, words):
    start = SOURCE.index(words)
    span = alignment.project(start, start + len(words))
    return span and TARGET[slice(*span)]


def test_characters_are_carried_to_whole_tokens(alignment):
    assert carried(alignment, "Ada Lovelace") == "Ada Lovelace"
    assert carried(alignment, " the notes ") == "The notes"
    assert carried(alignment, "velac") == "Lovelace"
    assert alignment.project(np.int64(0), np.int64(3)) == (11, 14)


def test_a_span_of_the_target_is_carried_back(alignment):
    assert alignment.project(0, 9, side="target") == (19, 28)


def test_a_span_without_links_has_no_partner(alignment):
    assert carried(alignment, "quickly") is None
    assert carried(alignment, " ") is None
    assert alignment.project(1, 1) is None
    assert Alignment.failed("0", "too long", SOURCE).project(0, 3) is None


def test_a_wrong_span_is_refused(alignment):
    for span in ((-1, 3), (5, 2), (0, 99)):
        with pytest.raises(InputError, match="37 characters"):
            alignment.project(*span)
    with pytest.raises(InputError, match="not str and float"):
        alignment.project("Ada", 3.0)
    with pytest.raises(InputError, match="'left'"):
        alignment.project(0, 3, side="left")


def test_a_stray_link_does_not_stretch_the_span():
    inside = np.array([True, True, True, False, False])
    assert best_span(inside, np.array([0, 1, 4, 2, 3]), np.array([0.9, 0.9, 0.6, 0.9, 0.9])) == (0, 2)


@pytest.mark.parametrize("seed", range(30))
def test_the_best_span_is_that_of_trying_them_all(seed):
    rng = np.random.default_rng(seed)
    inside, tokens, scores = np.append(rng.random(7) < 0.5, True), rng.integers(8, size=8), rng.random(8)

    def gain(span):
        return sum(
            max(scores[inside & (tokens == token)], default=0)
            - max(scores[~inside & (tokens == token)], default=0)
            - TOKEN_COST
            for token in range(*span)
        )

    spans = [(first, last + 1) for first in tokens[inside] for last in tokens[inside] if first <= last]
    assert best_span(inside, tokens, scores) == max(spans, key=gain)
