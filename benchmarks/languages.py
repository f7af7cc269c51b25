"""Translations, from plain text to alignments, beside SimAlign with multilingual BERT and as many threads."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.processes import numforest, python
from benchmarks.simalign_peer import ALL_LAYERS, METHODS, MULTILINGUAL_BERT, UNITS, simalign_links
from benchmarks.text import SIMALIGN_SCRIPT, finished, simalign_seconds
from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner
from numforest.alignment.sides import MOST_TOKENS
from numforest.datasets.translations import xl_wa
from numforest.evaluation import report
from numforest.evaluation.language_tasks import language_rows, pooled_f1

SHORT_PAIR = "The committee approved the plan on Monday .", "Der Ausschuss hat den Plan am Montag gebilligt ."
PAIRS_A_LANGUAGE = 12


def simalign_translation_rows(data: Path, split: str) -> Iterator[report.Row]:
    """SimAlign matches words or subwords. Each language gives it whichever does better on that very set."""
    corpus = xl_wa(data, split)
    links = {code: simalign_links(MULTILINGUAL_BERT, pairs) for code, pairs in corpus.items()}
    peer = f"simalign {version('simalign')} {MULTILINGUAL_BERT} layer {ALL_LAYERS[MULTILINGUAL_BERT]}"
    for method in METHODS:
        scores = {
            code: max((pooled_f1(links[code][method, unit], pairs) for unit in UNITS), key=lambda s: s.value)
            for code, pairs in corpus.items()
        }
        signature = f"{peer} {method} on words or subwords"
        yield from language_rows(scores, split, f"SimAlign {method}, multilingual BERT", signature)


def distinct_pairs() -> list[tuple[str, str]]:
    """The languages share English sentences, and a repeated one would be encoded once, by us alone."""
    chosen: dict[str, str] = {}
    for count, pairs in enumerate(xl_wa(DATA, "test").values(), 1):
        for pair in pairs:
            if len(chosen) < count * PAIRS_A_LANGUAGE:
                chosen.setdefault(" ".join(pair.source), " ".join(pair.target))
    return list(chosen.items())


def corpus_rows(aligner: Aligner) -> Iterator[Row]:
    pairs = distinct_pairs()
    many, loop = best_times(
        lambda: finished(aligner.align_many(pairs)),
        lambda: finished(aligner.align(*pair) for pair in pairs),
        rounds=2,
    )
    peer = simalign_seconds(MULTILINGUAL_BERT, pairs, aligner.threads)
    size = f"raw text, {len(pairs)} pairs, threads: {aligner.threads}"
    yield Row(f"{size}, `align_many`", many, peer, "SimAlign", faster=15)
    yield Row(f"{size}, `align` in a loop", loop, peer, "SimAlign")


def shell_rows() -> Iterator[Row]:
    ours, peer = best_times(
        partial(numforest, "align", *SHORT_PAIR),
        partial(python, "-c", SIMALIGN_SCRIPT, MULTILINGUAL_BERT, *SHORT_PAIR),
        rounds=2,
    )
    yield Row("one pair, whole command", ours, peer, "SimAlign script", faster=2)
    pairs = xl_wa(DATA, "test")["hu"]  # Its words have the most pieces.
    english = " ".join([token for pair in pairs for token in pair.source][:MOST_TOKENS])
    hungarian = " ".join([token for pair in pairs for token in pair.target][:MOST_TOKENS])
    for name, source in (("English and Hungarian", english), ("Hungarian twice", hungarian)):
        longest = numforest("align", "--tokenized", source, hungarian)
        note = f"{longest.memory}; targets: 10 s, 1.5 GB"
        yield Row(f"1,000 tokens a side, {name}, whole command", longest.seconds, note=note)


def main() -> None:
    rows = [*corpus_rows(Aligner()), *corpus_rows(Aligner(threads=1)), *shell_rows()]
    print_table("Translations: XL-WA test, as many threads for each system", rows)


if __name__ == "__main__":
    main()
