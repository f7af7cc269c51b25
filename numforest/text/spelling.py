"""How alike two words are in spelling, with no encoder."""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from numforest.compiled import inlined, kernel

SAME, ALIKE, LONGEST_RUN = range(3)
N_CHANNELS = 3

_PLAIN = str.maketrans("‘’`“”–—", "'''\"\"--")
_TREEBANK = {"''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def plain(token: str) -> str:
    """Undo typography and treebank escapes, and remove what does not print."""
    token = unicodedata.normalize("NFKC", token).translate(_PLAIN)
    token = _TREEBANK.get(token.upper(), token)
    return token if token.isprintable() else "".join(filter(str.isprintable, token))


def is_pictograph(character: str) -> bool:
    """Whether it is an emoji or a like symbol. Signs such as ° and ©, which stand for words, come earlier."""
    return character >= "\u2300" and unicodedata.category(character) == "So"


@lru_cache(maxsize=1 << 14)
def _signature(token: str) -> bytes:
    word = plain(token).casefold().strip()
    if not word:
        return bytes(40)
    padded = f" {word} "
    bigrams = 0
    for start in range(len(word) + 1):
        bigrams |= 1 << zlib.crc32(padded[start : start + 2].encode()) % 256
    return blake2b(word.encode(), digest_size=8).digest() + bigrams.to_bytes(32, "little")


def signatures(tokens: Sequence[str]) -> np.ndarray:
    """Return uint64[tokens, 5]: each word's hash, then 256 bits for its letter pairs; zero if invisible."""
    return np.frombuffer(bytearray().join(map(_signature, tokens)), np.uint64).reshape(-1, 5)


@inlined
def _bits(word: np.uint64) -> int:
    count = 0
    while word:  # LLVM turns this loop into one instruction.
        word &= word - np.uint64(1)
        count += 1
    return count


@kernel
def compare_spelling(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return float32[3, n, m] for two sentences' signatures.

    SAME         1 for the same word
    ALIKE        the cosine of the two sets of letter pairs
    LONGEST_RUN  1 where neither word lies in a longer run of copied words; this tells repeats apart
    """
    n, m = len(source), len(target)
    channels = np.zeros((N_CHANNELS, n, m), np.float32)
    run = np.zeros((n + 2, m + 2), np.int32)
    for i in range(n):
        for j in range(m):
            shared = source_size = target_size = 0
            for part in range(1, 5):
                shared += _bits(source[i, part] & target[j, part])
                source_size += _bits(source[i, part])
                target_size += _bits(target[j, part])
            if shared:
                channels[ALIKE, i, j] = shared / np.sqrt(source_size * target_size)
                if source[i, 0] == target[j, 0]:
                    channels[SAME, i, j] = 1
                    run[i + 1, j + 1] = run[i, j] + 1
    source_longest, target_longest = np.zeros(n + 1, np.int32), np.zeros(m + 1, np.int32)
    for i in range(n, 0, -1):
        for j in range(m, 0, -1):
            if run[i, j]:
                run[i, j] = max(run[i, j], run[i + 1, j + 1])
                source_longest[i] = max(source_longest[i], run[i, j])
                target_longest[j] = max(target_longest[j], run[i, j])
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            if run[i, j] and run[i, j] == source_longest[i] and run[i, j] == target_longest[j]:
                channels[LONGEST_RUN, i - 1, j - 1] = 1
    return channels
