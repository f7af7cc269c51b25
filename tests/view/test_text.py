import re

import pytest
from rich.cells import cell_len

from numforest.view.text import pair_lines, render
from tests.view.records import failed, make_record, painter, word_for_word


def test_only_what_changed_is_listed():
    assert render(painter()) == (
        "Pair 0, similarity 0.80\n"
        "- The [-old-] painter [-passed away today-]\n"
        "+ {+Today+} the painter {+died quietly+}\n"
        "  dropped   old\n"
        "  reworded  passed away → died\n"
        "  moved     today\n"
        "  added     quietly\n"
    )


def test_the_relation_and_flags_come_first():
    record = word_for_word("Pay in 30 days", "Pay in 60 days", relation="contradicts", confidence=1.0)
    record["changes"][2] |= {"relation": "contradicts", "confidence": 1.0, "blamed": True}
    assert render(record) == (
        "Pair 0: contradicts; flags: number\n"
        "- Pay in [-30-] days\n"
        "+ Pay in {+60+} days\n"
        "  reworded  30 → 60  (contradicts, number)\n"
    )


def test_letters_that_differ_are_marked():
    assert "lunch → lunch{+es+}" in render(word_for_word("lunch", "lunches"))
    assert "rose → fell" in render(word_for_word("rose", "fell"))


def test_the_table():
    assert render(painter(), width=120, links=True) == (
        "Pair 0, similarity 0.80\n"
        "- The old painter passed away today\n"
        "+ Today the painter died quietly\n"
        "\n"
        "  source                             target                          score\n"
        "  The old painter passed away today  Today the painter died quietly  0.75\n"
        "   The old painter                   the painter                     0.75\n"
        "    The                              the                             0.75   copied\n"
        "    old                              —                                      dropped\n"
        "    painter                          painter                         0.75   copied\n"
        "   passed away                       died                            0.75   "
        "reworded, overrules 1-best\n"
        "   today                             Today                           0.75*  moved\n"
        "  —                                  quietly                                added\n"
        "  * non-compositional\n"
        "  unaligned as a whole in the source: passed away today\n"
        "  unaligned as a whole in the target: died quietly\n"
    )


@pytest.mark.parametrize("width", [24, 40, 61, 80])
@pytest.mark.parametrize("links", [False, True])
def test_lines_fit_and_lose_nothing(width, links):
    long = word_for_word("東京 " * 30 + "x" * 150, "大阪大阪大阪 🦊 " * 20, id="i" * 90)
    for record in (painter(), long):
        lines = render(record, width, links=links).splitlines()
        assert max(map(cell_len, lines)) <= width
        assert record["source"]["text"].replace(" ", "") in re.sub(r" |\[-|-\]", "", "".join(lines))


@pytest.mark.parametrize("width", [30, 100])
def test_colour_adds_nothing_else(width):
    coloured = render(painter(), width, colour=True, links=True)
    assert "\x1b[31mold\x1b[0m" in coloured and "\x1b[32mquietly\x1b[0m" in coloured
    assert re.sub("\x1b\\[\\d+m", "", coloured) == render(painter(), width, links=True)
    assert "[-" not in render(painter(), width, colour=True)


def test_a_sentence_cannot_steer_the_terminal():
    text = render(word_for_word(["\x1b[2J", "a\nb", "\x9b1m\u202e"], ["\x07"], id="\x1b]0;x"))
    assert all(line.isprintable() for line in text.split("\n"))


def test_an_error_and_an_empty_pair():
    assert render(failed()) == "Pair 0\n! error: too long\n- Far too long\n+\n"
    assert render(make_record([], [])) == "Pair 0, similarity 0.80\n-\n+\n"


def test_brief_lines_add_only_what_the_sentences_do_not_show():
    lines = pair_lines(word_for_word("big lunch 30", "large lunches 60"), 100, colour=False, brief=True)
    assert lines[2:] == ["  reworded  lunch → lunch{+es+}", "  reworded  30 → 60  (number)"]
