"""The judge beside transformers in 32 bits, and what `meaning=True` adds to aligning."""

import torch

from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner
from numforest.datasets.word_corpora import word_corpus
from numforest.models.judge_network import load_pretrained_judge

N_PAIRS = 128
BATCH = 32


def reading_row(pairs: list[tuple[str, str]]) -> Row:
    """The peer gets batches of like length, so that it pads little. Both sides tokenise."""
    judge = Aligner(meaning=True).judge
    network, tokenizer = load_pretrained_judge(None)
    torch.set_num_threads(1)
    by_length = sorted(pairs, key=lambda pair: len(pair[0] + pair[1]))

    @torch.inference_mode()
    def peer() -> None:
        for start in range(0, len(pairs), BATCH):
            premises, hypotheses = map(list, zip(*by_length[start : start + BATCH], strict=True))
            network(**tokenizer(premises, hypotheses, padding=True, return_tensors="pt")).logits.softmax(1)

    def ours() -> None:
        judge._ids.cache_clear()
        judge.read(pairs)

    seconds = [total / len(pairs) for total in best_times(ours, peer, rounds=2, warm_up=False)]
    return Row("one reading, one thread", *seconds, "transformers, batched float32", faster=3)


def main() -> None:
    corpus = word_corpus(DATA, "mtref", "test")[:N_PAIRS]
    pairs = [(" ".join(pair.source), " ".join(pair.target)) for pair in corpus]
    rows = [reading_row(pairs)]
    for meaning in (False, True):
        aligner = Aligner(meaning=meaning)
        aligner.align(*pairs[0]).to_dict()
        (seconds,) = best_times(
            lambda aligner=aligner: [found.to_dict() for found in aligner.align_many(pairs)],
            rounds=2,
            warm_up=False,
        )
        route = f"a pair's record, {'with' if meaning else 'without'} meaning, {aligner.threads} threads"
        rows.append(Row(route, seconds / len(pairs)))
    print_table(f"Meaning: {N_PAIRS} pairs of MTRef test", rows)


if __name__ == "__main__":
    main()
