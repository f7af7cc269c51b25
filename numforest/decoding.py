"""Which encoding a user's bytes are in, or which kind of binary file they are. chardet tells both."""

from typing import NamedTuple

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows and its spreadsheets save, by region.
_CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1258)), "cp932", "gb18030", "big5", "cp949"]
# A few accents in English text fit any Latin code page about equally well; real Hungarian leads by 0.2.
_HEAD_START = {"cp1252": 0.05}


class Content(NamedTuple):
    encoding: str | None  # None for a binary file
    media_type: str


def identify(sample: bytes) -> Content:
    """Tell what a file is from a sample of its bytes."""
    import chardet

    guesses = chardet.detect_all(
        _without_stray_bytes(sample),
        ignore_threshold=True,
        compat_names=False,
        include_encodings=_UNICODE + _CODE_PAGES,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))
    media_type = best["mime_type"] or "application/octet-stream"
    if media_type == "application/octet-stream" and b"\0" not in sample:  # text with terminal escapes
        return Content("utf-8", "text/plain")
    return Content(best["encoding"], media_type)


def is_plain_ascii(sample: bytes) -> bool:
    """Whether `sample` is text that reads the same in every encoding."""
    return sample.isascii() and b"\0" not in sample and not sample.startswith(b"%PDF-")


def _without_stray_bytes(sample: bytes) -> bytes:
    """One damaged byte would have a UTF-8 file taken for a code page, and garble its every accent."""
    sound = sample.decode(errors="ignore").encode()
    n_in_accents = len(sound) - len(sound.decode("ascii", "ignore"))
    return sound if n_in_accents > len(sample) - len(sound) else sample
