"""Word links from the vectors of a pretrained encoder's word pieces.

Nothing here is trained. The settings were chosen on XL-WA dev and, for pairs in one language, on MTRef and
Wiki dev. None depends on a language or a script.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numforest.models.reader import PieceVectors
from numforest.text.spelling import ALIKE, LONGEST_RUN, SAME, compare_spelling, plain, signatures

# The table of piece pairs stays within this many a side: beyond it, a word's last pieces count as one.
MOST_PIECES = 3000

# Two pieces match by their cosine, their whole words' cosine, and their words' spelling.
WORD_SHARE, SPELLING_BONUS = 0.35, 0.1
RUN_BONUS = 0.2  # Of a repeated word's copies, this picks the one in the longest copied run.
# The softmax multiplies matches by the first. The second is the match of "no partner".
SHARPNESS, NO_PARTNER = 14.0, 0.2
# A link makes links near it likelier: the bonus for each step (source, target), and for its opposite.
NEIGHBOUR_BONUS = {
    (0, 1): 0.08,
    (1, 0): 0.08,
    (1, 1): 0.05,
    (1, -1): 0.02,
    (1, 2): 0.03,
    (2, 1): 0.03,
    (2, 2): 0.03,
}
# Far from the diagonal a match counts for less, by this factor times log(1 + tokens away / this many).
DISTANCE_PENALTY, NEAR = 0.1, 10
LEAST_PROBABILITY = 0.4
# Even unrelated sentences have best matches. By the mean of their words' best cosines, such sentences lie
# below the first figure and translations above the second; the least cosine of a link falls in between.
RELATEDNESS, LEAST_COSINE = (0.42, 0.56), (0.62, 0.0)
# The cosines at which two words share none and all of their meaning.
UNLIKE, ALIKE_IN_FULL = 0.2, 0.95


class Words(NamedTuple):
    """What linking needs of one sentence. All vectors have length 1."""

    pieces: np.ndarray  # [pieces, dimensions]
    # Without the sentence's mean vector, which says more about its language than about any word.
    centred_pieces: np.ndarray
    centred_words: np.ndarray  # [tokens, dimensions]
    piece_ptr: np.ndarray  # token -> range of pieces
    signatures: np.ndarray
    is_word: np.ndarray  # not punctuation or a symbol


class WordTables(NamedTuple):
    """Each is [source tokens, target tokens]."""

    probabilities: np.ndarray
    likeness: np.ndarray
    linked: np.ndarray


def describe_words(tokens: list[str], sentences: Sequence[PieceVectors]) -> Words:
    """`sentences` cover the tokens in order."""
    counts = np.concatenate([np.diff(sentence.piece_ptr) for sentence in sentences])
    vectors = np.concatenate([sentence.vectors for sentence in sentences])
    # The 2 keeps a lone word from becoming zero.
    centred = np.concatenate([own - own.sum(axis=0) / (len(own) + 2) for own, _ in sentences])
    if len(vectors) > MOST_PIECES:
        most = MOST_PIECES // len(counts)
        place_in_word = np.arange(len(vectors)) - (counts.cumsum() - counts).repeat(counts)
        starts = np.flatnonzero(place_in_word < most)
        vectors, centred = np.add.reduceat(vectors, starts), np.add.reduceat(centred, starts)
        counts = np.minimum(counts, most)
    piece_ptr = np.cumsum([0, *counts])
    return Words(
        pieces=_unit_rows(vectors),
        centred_pieces=_unit_rows(centred),
        centred_words=_unit_rows(np.add.reduceat(centred, piece_ptr[:-1])),
        piece_ptr=piece_ptr,
        signatures=signatures(tokens),
        is_word=np.array([token.isalnum() or any(map(str.isalnum, plain(token))) for token in tokens]),
    )


def link_words(source: Words, target: Words, same_language: bool) -> WordTables:
    """Link two words when a piece of each prefers the other's, so that a compound gets several links."""
    spelling = compare_spelling(source.signatures, target.signatures)
    cosines = _best_of_pieces(source.pieces @ target.pieces.T, source, target)
    piece_matches = (1 - WORD_SHARE) * (source.centred_pieces @ target.centred_pieces.T)
    word_matches = WORD_SHARE * (source.centred_words @ target.centred_words.T)
    word_matches += SPELLING_BONUS * spelling[ALIKE] ** 2 + RUN_BONUS * spelling[LONGEST_RUN]
    word_matches -= DISTANCE_PENALTY * np.log1p(_off_diagonal(*cosines.shape) / NEAR)
    probabilities = _probabilities(piece_matches, word_matches, source, target)
    probabilities = _probabilities(piece_matches, word_matches + _support(probabilities), source, target)

    relatedness = (cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2
    possible = cosines > np.interp(relatedness, RELATEDNESS, LEAST_COSINE)
    possible &= source.is_word[:, None] == target.is_word
    possible &= (source.signatures[:, :1] != 0) & (target.signatures[:, 0] != 0)  # Both print.
    linked = possible & (probabilities > LEAST_PROBABILITY)
    if same_language:
        linked = _copies_alone(linked, probabilities, spelling[SAME] > 0)
    else:
        linked |= possible & (_joining(linked, probabilities) | _joining(linked.T, probabilities.T).T)
    likeness = ((cosines - UNLIKE) / (ALIKE_IN_FULL - UNLIKE)).clip(spelling[SAME], 1)
    return WordTables(probabilities * possible, likeness, linked)


def _probabilities(
    piece_matches: np.ndarray, word_matches: np.ndarray, source: Words, target: Words
) -> np.ndarray:
    """Return, for each word pair's best pieces, the geometric mean of a softmax each way."""
    by_piece = word_matches.repeat(np.diff(source.piece_ptr), 0).repeat(np.diff(target.piece_ptr), 1)
    odds = np.exp(SHARPNESS * (piece_matches + by_piece - NO_PARTNER))
    odds /= np.sqrt(1 + odds.sum(axis=0)) * np.sqrt(1 + odds.sum(axis=1, keepdims=True))
    return _best_of_pieces(odds, source, target)


def _off_diagonal(n: int, m: int) -> np.ndarray:
    """Return how many tokens each pair is from where it would lie if the two sides ran in step."""
    source_place, target_place = ((np.arange(size, dtype=np.float32) + 0.5) / size for size in (n, m))
    return abs(source_place[:, None] - target_place) * ((n + m) / 2)


def _support(probabilities: np.ndarray) -> np.ndarray:
    """Return each word pair's bonus from its neighbours. The two starts and the two ends count as links."""
    n, m = probabilities.shape
    framed = np.zeros((n + 4, m + 4), np.float32)
    framed[2:-2, 2:-2] = probabilities
    framed[1, 1] = framed[-2, -2] = 1
    support = np.zeros_like(probabilities)
    for (down, across), bonus in NEIGHBOUR_BONUS.items():
        after, before = framed[2 + down :, 2 + across :], framed[2 - down :, 2 - across :]
        support += bonus * (after[:n, :m] + before[:n, :m])
    return support


def _copies_alone(linked: np.ndarray, probabilities: np.ndarray, same: np.ndarray) -> np.ndarray:
    """A copied word keeps no other link, which would hide that the word beside it was added or dropped."""
    is_best = probabilities.argmax(axis=0) == np.arange(len(linked))[:, None]
    is_best &= probabilities.argmax(axis=1)[:, None] == np.arange(linked.shape[1])
    copies = linked & same & is_best
    return copies | (linked & ~copies.any(axis=0) & ~copies.any(axis=1, keepdims=True))


def _joining(linked: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """An unlinked source word, such as an article, joins the next word's link if it likes none better."""
    joining = np.zeros_like(linked)
    alone = np.flatnonzero(~linked[:-1].any(axis=1))
    favourite = probabilities[alone].argmax(axis=1)
    joining[alone, favourite] = linked[alone + 1, favourite]
    return joining


def _best_of_pieces(table: np.ndarray, source: Words, target: Words) -> np.ndarray:
    by_source_word = np.maximum.reduceat(table, source.piece_ptr[:-1], axis=0)
    return np.maximum.reduceat(by_source_word, target.piece_ptr[:-1], axis=1)


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-9))
