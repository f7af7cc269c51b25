"""The judge: a pretrained entailment model, which says whether one text follows from another."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from numforest.errors import TooLargeError
from numforest.models.cache import converted
from numforest.models.interface import Mapper
from numforest.models.pieces import Pieces, in_groups
from numforest.models.pinned import JUDGE, PINNED

ENTAILS, NEUTRAL, CONTRADICTS = range(3)
WINDOW = 512  # the most pieces in one reading
VERDICT_FILE = "verdict.onnx"


class _Files:
    def __init__(self, folder: Path):
        # The lexical model starts sooner without it.
        from numforest.models.runtime import TOKENIZER_FILE, Encoder, Graph

        self.pieces = Pieces.load(folder / TOKENIZER_FILE)
        self.encoder, self.verdict = Encoder(folder), Graph(folder / VERDICT_FILE)


class Judge:
    """`copy` is a folder to read instead of the hub. A *reading* is one premise with one hypothesis."""

    def __init__(self, copy: str | None, device: str):
        from numforest.models.runtime import conversion_key, runs_in_torch

        def convert(destination: Path) -> None:
            from numforest.models.judge_network import export

            export(copy, destination, VERDICT_FILE)

        self._batched = None
        if runs_in_torch(device):
            from numforest.models.judge_network import BatchedJudge

            self._batched = BatchedJudge(copy, device)
        key = conversion_key([Path(__file__).with_name("judge_network.py")], copy)
        self._files, graphs = converted("judge", key, convert, _Files)
        self.fingerprint = f"{PINNED[JUDGE].weights[:8]},graphs={graphs}"
        self._ids = lru_cache(maxsize=1024)(self._split)

    def _split(self, text: str) -> list[int]:
        return self._files.pieces.tokenizer.encode(text, add_special_tokens=False).ids

    def _framed(self, premise: str, hypothesis: str) -> list[int]:
        pieces = self._files.pieces
        return [
            *pieces.opening,
            *self._ids(premise),
            *pieces.between,
            *self._ids(hypothesis),
            *pieces.closing,
        ]

    def fits(self, premise: str, hypothesis: str, room: int = WINDOW) -> bool:
        """Whether a reading takes at most `room` pieces."""
        return len(self._framed(premise, hypothesis)) <= room

    def read(self, readings: Sequence[tuple[str, str]], mapper: Mapper = map) -> np.ndarray:
        """Return float32[readings, 3]: the probabilities of ENTAILS, NEUTRAL and CONTRADICTS.

        On the CPU they run by `mapper`, and none depends on the others.
        """
        inputs = [self._framed(*reading) for reading in readings]
        if (longest := max(map(len, inputs), default=0)) > WINDOW:
            raise TooLargeError(f"a reading has {longest:,} pieces, and the judge takes {WINDOW}")
        if self._batched:
            scores = self._batched.scores(inputs)
        else:
            found = in_groups(self._scores, inputs, list(map(len, inputs)), mapper)
            scores = np.array(list(found), np.float32).reshape(-1, 3)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def _scores(self, inputs: list[list[int]]) -> list[np.ndarray]:
        encoder = self._files.encoder
        firsts = encoder.read(list(map(encoder.embed, inputs)), firsts_only=True)
        return [self._files.verdict(first_piece)[0] for first_piece in firsts]


@lru_cache(maxsize=2)
def load_judge(copy: str | None = None, device: str = "cpu") -> Judge:
    """Return the judge, which holds no state, and so is shared within a process."""
    return Judge(copy, device)
