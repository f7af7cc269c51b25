"""Telling a document whose lines were broken at a margin from a file with a sentence on each line."""

import re
from collections.abc import Sequence
from itertools import pairwise

from numforest.tables.headings import ends_sentence

_SENTENCE_BREAK = re.compile(r"[a-z][.!?][\"”)]? +[A-Z]")
_MARGINS = range(40, 133)  # characters
_RAGGEDNESS = 20  # characters by which a full line may fall short of the margin


def is_hard_wrapped(lines: Sequence[str]) -> bool:
    """Whether many lines stop near one margin in mid-sentence, while sentences also end inside lines."""
    lengths = sorted(len(line.rstrip()) for line in lines if line.strip())
    margin = lengths[len(lengths) * 19 // 20] if lengths else 0  # An address may stick out.
    n_broken = sum(
        len(line.rstrip()) > margin - _RAGGEDNESS
        and not ends_sentence([line])
        and following.lstrip()[:1].islower()
        for line, following in pairwise(lines)
    )
    is_common = n_broken >= max(2, len(lengths) / 3)
    return margin in _MARGINS and is_common and any(map(_SENTENCE_BREAK.search, lines))
