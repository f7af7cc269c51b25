"""Scoring any system's saved output: Pharaoh lines or JSONL, a line for each gold pair."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from numforest import __version__
from numforest.datasets.spade import SpanLink, read_spade
from numforest.datasets.sts import read_ists
from numforest.datasets.word_corpora import WordLinks, parse_links, read_word_pairs
from numforest.errors import InputError
from numforest.evaluation.metrics import ists_f1
from numforest.evaluation.phrase_scores import score_phrases
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score
from numforest.evaluation.similarity_tasks import CHUNK_TABLE
from numforest.evaluation.tree_tasks import SPADE_TABLE
from numforest.evaluation.word_tasks import WORD_TABLE, gold_sets
from numforest.files import numbered_lines
from numforest.formats.results import FORMAT, check_format
from numforest.text.spans import Span

Lengths = tuple[int, int]
Lines = list[tuple[int, str]]
Item = TypeVar("Item")


def score_files(gold: str, predictions: Sequence[str], by: str = "text") -> Iterator[Row]:
    """Score each file by the metric of the gold's layout, and test each later file against the first."""
    scores_of = _scorer(gold, by)
    first: dict[str, Score] = {}
    for path in predictions:
        lines = list(numbered_lines(path))
        digest = hashlib.sha256("\n".join(line for _, line in lines).encode()).hexdigest()[:12]
        signature = f"numforest {__version__} scoring {Path(path).name} sha256:{digest}"
        for table, name, score in scores_of(path, lines):
            yield Row.of(table, name, path, signature, score, against=first.get(name))
            first.setdefault(name, score)


def _scorer(gold: str, by: str) -> Callable[[str, Lines], list[tuple[str, str, Score]]]:
    """Read the gold once. Return what scores a file's lines, as a table, a set's name and a score each."""
    name = Path(gold).resolve().name
    if Path(gold).is_dir():
        trees = read_spade(gold)
        lengths = [(len(pair.source.tokens), len(pair.target.tokens)) for pair in trees]
        return lambda path, lines: [
            (SPADE_TABLE, f"{name}, by {by}", score_phrases(_read(path, lines, lengths, _phrases), trees, by))
        ]
    if gold.lower().endswith(".wa"):
        chunked = read_ists(gold)
        lengths = [(len(pair.source), len(pair.target)) for pair in chunked]
        return lambda path, lines: [
            (CHUNK_TABLE, name, ists_f1(_read(path, lines, lengths, _words), chunked))
        ]
    pairs = read_word_pairs(gold)
    lengths, sets = [(len(pair.source), len(pair.target)) for pair in pairs], gold_sets(name, pairs)

    def word_scores(path: str, lines: Lines) -> list[tuple[str, str, Score]]:
        links = _read(path, lines, lengths, _words)
        return [(WORD_TABLE, gold_set.name, gold_set.score(links)) for gold_set in sets]

    return word_scores


def _read(
    path: str, lines: Lines, lengths: list[Lengths], read: Callable[[str, Lengths], Item]
) -> list[Item]:
    """A blank Pharaoh line is a pair without links, unless it follows the last pair."""
    filled = [(number, line) for number, line in lines if line.strip()]
    if filled and _is_json(filled[0][1]):
        lines = filled
    else:
        lines = lines[: max(len(lengths), filled[-1][0] if filled else 0)]
    if len(lines) != len(lengths):
        problem = (
            f"has {len(lines)} predictions for {len(lengths)} gold pairs; each pair needs a line, in order"
        )
        raise InputError(problem, path, lines[min(len(lengths), len(lines) - 1)][0] if lines else None)
    items = []
    for (number, line), pair_lengths in zip(lines, lengths, strict=True):
        try:
            items.append(read(line, pair_lengths))
        except InputError as error:
            raise error.at(path, number) from None
        except KeyError as error:
            raise InputError(f"the record lacks {error}", path, number) from None
        except (ValueError, TypeError, RecursionError):
            raise InputError("this is not a JSON record of links", path, number) from None
    return items


def _is_json(line: str) -> bool:
    return line.lstrip().startswith("{")


def _record(line: str, lengths: Lengths) -> dict[str, Any]:
    if not _is_json(line):
        raise InputError("phrase links are scored from JSONL, as `numforest align --format jsonl` writes it")
    record = json.loads(line)
    check_format(record.get("format", FORMAT), FORMAT)
    if record.get("status") == "error":
        logging.getLogger("numforest").warning(
            "Pair %r failed, and counts as having no links.", record.get("id")
        )
        return record
    for side, length in zip(("source", "target"), lengths, strict=True):
        tokens = record[side].get("tokens") if isinstance(record.get(side), dict) else None
        if tokens is not None and len(tokens) != length:
            raise InputError(
                f"the {side} has {len(tokens)} tokens and the gold {length}; align with --tokenized"
            )
    return record


def _words(line: str, lengths: Lengths) -> WordLinks:
    if _is_json(line):
        line = " ".join(f"{i}-{j}" for i, j in _record(line, lengths)["word_links"])
    sure, possible = parse_links(line, *lengths)
    return sure | possible


def _phrases(line: str, lengths: Lengths) -> set[SpanLink]:
    record = _record(line, lengths)

    def span(bounds: Any, side: int) -> Span:
        start, end = bounds
        if not (type(start) is type(end) is int and 0 <= start < end <= lengths[side]):
            raise InputError(f"{bounds} is not a span of a sentence of {lengths[side]} tokens")
        return Span(start, end)

    return {
        *((span(link["source"], 0), span(link["target"], 1)) for link in record["links"]),
        *((span(bounds, 0), None) for bounds in record["unaligned"]["source"]),
        *((None, span(bounds, 1)) for bounds in record["unaligned"]["target"]),
    }
