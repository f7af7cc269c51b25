"""SimAlign's word links, computed once and kept as Pharaoh files in the user's cache."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from numforest.datasets.word_corpora import WordLinks, WordPair, parse_links
from numforest.files import numbered_lines

CACHE = Path.home() / ".cache" / "numforest" / "simalign"

# The layer of each encoder: SimAlign's own choice for BERT, and the best on MTRef dev for MiniLM.
LAYERS = {"google-bert/bert-base-uncased": 8, "sentence-transformers/all-MiniLM-L12-v2": 7}
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
ALL_LAYERS = LAYERS | {MULTILINGUAL_BERT: 8}
METHODS = {"argmax": "inter", "itermax": "itermax"}
UNITS = {"words": "word", "subwords": "bpe"}
VARIANTS = [(method, unit) for method in METHODS for unit in UNITS]


def simalign_links(encoder: str, pairs: list[WordPair]) -> dict[tuple[str, str], list[WordLinks]]:
    """Return the links of every pair under each of `VARIANTS`."""
    sides = [(pair.source, pair.target) for pair in pairs]
    inputs = version("simalign"), encoder, ALL_LAYERS[encoder], sides
    folder = CACHE / hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    paths = {variant: folder / f"{'-'.join(variant)}.txt" for variant in VARIANTS}
    if not all(path.exists() for path in paths.values()):
        found = [_align(encoder, pair) for pair in pairs]
        folder.mkdir(parents=True, exist_ok=True)
        for variant, path in paths.items():
            path.write_text(
                "".join(" ".join(f"{i}-{j}" for i, j in links[variant]) + "\n" for links in found)
            )
    return {
        variant: [
            parse_links(line, len(pair.source), len(pair.target))[0]
            for (_, line), pair in zip(numbered_lines(path), pairs, strict=True)
        ]
        for variant, path in paths.items()
    }


@cache
def _load(encoder: str):
    from simalign import SentenceAligner

    aligner = SentenceAligner(encoder, matching_methods="ai", layer=ALL_LAYERS[encoder])
    return aligner, aligner.embed_loader.get_embed_list


def _align(encoder: str, pair: WordPair) -> dict[tuple[str, str], list[tuple[int, int]]]:
    aligner, embed = _load(encoder)
    vectors = embed([pair.source, pair.target])
    aligner.embed_loader.get_embed_list = lambda _: vectors  # One encoder pass serves all four variants.
    links = {}
    for unit, aligner.token_type in UNITS.items():
        found = aligner.get_word_aligns(pair.source, pair.target)
        links |= {(method, unit): found[key] for method, key in METHODS.items()}
    return links
