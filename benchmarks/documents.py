"""`diff` and `check` beside their peers, and `diff` on books. Name any of: peers, edited, reworded."""

import random
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.document_peers import LARGEST_GROUP, MeanPooled, judged_by_sentence, sentalign_links
from benchmarks.processes import numforest
from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner, check, diff
from numforest.datasets.claims import qags_corpus
from numforest.datasets.documents import plaba_corpus

BOOK_WORDS = 100_000
SHORT_PAIR = "The committee approved the plan on Monday.", "On Monday the plan was accepted by the board."


def peer_rows(folder: Path) -> Iterator[Row]:
    for threads in sorted({1, Aligner().threads}):
        yield diff_row(Aligner(threads=threads))
        yield check_row(Aligner(threads=threads))


def diff_row(aligner: Aligner) -> Row:
    import torch

    torch.set_num_threads(aligner.threads)
    encoder = MeanPooled()
    first, *pairs = plaba_corpus(DATA, "test")[::12]
    diff(first.old, first.new, meaning=False, aligner=aligner)
    sentalign_links(encoder, first)
    ours, peer = best_times(
        lambda: [diff(pair.old, pair.new, meaning=False, aligner=aligner) for pair in pairs],
        lambda: [sentalign_links(encoder, pair) for pair in pairs],
        rounds=1,
        warm_up=False,
    )
    route = f"`diff` without meaning, {len(pairs)} PLABA pairs, threads: {aligner.threads}"
    return Row(route, ours, peer, f"sentalign, groups of {LARGEST_GROUP}, bf16", faster=10)


def check_row(aligner: Aligner) -> Row:
    summaries = qags_corpus(DATA, "cnndm", "test")[::5]
    with ThreadPoolExecutor(aligner.threads) as pool:
        ours, peer = best_times(
            lambda: [check(summary.sentences, summary.article, aligner=aligner) for summary in summaries],
            lambda: [judged_by_sentence(aligner.judge, summary, pool.map) for summary in summaries],
            rounds=2,
            warm_up=False,
        )
    route = f"`check`, {len(summaries)} QAGS CNN/DM summaries, threads: {aligner.threads}"
    return Row(route, ours, peer, "the judge on every sentence", faster=3)


def book(n_words: int) -> list[list[tuple[str, str]]]:
    """Return paragraphs of PLABA's sentences, each with a rewrite that is not the same."""
    abstracts = {
        pair.old[0]: pair for split in ("test", "dev", "train") for pair in plaba_corpus(DATA, split)
    }
    paragraphs = []
    for pair in abstracts.values():
        rewrites = [
            " ".join(pair.new[j] for k, j in sorted(pair.links) if k == i) for i in range(len(pair.old))
        ]
        paragraphs.append(
            [(old, new) for old, new in zip(pair.old, rewrites, strict=True) if new not in ("", old)]
        )
        if (n_words := n_words - sum(len(old.split()) for old, _ in paragraphs[-1])) <= 0:
            break
    return paragraphs


def written(folder: Path, n_words: int, share: float) -> tuple[Path, Path]:
    """Write a book, and a version with this share of its sentences reworded."""
    rng, paragraphs = random.Random(0), book(n_words)
    paths = folder / f"old-{n_words}.txt", folder / f"new-{n_words}.txt"
    for path, chance in zip(paths, (0, share), strict=True):
        texts = (" ".join(pair[rng.random() < chance] for pair in paragraph) for paragraph in paragraphs)
        path.write_text("\n\n".join(texts), encoding="utf-8")
    return paths


def edited_rows(folder: Path) -> Iterator[Row]:
    ours, pair, judged = best_times(
        partial(numforest, "diff", *written(folder, BOOK_WORDS, 0.01)),
        partial(numforest, "align", *SHORT_PAIR),
        partial(numforest, "align", "--meaning", *SHORT_PAIR),
        rounds=2,
        warm_up=False,
    )
    route = f"{BOOK_WORDS:,} words, 1% of sentences reworded, with meaning, whole command"
    yield Row(route, ours, pair, "one pair from the shell", within=10)
    yield Row(route, ours, judged, "one pair, with `--meaning`")


def reworded_rows(folder: Path) -> Iterator[Row]:
    tenth, whole = (
        numforest("diff", "--no-meaning", *written(folder, n_words, 1))
        for n_words in (BOOK_WORDS // 10, BOOK_WORDS)
    )
    route = f"{BOOK_WORDS:,} words, every sentence reworded, `--no-meaning`"
    yield Row(
        route, whole.seconds, tenth.seconds, "a tenth", within=12, note=f"{whole.memory}; target: 1.5 GB"
    )


PARTS = {"peers": peer_rows, "edited": edited_rows, "reworded": reworded_rows}


def main() -> None:
    names = [name for name in sys.argv[1:] if name in PARTS] or PARTS
    with tempfile.TemporaryDirectory() as folder:
        print_table("Documents", [row for name in names for row in PARTS[name](Path(folder))])


if __name__ == "__main__":
    main()
