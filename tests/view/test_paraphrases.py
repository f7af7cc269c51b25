import pytest

from numforest import InputError
from numforest.view.paraphrases import count_paraphrases
from tests.view.records import word_for_word


def test_rewordings_of_content_lead_the_table():
    records = (
        [word_for_word("a", "an")] * 3 + [word_for_word("car", "cars")] * 2 + [word_for_word("big", "large")]
    )
    assert [row.source for row in count_paraphrases(records)] == ["big", "a", "car"]


def test_a_relation_cannot_be_asked_of_unjudged_results():
    with pytest.raises(InputError, match="align with --meaning"):
        count_paraphrases([word_for_word("big", "large")], "same")
