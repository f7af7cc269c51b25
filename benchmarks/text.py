"""Plain text to alignments with the default model, beside SimAlign with as many threads."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from benchmarks.processes import numforest, python
from benchmarks.simalign_peer import ALL_LAYERS
from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner
from numforest.alignment.sides import MOST_TOKENS
from numforest.datasets.word_corpora import word_corpus

BERT = "google-bert/bert-base-uncased"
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


def corpus_rows(aligner: Aligner, pairs: list[tuple[str, str]], folder: Path) -> Iterator[Row]:
    sentences = aligner.prepare(chain.from_iterable(pairs))
    prepared, loop = best_times(
        lambda: finished(map(aligner.align, sentences[::2], sentences[1::2])),
        lambda: finished(aligner.align(*pair) for pair in pairs),
        rounds=2,
    )
    (raw,) = best_times(lambda: finished(aligner.align_many(pairs)), rounds=2, warm_up=False)
    bert, same = (
        simalign_seconds(name, pairs, aligner.threads) for name in (BERT, aligner.model.config.encoder)
    )
    (table := folder / "pairs.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in pairs), encoding="utf-8")
    command = numforest("align", "--pairs", table, "--no-header", "--format", "jsonl")
    size, with_bert = f"{len(pairs)} pairs", "SimAlign, BERT"
    yield Row(f"raw text, {size}, `align_many`", raw, bert, with_bert, faster=10)
    yield Row(f"raw text, {size}, `align_many`", raw, same, "SimAlign, our encoder", faster=2)
    yield Row(f"raw text, {size}, `align` in a loop", loop, bert, with_bert)
    yield Row(f"raw text, {size}, whole command", command.seconds, bert, with_bert, note=command.memory)
    yield Row(f"prepared sentences, {size}, `align` in a loop", prepared, note="no encoding, so no peer")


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
    with tempfile.TemporaryDirectory() as folder:
        rows = [*corpus_rows(aligner, pairs, Path(folder)), *shell_rows(words)]
    print_table(f"Plain text: MTRef test, {aligner.threads} threads each", rows)


if __name__ == "__main__":
    main()
