import pytest

from numforest.view.direction import reading_directions, runs_right_to_left, visual_order


@pytest.mark.parametrize(
    ("sentence", "right_to_left", "order"),
    [
        ("", False, []),
        ("Café au lait .", False, [0, 1, 2, 3]),
        ("Google أطلقت خدمة .", True, [3, 2, 1, 0]),
        ("ثمنه ١٠٠ دولار", True, [2, 1, 0]),
        ("קניתי iPhone 15 אתמול", True, [3, 1, 2, 0]),
        ("הוא אמר Ann , Bob לי", True, [5, 2, 3, 4, 1, 0]),
        ("חברת Google ( Alphabet ) גדלה מאוד", True, [6, 5, 1, 2, 3, 4, 0]),
        ("חברת Google ( גוגל ) גדלה", True, [5, 4, 3, 2, 1, 0]),
        ("The word שלום , עולם is not English", False, [0, 1, 4, 3, 2, 5, 6, 7]),
    ],
)
def test_words_are_seen_in_the_order_of_the_bidirectional_algorithm(sentence, right_to_left, order):
    assert runs_right_to_left(sentence) == right_to_left
    assert visual_order(reading_directions(sentence.split(), right_to_left), right_to_left) == order
