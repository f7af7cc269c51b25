"""Changes, text, SVG, the page and the paraphrase table, and how soon a large page is usable."""

import io
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import DATA, Row, best_times, duration, print_table
from numforest import Aligner, Alignment
from numforest.changes.finding import find_changes
from numforest.datasets.word_corpora import word_corpus
from numforest.view import svg, text
from numforest.view.page import write_page
from numforest.view.paraphrases import count_paraphrases
from numforest.view.records import SIDES, Record

PAIRS = 200
PAGE_PAIRS = 10_000
BOOK_WORDS = 100_000
PAGE_SECONDS = 2


def repeated(records: list[Record], count: int) -> Iterator[Record]:
    return (record | {"id": f"n{k}"} for k, record in enumerate(islice(cycle(records), count)))


def python_rows(alignments: list[Alignment], records: list[Record]) -> Iterator[Row]:
    routes = {
        "find_changes": lambda: list(map(find_changes, alignments)),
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


def book_diff(records: list[Record], edited_share: float) -> Record:
    """Return the diff of two books made of the pairs' sentences, as `numforest diff` would store it."""
    groups, sentences, words = [], {side: [] for side in SIDES}, 0
    for number, record in enumerate(cycle(records)):
        if words >= BOOK_WORDS:
            break
        words += len(record["source"]["tokens"])
        edited = number % round(1 / edited_share) == 0
        for side in SIDES:
            place = {"place": number + 1, "paragraph": number // 5, "block": "paragraph"}
            sentences[side].append({"text": record[side if edited else "source"]["text"], **place})
        groups.append(
            dict.fromkeys(SIDES, (number,))
            | dict.fromkeys(("moved", "renumbered", "changes_meaning"), False)
            | {"kind": "reworded" if edited else "copied", "relation": "same"}
            | {"alignment": record if edited else None}
        )
    books = {side: {"name": side, "counted_in": "line", "sentences": sentences[side]} for side in SIDES}
    return {"type": "diff", "id": "0", "status": "ok", "judged": True, "groups": groups, **books}


def browser_rows(records: list[Record], folder: Path) -> Iterator[Row]:
    """Time from asking for a page to having searched it for its last row, in a browser already running."""
    chromium = shutil.which("chromium")
    if chromium is None:
        print("Skipping the browser: there is no chromium on PATH.")
        return
    from playwright.sync_api import sync_playwright

    pages = {f"{PAGE_PAIRS:,} pairs": (repeated(records, PAGE_PAIRS), f"n{PAGE_PAIRS - 1}")}
    for share in (0.01, 1):
        book = book_diff(records, share)
        last = sum(group["kind"] == "reworded" for group in book["groups"])
        pages[f"a diff of {BOOK_WORDS:,} words, {share:.0%} reworded"] = [book], f"#{last}"

    path = folder / "page.html"
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page(offline=True)

        def use(query: str) -> None:
            page.goto("about:blank")
            page.goto(path.as_uri())
            page.fill("#search", query)
            page.locator("#count", has_text=re.compile("^1 of")).wait_for()

        for name, (shown, query) in pages.items():
            with path.open("w", encoding="utf-8") as stream:
                write_page(shown, stream)
            (seconds,) = best_times(partial(use, query), rounds=3, warm_up=False)
            note = f"at most {duration(PAGE_SECONDS)}: {'met' if seconds <= PAGE_SECONDS else 'MISSED'}"
            yield Row(f"Chromium opens and searches {name}", seconds, note=note)


def main() -> None:
    if not (DATA / "multimwa").is_dir():
        print(f"Skipping the views: MultiMWA is not in {DATA}.")
        return
    pairs = [(pair.source, pair.target) for pair in word_corpus(DATA, "mtref", "dev")[:PAIRS]]
    alignments = list(Aligner().align_many(pairs))
    records = [alignment.to_dict() for alignment in alignments]
    words = sum(len(source) + len(target) for source, target in pairs) / len(pairs) / 2
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [
            *python_rows(alignments, records),
            *command_rows(records, folder),
            *browser_rows(records, folder),
        ]
    print_table(f"Viewing results: MTRef dev, {words:.0f} words a side, default model", rows)


if __name__ == "__main__":
    main()
