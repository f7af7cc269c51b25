import itertools
import random

import pytest
from lxml import etree

from numforest import Aligner
from numforest.view.figure import UNALIGNED, plan_figure
from numforest.view.layout import lay_out
from numforest.view.svg import draw
from tests.view.records import ATTACK, failed, make_record, painter, word_for_word


def elements(record, tag, compact=False):
    return etree.fromstring(draw(record, compact).encode()).findall(".//{http://www.w3.org/2000/svg}" + tag)


def number(node):
    return "".join(filter(str.isdigit, node.caption))


def random_tree(rng, words):
    if len(words) == 1:
        return f"(NN {words[0]})"
    cuts = [
        0,
        *sorted(rng.sample(range(1, len(words)), min(rng.choice([1, 1, 2]), len(words) - 1))),
        len(words),
    ]
    children = " ".join(random_tree(rng, words[start:end]) for start, end in itertools.pairwise(cuts))
    return f"({rng.choice(['S', 'NP', 'SBARQ'])} {children})"


def test_linked_phrases_match_and_the_others_are_grey():
    record = painter()
    source, target = ({n.span: n for n in nodes} for nodes in plan_figure(record)[:2])
    for link in record["links"]:
        above, below = source[tuple(link["source"])], target[tuple(link["target"])]
        assert above.colour == below.colour != UNALIGNED and number(above) == number(below)
        assert above.dashed == below.dashed == (not link["compositional"])
    assert (
        sorted([*span] for span, n in source.items() if n.colour == UNALIGNED)
        == record["unaligned"]["source"]
    )
    assert [span for span, node in source.items() if node.overruled] == [(3, 5)]
    assert sorted(filter(None, map(number, source.values()))) == ["1", "2", "3"]


def test_the_source_tree_is_above_and_the_target_tree_below():
    heights = {}
    for text in elements(painter(), "text"):
        heights.setdefault(text.text, []).append(float(text.get("y")))
    order = [heights["S 1"][0], *heights["★ VP 3"], *heights["old"], *heights["died"], heights["S 1"][1]]
    assert order == sorted(order)
    assert {"non-compositional", "overrules the 1-best parse", "unaligned"} <= heights.keys()
    assert sum("stroke-dasharray" in path.attrib for path in elements(painter(), "path")) == 1


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_nothing_overlaps_or_leaves_the_picture(seed, compact):
    rng = random.Random(seed)
    sides = [random_tree(rng, rng.choices(["a", "to", "painter"], k=20)) for _ in range(2)]
    record = make_record(*sides, [(0, 20, 0, 20), (3, 4, 9, 10)]) if seed else painter()
    paper, *boxes = (
        [float(rect.get(name, 0)) for name in ("x", "y", "width", "height")]
        for rect in elements(record, "rect", compact)
    )
    assert all(x > 0 and y > 0 and x + w < paper[2] and y + h < paper[3] for x, y, w, h in boxes)
    for (x, y, w, h), (x2, y2, w2, h2) in itertools.combinations(boxes, 2):
        assert x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y


def test_the_compact_form_is_as_narrow_for_a_long_pair_as_for_a_short_one():
    short, long = (word_for_word("word " * count, "term " * count) for count in (5, 60))
    assert len({elements(record, "rect", compact=True)[0].get("width") for record in (short, long)}) == 1
    places = {
        text.text: (float(text.get("x")), float(text.get("y"))) for text in elements(painter(), "text", True)
    }
    assert places["★ VP 3"][0] < places["passed"][0] == places["away"][0] < places["died"][0]
    assert places["passed"][1] < places["away"][1]


def test_a_phrase_that_mixed_directions_part_gets_two_boxes():
    record = make_record("הוא אמר New York".split(), ["York"], [(3, 4, 0, 1)])
    source = lay_out(record).source
    dropped, copied = source.boxes
    assert dropped[0][1] < copied[0][0] < dropped[1][0]


def test_words_stay_text():
    record = word_for_word([ATTACK, "a&b", "\x00\ud800"], ["]]>"])
    assert {ATTACK, "a&b", "\ufffd\ufffd", "]]>"} <= {text.text for text in elements(record, "text")}


@pytest.mark.parametrize(
    ("record", "shown"),
    [
        (failed(), "error: too long"),
        (make_record([], ["alone"]), "alone"),
        (make_record("(S (N a) " * 999 + "(N last)" + ")" * 999, ["a"]), "last"),
    ],
    ids=["error", "empty side", "deep"],
)
@pytest.mark.parametrize("compact", [False, True])
def test_any_pair_can_be_drawn(record, shown, compact):
    assert shown in [text.text for text in elements(record, "text", compact)]


def test_a_notebook_shows_an_alignment():
    alignment = Aligner(model="lexical").align("Bees hum.", "The bees hum.")
    assert alignment._repr_svg_() == alignment.to_svg() == draw(alignment.to_dict())
