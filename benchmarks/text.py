"""Plain text to alignments with the default model, beside SimAlign with as many threads."""

import pickle
import tempfile
import tracemalloc
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from benchmarks.inputs import news_pairs, write_table
from benchmarks.processes import numforest, python
from benchmarks.simalign_peer import ALL_LAYERS
from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner
from numforest.alignment.sides import MOST_TOKENS
from numforest.datasets.word_corpora import word_corpus

BERT = "google-bert/bert-base-uncased"
N_PAIRS, N_NEWS_PAIRS = 256, 128  # The peer takes a tenth of a second for each.
SHORT_PAIR = "The committee approved the plan on Monday .", "On Monday the plan was accepted by the board ."
SIMALIGN_SCRIPT = (
    "import sys, simalign; aligner = simalign.SentenceAligner(sys.argv[1], matching_methods='a');"
    "print(aligner.get_word_aligns(sys.argv[2].split(), sys.argv[3].split()))"
)


def finished(alignments) -> list:
    return [(alignment.links, alignment.word_links, alignment.similarity) for alignment in alignments]


def simalign_seconds(encoder: str, pairs: list[tuple[str, str]], threads: int) -> float:
    import torch
    from simalign import SentenceAligner

    torch.set_num_threads(threads)
    align = SentenceAligner(encoder, matching_methods="a", layer=ALL_LAYERS[encoder]).get_word_aligns
    align(*SHORT_PAIR)
    return best_times(lambda: [align(*pair) for pair in pairs], rounds=1, warm_up=False)[0]


def distinct(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Leave out pairs that repeat a sentence, which would be encoded once, by us alone."""
    seen: set[str] = set()
    for pair in pairs:
        if seen.isdisjoint(pair):
            seen.update(pair)
            yield pair


def stream_rows(aligner: Aligner, name: str, pairs: list[tuple[str, str]], target: float) -> list[Row]:
    (ours,) = best_times(lambda: finished(aligner.align_many(pairs)), rounds=2)
    bert, same = (
        simalign_seconds(encoder, pairs, aligner.threads) for encoder in (BERT, aligner.model.config.encoder)
    )
    route = f"{name}, {len(pairs)} pairs, `align_many`"
    return [
        Row(route, ours, bert, "SimAlign, BERT", faster=target),
        Row(route, ours, same, "SimAlign, our encoder", faster=4.5),
    ]


def corpus_rows(aligner: Aligner, pairs: list[tuple[str, str]], folder: Path) -> Iterator[Row]:
    with_bert, with_same = stream_rows(aligner, "MTRef", pairs, target=20)
    yield from (with_bert, with_same)
    sentences = aligner.prepare(chain.from_iterable(pairs))
    prepared, loop = best_times(
        lambda: finished(map(aligner.align, sentences[::2], sentences[1::2])),
        lambda: finished(aligner.align(*pair) for pair in pairs),
        rounds=2,
        warm_up=False,
    )
    command = numforest("align", "--pairs", write_table(folder / "pairs.tsv", pairs), "--format", "jsonl")
    peer = with_bert.peer, with_bert.peer_name
    yield Row("the same, `align` in a loop", loop, *peer)
    yield Row("the same, whole command", command.seconds, *peer, note=command.memory)
    yield Row("the same, prepared, `align` in a loop", prepared, note="no encoding, so no peer")


def prepared_row(aligner: Aligner, texts: list[str]) -> Row:
    """The size is all the memory that a list of prepared sentences keeps, Python's objects included."""
    (seconds,) = best_times(lambda: aligner.prepare(texts), rounds=1, warm_up=False)
    tracemalloc.start()
    sentences = aligner.prepare(texts)
    held = tracemalloc.get_traced_memory()[0] / 1000 / len(texts)
    tracemalloc.stop()
    pickled = sum(len(pickle.dumps(sentence)) for sentence in sentences) / 1000 / len(texts)
    tokens = sum(len(sentence.tokens) for sentence in sentences) / len(texts)
    note = f"{tokens:.0f} tokens; {held:.1f} kB in memory, {pickled:.1f} kB pickled; target: 25 kB"
    return Row("a prepared sentence of MTRef", seconds / len(texts), note=note)


def shell_rows(words: list[str]) -> Iterator[Row]:
    ours, peer, lexical, usage = best_times(
        partial(numforest, "align", *SHORT_PAIR),
        partial(python, "-c", SIMALIGN_SCRIPT, BERT, *SHORT_PAIR),
        partial(numforest, "align", "--model", "lexical", *SHORT_PAIR),
        partial(numforest, "--help"),
        rounds=2,
    )
    yield Row("one pair, whole command", ours, peer, "SimAlign script", faster=2)
    yield Row("one pair, `--model lexical`", lexical, note="target: 1.5 s")
    yield Row("`numforest --help`", usage, note="target: 0.3 s")
    longest = numforest("align", "--tokenized", *(" ".join(side[:MOST_TOKENS]) for side in words))
    yield Row(
        "1,000 tokens a side, whole command", longest.seconds, note=f"{longest.memory}; targets: 10 s, 1.5 GB"
    )
    refusal = numforest(
        "align", "--tokenized", *(" ".join(side[: MOST_TOKENS + 1]) for side in words), status=3
    )
    yield Row("1,001 tokens a side, refused", refusal.seconds, note="target: 2 s")


def main() -> None:
    corpus, aligner = word_corpus(DATA, "mtref", "test"), Aligner()
    pairs = [(" ".join(pair.source), " ".join(pair.target)) for pair in corpus]
    words = [" ".join(side).split() for side in zip(*pairs, strict=True)]
    unrepeated = list(distinct(pairs))
    sample = unrepeated[:: max(1, len(unrepeated) // N_PAIRS)][:N_PAIRS]
    news = distinct(news_pairs(2 * N_NEWS_PAIRS))
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            *corpus_rows(aligner, sample, Path(folder)),
            *stream_rows(aligner, "MSRP", list(islice(news, N_NEWS_PAIRS)), target=18),
            prepared_row(aligner, list(chain.from_iterable(sample))),
            *shell_rows(words),
        ]
    print_table(f"Plain text: MTRef test and MSRP, {aligner.threads} threads each", rows)


if __name__ == "__main__":
    main()
