"""One layer of any Hugging Face encoder, as vectors for the word pieces of each token."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from numforest.models.interface import Mapper
from numforest.models.pieces import Pieces, Window, in_groups, windows
from numforest.models.runtime import Encoder
from numforest.text.spelling import signatures

ABOUT_FILE = "about.json"

Split = list[tuple[int, ...]]  # the pieces of each token
# Gives float32[pieces, dimensions] for each of the encoder's inputs.
Run = Callable[[Sequence[list[int]], Mapper], Iterable[np.ndarray]]


class PieceVectors(NamedTuple):
    vectors: np.ndarray  # float32[pieces, dimensions]
    piece_ptr: np.ndarray  # token -> range of pieces

    def by_token(self) -> np.ndarray:
        """Return each token's pieces summed, so that spans pool over pieces."""
        return np.add.reduceat(self.vectors, self.piece_ptr[:-1])


class About(NamedTuple):
    """What a run must know of an encoder without loading torch."""

    layer: int
    joint: bool  # whether a pair is to be read as one input
    positions: int  # how many pieces it reads at once
    digest: str  # of its weights


class Reader:
    """Tokens that the encoder cannot tell apart, such as emoji, get vectors from their spelling."""

    def __init__(self, about: About, pieces: Pieces, run: Run, graphs: str = ""):
        self.layer, self.joint, self.positions, self.digest = about
        self.pieces, self.graphs, self._run = pieces, graphs, run
        self._word_start = pieces.tokenizer.token_to_id("▁")

    def alone(
        self, sentences: Sequence[list[str]], mapper: Mapper = map, window: int = 512
    ) -> Iterator[PieceVectors]:
        """Encode each sentence by itself, a long one in overlapping windows. None may be empty."""
        margin = len(self.pieces.opening)
        room = min(self.positions, window) - margin - len(self.pieces.closing)
        splits = list(map(self._split, sentences))
        covers = [list(windows(list(map(len, split)), room)) for split in splits]
        inputs = [
            self.pieces.frame(split[window.start : window.end])[0]
            for split, cover in zip(splits, covers, strict=True)
            for window in cover
        ]
        states = iter(self._run(inputs, mapper))

        def gather(tokens: list[str], split: Split, cover: list[Window]) -> PieceVectors:
            piece_ptr, kept = _pointers(split), []
            for start, first, last, _ in cover:
                shift = margin - piece_ptr[start]
                kept.append(next(states)[piece_ptr[first] + shift : piece_ptr[last] + shift])
            return self._described(tokens, split, np.concatenate(kept))

        return map(gather, sentences, splits, covers)

    def together(self, pairs: Sequence[tuple[list[str], list[str]]]) -> Iterator[list[PieceVectors]]:
        """Encode each pair as one input or, if that is too long, its two sides alone."""
        splits = [(self._split(source), self._split(target)) for source, target in pairs]
        inputs = [self.pieces.frame(*sides) for sides in splits]
        fitting = iter(self._run([ids for ids, _ in inputs if len(ids) <= self.positions], map))
        for pair, sides, (ids, owners) in zip(pairs, splits, inputs, strict=True):
            if len(ids) > self.positions:
                yield list(self.alone(pair))
                continue
            states = np.split(next(fitting)[np.array(owners) >= 0], _pointers(sides[0])[-1:])
            yield list(map(self._described, pair, sides, states))

    def _split(self, tokens: list[str]) -> Split:
        """Chinese and Japanese have no spaces, so the encoder is shown none between their words."""
        split = list(map(self.pieces.of, tokens))
        for place, (token, pieces) in enumerate(zip(tokens, split, strict=True)):
            if self._starts_blank(pieces) and token and unicodedata.east_asian_width(token[0]) in ("W", "F"):
                split[place] = pieces[1:]
        return split

    def _starts_blank(self, pieces: tuple[int, ...]) -> bool:
        """Whether a token's first piece only marks the start of a word, and says nothing of this one."""
        return pieces[0] == self._word_start and len(pieces) > 1

    def _described(self, tokens: list[str], split: Split, states: np.ndarray) -> PieceVectors:
        blank, piece_ptr = np.array(list(map(self._starts_blank, split))), _pointers(split)
        vectors = np.delete(states, piece_ptr[:-1][blank], axis=0)
        piece_ptr[1:] -= blank.cumsum()
        for token in self.pieces.unread(tokens):
            own = vectors[piece_ptr[token] : piece_ptr[token + 1]]
            letter_pairs = np.unpackbits(signatures([tokens[token]])[0, 1:].view(np.uint8))
            direction = letter_pairs @ _directions(vectors.shape[1])
            own[:] = direction * np.linalg.norm(own[0]) / (np.linalg.norm(direction) or 1)
        return PieceVectors(vectors, piece_ptr)


def _pointers(split: Split) -> np.ndarray:
    return np.cumsum([0, *map(len, split)])


@cache
def _directions(dimensions: int) -> np.ndarray:
    """Return a nearly orthogonal vector for each bit of a spelling's signature."""
    return np.random.RandomState(0).standard_normal((256, dimensions))  # This generator never changes.


def run_converted(encoder: Encoder, inputs: Sequence[list[int]], mapper: Mapper) -> Iterable[np.ndarray]:
    """With an `encoder`, this is a `Run`."""

    def read(group: list[list[int]]) -> list[np.ndarray]:
        return [states for (states,) in encoder.read(list(map(encoder.embed, group)))]

    return in_groups(read, inputs, list(map(len, inputs)), mapper)
