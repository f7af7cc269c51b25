"""Fetching many small files from a server that limits its rate."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from numforest.errors import InputError
from numforest.saving import draft_of

MAX_BYTES = 64 << 20
RETRIES, BACKOFF_SECONDS = 6, 1.0  # The waits double.
_AT_ONCE = 4


class _Retry(Retry):
    def sleep_for_retry(self, response: Any) -> bool:
        if seconds := self.get_retry_after(response):
            logging.getLogger("numforest").warning("  The server asks for a pause of %.0f s.", seconds)
        return super().sleep_for_retry(response)


def fetch_all(urls: Sequence[str], kept: Path) -> list[bytes]:
    """Return what each URL holds. Whatever arrives stays in the folder `kept`, for a run after a failure."""
    retry = _Retry(RETRIES, backoff_factor=BACKOFF_SECONDS, status_forcelist=(408, 429, 500, 502, 503, 504))
    # Unlike an executor's threads, a pool's do not hold up Ctrl-C while they wait.
    with requests.Session() as session, ThreadPool(_AT_ONCE) as pool:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        return list(pool.imap(partial(_fetch_once, session, kept), urls))


def discard(urls: Sequence[str], kept: Path) -> None:
    for url in urls:
        _place(url, kept).unlink(missing_ok=True)
    with suppress(OSError):
        kept.rmdir()


def _place(url: str, kept: Path) -> Path:
    return kept / hashlib.sha256(url.encode()).hexdigest()


def _fetch_once(session: requests.Session, kept: Path, url: str) -> bytes:
    if not (place := _place(url, kept)).exists():
        content = _fetch(session, url)
        kept.mkdir(parents=True, exist_ok=True)
        with draft_of(place) as draft:
            draft.write_bytes(content)
    return place.read_bytes()


def _fetch(session: requests.Session, url: str) -> bytes:
    content = bytearray()
    try:
        with session.get(url, stream=True, timeout=60) as response:
            response.raise_for_status()
            for block in response.iter_content(1 << 16):
                content += block
                if len(content) > MAX_BYTES:
                    raise InputError(f"{url} is larger than any file of the corpora")
    except requests.RequestException as error:
        raise InputError(f"could not fetch {url}: {error}") from None
    return bytes(content)
