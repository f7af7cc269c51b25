import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from numforest import Aligner, InputError
from numforest.alignment.aligner import Recipe
from numforest.models import cache


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "numforest"


class Converter:
    def __init__(self, content="12345"):
        self.content, self.threads = content, []

    def convert(self, folder):
        self.threads.append(threading.get_ident())
        time.sleep(0.02)
        (folder / "graph").write_text(self.content)

    def load(self, key="key"):
        return cache.converted("model", key, self.convert, lambda folder: int((folder / "graph").read_text()))


def test_of_many_cold_workers_one_converts(home):
    converter = Converter()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: converter.load(), range(4)))
    assert len(converter.threads) == 1 and len(set(results)) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [("graph", "12"), ("graph", "x2345"), ("graph", None), ("manifest.json", "{"), ("manifest.json", None)],
)
def test_a_damaged_entry_is_made_again(home, name, content):
    converter = Converter()
    whole, file = converter.load(), home / "model-key" / name
    file.unlink() if content is None else file.write_text(content)
    assert converter.load() == whole == converter.load() and len(converter.threads) == 2


def test_a_failed_conversion_is_not_kept(home):
    def fail(folder):
        (folder / "graph").write_text("1")
        raise InputError("the hub said 429")

    with pytest.raises(InputError):
        cache.converted("model", "key", fail, str)
    assert Converter().load()[0] == 12345


def test_other_files_have_another_digest(home):
    assert Converter("1").load("a")[1] == Converter("1").load("b")[1] != Converter("2").load("c")[1]


def test_workers_and_journals_compare_the_converted_graphs(monkeypatch):
    aligner = Aligner()
    recipe = Recipe.of(aligner)
    monkeypatch.setattr(aligner.model, "graphs", "0" * 8)
    with pytest.raises(InputError, match="another model or version"):
        recipe.build()
