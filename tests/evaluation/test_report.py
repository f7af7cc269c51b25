from numforest.evaluation.report import Row, to_text, update_page


def row(data, system, value, table="Words", signature="one", **more):
    return Row(table, data, system, 10, {"F1": value, **more}, signature)


def test_only_the_measured_rows_are_rewritten(tmp_path):
    page = tmp_path / "results.md"
    page.write_text("# Results\n\n## Words\n\nHow to read this.\n\n## Notes\n\nKept.\n")
    update_page(page, [row("A", "ours", 1), row("B", "ours", 2), row("A", "peer", 3, signature="peer 1.0")])
    update_page(page, [row("B", "ours", 4, signature="two", recall=5)])
    text = page.read_text()
    assert [line.rsplit("|", 2)[0] for line in text.splitlines() if line.startswith(("| A", "| B"))] == [
        "| A | ours | 10 | 1.00 |  ",
        "| A | peer | 10 | 3.00 |  ",
        "| B | ours | 10 | 4.00 | 5.00 ",
    ]
    assert text.startswith("# Results\n\n## Words\n\nHow to read this.\n\n| data |")
    assert "|\n\n## Notes\n\nKept.\n\n## Signatures\n\n| run |" in text


def test_signatures_stay_last_and_go_with_their_last_row(tmp_path):
    page = tmp_path / "results.md"
    update_page(page, [row("A", "ours", 1, signature="old model")])
    update_page(page, [row("A", "ours", 2, signature="new model"), row("A", "ours", 2, table="Trees")])
    text = page.read_text()
    assert "old model" not in text
    assert (
        text.index("## Words")
        < text.index("## Trees")
        < text.index("## Signatures")
        < text.index("new model")
    )
    assert "\n\n\n" not in text


def test_odd_names_stay_one_cell_of_text(tmp_path):
    page, rows = tmp_path / "results.md", [row("a|b\\", "<b>\n\x1b[2J", 1, signature="x|y")]
    update_page(page, rows)
    first = page.read_text()
    update_page(page, rows)
    assert page.read_text() == first
    assert "| a\\|b\\\\ | \\<b>  \\[2J |" in first
    assert "a|b\\  <b>  [2J" in to_text(rows)
