import re

import pytest
from rich.cells import cell_len

from numforest.view.text import render
from tests.view.records import failed, make_record, painter, word_for_word


def test_the_table():
    assert render(painter(), width=120) == (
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
def test_lines_fit_and_lose_nothing(width):
    long = word_for_word("東京 " * 30 + "x" * 150, "大阪大阪大阪 🦊 " * 20, id="i" * 90)
    for record in (painter(), long):
        lines = render(record, width).splitlines()
        assert max(map(cell_len, lines)) <= width
        assert record["source"]["text"].replace(" ", "") in "".join(lines).replace(" ", "")


@pytest.mark.parametrize("width", [30, 100])
def test_colour_adds_nothing_else(width):
    coloured = render(painter(), width, colour=True)
    assert "\x1b[31mold\x1b[0m" in coloured and "\x1b[32mquietly\x1b[0m" in coloured
    assert re.sub("\x1b\\[\\d+m", "", coloured) == render(painter(), width)


def test_a_sentence_cannot_steer_the_terminal():
    text = render(word_for_word(["\x1b[2J", "a\nb", "\x9b1m\u202e"], ["\x07"], id="\x1b]0;x"))
    assert all(line.isprintable() for line in text.split("\n"))


def test_an_error_and_an_empty_pair():
    assert render(failed()) == "Pair 0\n! error: too long\n- Far too long\n+\n"
    assert render(make_record([], [])) == "Pair 0, similarity 0.80\n-\n+\n"
