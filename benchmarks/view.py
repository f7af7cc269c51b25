"""Changes, text, SVG, the page and the paraphrase table, and how soon a large page is usable."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import DATA, Row, best_times, duration, print_table
from numforest import Aligner
from numforest.changes.finding import find_changes
from numforest.datasets.word_corpora import word_corpus
from numforest.view import svg, text
from numforest.view.page import write_page
from numforest.view.paraphrases import count_paraphrases
from numforest.view.records import Record

PAIRS = 200
PAGE_PAIRS = 10_000
PAGE_SECONDS = 2


def repeated(records: list[Record], count: int) -> Iterator[Record]:
    return (record | {"id": f"n{k}"} for k, record in enumerate(islice(cycle(records), count)))


def python_rows(records: list[Record]) -> Iterator[Row]:
    routes = {
        "find_changes": lambda: list(map(find_changes, records)),
        "text": lambda: list(map(text.render, records)),
        "SVG": lambda: list(map(svg.draw, records)),
        "page": lambda: write_page(records, io.StringIO()),
        "paraphrase table": lambda: count_paraphrases(records),
    }
    for name, seconds in zip(routes, best_times(*routes.values(), rounds=3), strict=True):
        yield Row(f"{name}, Python, a pair", seconds / len(records))


def command_rows(records: list[Record], folder: Path) -> Iterator[Row]:
    for count in (PAGE_PAIRS // 10, PAGE_PAIRS):
        results = folder / "results.jsonl"
        results.write_text("".join(json.dumps(record) + "\n" for record in repeated(records, count)))
        for command, output in (("phrases", folder / "table.tsv"), ("view", folder / "page.html")):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-m", "numforest", command, results, "-o", output], check=True)
            seconds = time.perf_counter() - start
            yield Row(
                f"numforest {command}, {count:,} pairs", seconds, note=f"{output.stat().st_size / 1e6:.2f} MB"
            )


def browser_rows(path: Path) -> Iterator[Row]:
    """Time from asking for the page to having searched it for its last pair, in a browser already running."""
    chromium = shutil.which("chromium")
    if chromium is None:
        print("Skipping the browser: there is no chromium on PATH.")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page(offline=True)

        def use() -> None:
            page.goto(path.as_uri())
            page.fill("#search", f"n{PAGE_PAIRS - 1}")
            page.get_by_text(f"1 of {PAGE_PAIRS:,} pairs").wait_for()

        (seconds,) = best_times(use, rounds=3, warm_up=False)
    note = f"at most {duration(PAGE_SECONDS)}: {'met' if seconds <= PAGE_SECONDS else 'MISSED'}"
    yield Row(f"Chromium opens and searches {PAGE_PAIRS:,} pairs", seconds, note=note)


def main() -> None:
    if not (DATA / "multimwa").is_dir():
        print(f"Skipping the views: MultiMWA is not in {DATA}.")
        return
    pairs = [(pair.source, pair.target) for pair in word_corpus(DATA, "mtref", "dev")[:PAIRS]]
    records = [alignment.to_dict() for alignment in Aligner().align_many(pairs)]
    words = sum(len(source) + len(target) for source, target in pairs) / len(pairs) / 2
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [*python_rows(records), *command_rows(records, folder), *browser_rows(folder / "page.html")]
    print_table(f"Viewing results: MTRef dev, {words:.0f} words a side, default model", rows)


if __name__ == "__main__":
    main()
