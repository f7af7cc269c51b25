"""XL-WA: word links between English sentences and their translations into ten languages."""

from pathlib import Path

from numforest.datasets.word_corpora import WordPair, read_word_pairs
from numforest.files import FilePath

XL_WA_LANGUAGES = {
    "bg": "Bulgarian",
    "da": "Danish",
    "es": "Spanish",
    "et": "Estonian",
    "hu": "Hungarian",
    "it": "Italian",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ru": "Russian",
    "sl": "Slovene",
}


def xl_wa(data: FilePath, split: str) -> dict[str, list[WordPair]]:
    """Read `dev` or `test`, by the code of the target's language. Every source is English."""
    return {code: read_word_pairs(Path(data, "xl-wa", code, f"{split}.tsv")) for code in XL_WA_LANGUAGES}
