"""Other ways to pair sentences and to check claims, scored as ours are."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from numforest import Aligner
from numforest.cli.progress import track
from numforest.datasets.claims import QAGS_SETS, Summary, qags_corpus, wice_corpus
from numforest.datasets.documents import Link, LinkedDocuments
from numforest.documents.reading import read_documents
from numforest.evaluation import document_tasks as tasks
from numforest.evaluation.report import Row
from numforest.models.interface import Mapper
from numforest.models.judge import ENTAILS, Judge

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LARGEST_GROUP = 5  # sentalign's default of 8 takes several times as long.
_BATCH = 32

Pairer = Callable[[LinkedDocuments], set[Link]]


class MeanPooled:
    """all-MiniLM-L6-v2 as sentence-transformers runs it, in batches by length, but in 16 bits for speed."""

    def __init__(self) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        self.model = AutoModel.from_pretrained(MINILM, dtype=torch.bfloat16).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(MINILM)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        order = np.argsort(list(map(len, texts)))
        vectors = np.empty((len(texts), self.model.config.hidden_size), np.float32)
        for start in range(0, len(texts), _BATCH):
            batch = order[start : start + _BATCH]
            inputs = self.tokenizer(
                [texts[k] for k in batch], padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            with torch.inference_mode():
                sums = (
                    self.model(**inputs).last_hidden_state.float() * inputs.attention_mask[..., None]
                ).sum(1)
            vectors[batch] = torch.nn.functional.normalize(sums).numpy()
        return vectors


def jaccard_links(pair: LinkedDocuments) -> set[Link]:
    """Link each sentence to its best partner by the Jaccard index of their words, if that is over 0.2."""
    old, new = ([set(re.findall(r"\w+", text.lower())) for text in side] for side in (pair.old, pair.new))
    table = np.array([[len(a & b) / (len(a | b) or 1) for b in new] for a in old]).reshape(len(old), len(new))
    return _best_partners(table, 0.2)


def _best_partners(table: np.ndarray, least: float) -> set[Link]:
    if not table.size:
        return set()
    links = {*enumerate(table.argmax(axis=1).tolist())} | {
        (i, j) for j, i in enumerate(table.argmax(axis=0).tolist())
    }
    return {link for link in links if table[link] > least}


def sentalign_links(encoder: MeanPooled, pair: LinkedDocuments) -> set[Link]:
    from sentalign import sentalign

    if not (pair.old and pair.new):
        return set()
    blocks = sentalign(pair.old, pair.new, encoder, alignment_max_size=LARGEST_GROUP).alignments
    return {link for block in blocks for link in product(block.src_indices, block.tgt_indices)}


def pairing_rows(data: Path, split: str) -> Iterator[Row]:
    """sentalign cannot cross links, so it is not run where sentences were moved."""
    encoder = MeanPooled()
    signature = f"sentalign {version('sentalign')} {MINILM} bf16 groups of {LARGEST_GROUP}"
    for corpus in tasks.PAIRING_CORPORA:
        for number, (name, pairs) in enumerate(tasks.pairing_sets(data, corpus, split).items()):
            score = tasks.link_score(list(map(jaccard_links, pairs)), pairs)
            yield Row.of(
                tasks.PAIRING_TABLE, name, "Jaccard", "word sets, best partner both ways, over 0.2", score
            )
            if not number:
                found = [sentalign_links(encoder, pair) for pair in track(pairs, f"of {name}")]
                yield Row.of(
                    tasks.PAIRING_TABLE, name, "sentalign", signature, tasks.link_score(found, pairs)
                )


def judged_by_sentence(judge: Judge, summary: Summary, mapper: Mapper = map) -> list[float]:
    """Read each sentence of the summary against each of the article, and keep the best, as SummaC does."""
    (article,) = read_documents(summary.article)
    readings = [(text, claim) for claim in summary.sentences for text in article.texts]
    return judge.read(readings, mapper)[:, ENTAILS].reshape(len(summary.sentences), -1).max(axis=1).tolist()


def judge_rows(data: Path, split: str) -> Iterator[Row]:
    judge = Aligner().judge
    for key, name in QAGS_SETS.items():
        summaries = qags_corpus(data, key, split)
        supports = [
            support
            for summary in track(summaries, "articles")
            for support in judged_by_sentence(judge, summary)
        ]
        gold = [label for summary in summaries for label in summary.supported]
        score = tasks.support_score(supports, [support > 0.5 for support in supports], gold)
        system = "the judge on every sentence"
        yield Row.of(tasks.SUPPORT_TABLE, f"QAGS {name} {split}", system, f"judge={judge.fingerprint}", score)


def cite_right_rows(data: Path, split: str) -> Iterator[Row]:
    """Each row gives cite-right whichever score, or number of citations, does best on that very set."""
    from cite_right import CitationConfig, SimpleTokenizer, align_citations

    encoder, signature = MeanPooled(), f"cite-right {version('cite-right')} {MINILM} bf16"

    class Embedder:
        def encode(self, texts: Sequence[str]) -> list[list[float]]:
            return encoder.encode(texts).tolist()

    def cite(claim: str, sources: list[str]) -> tuple[list[Any], bool]:
        config = CitationConfig(top_k=5, min_answer_coverage=0.05)
        spans = align_citations(claim, sources, config=config, embedder=Embedder())
        citations = sorted(
            (found for span in spans for found in span.citations), key=lambda found: -found.score
        )
        return citations, all(span.status == "supported" for span in spans)

    def row(table: str, name: str, *scores: Any) -> Row:
        return Row.of(table, name, "cite-right", signature, max(scores, key=lambda score: score.value))

    for key, name in QAGS_SETS.items():
        summaries = qags_corpus(data, key, split)
        cited = [cite(claim, [s.article]) for s in track(summaries, "articles") for claim in s.sentences]
        gold = [label for summary in summaries for label in summary.supported]
        measures = (lambda found: found.score, lambda found: found.components["answer_coverage"])
        supports = (
            [max(map(measure, citations), default=0) for citations, _ in cited] for measure in measures
        )
        scores = (tasks.support_score(own, [verdict for _, verdict in cited], gold) for own in supports)
        yield row(tasks.SUPPORT_TABLE, f"QAGS {name} {split}", *scores)

    claims = tasks.evidence_claims(data, split)
    ranked = [[found.source_index for found in cite(c.claim, c.source)[0]] for c in track(claims, "claims")]
    scores = (tasks.evidence_score([set(numbers[:k]) for numbers in ranked], claims) for k in range(1, 6))
    yield row(tasks.EVIDENCE_TABLE, f"WiCE {split}", *scores)

    # It marks no tokens, so those count as unsupported that its citations do not hold.
    def uncited(claim: str, citations: list[Any]) -> list[tuple[int, int]]:
        tokenizer = SimpleTokenizer()
        held = {token for found in citations for token in tokenizer.tokenize(found.evidence).token_ids}
        words = tokenizer.tokenize(claim)
        return [
            span for token, span in zip(words.token_ids, words.token_spans, strict=True) if token not in held
        ]

    claims = wice_corpus(data, split, "non_supported_tokens")
    found = [(c.claim, cite(c.claim, c.source)[0]) for c in track(claims, "claims")]
    scores = (
        tasks.token_score([uncited(claim, own[:k]) for claim, own in found], claims) for k in range(1, 6)
    )
    yield row(tasks.TOKEN_TABLE, f"WiCE {split}", *scores)


PEERS = {"sentalign": pairing_rows, "judge": judge_rows, "cite-right": cite_right_rows}
