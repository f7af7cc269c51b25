import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from itertools import count, islice

import pytest

from numforest import Aligner, Forest, InputError
from numforest.alignment import stream as corpus
from numforest.alignment.aligner import Recipe
from numforest.alignment.stream import chunked, in_order
from tests.runs.corpora import sentence_pairs


@pytest.fixture(scope="module")
def aligner():
    return Aligner("lexical", threads=1)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(corpus, "CHUNK_PAIRS", 4)


@pytest.mark.parametrize(
    "make_executor",
    [
        lambda: ThreadPoolExecutor(3),
        lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")),
    ],
    ids=["threads", "processes"],
)
def test_an_executor_gives_what_a_loop_gives(aligner, make_executor):
    pairs = list(sentence_pairs(30))
    expected = [aligner.align(*pair).to_dict() | {"id": str(n)} for n, pair in enumerate(pairs)]
    with make_executor() as executor:
        assert [alignment.to_dict() for alignment in aligner.align_many(pairs, executor)] == expected


def test_a_bad_pair_keeps_its_place_and_its_id(aligner):
    pairs = [("Bees hum", "Bees buzz")] * 5 + [("word " * 1001, "word"), ("Owls hunt", "Owls", "mine")]
    results = list(aligner.align_many(pairs))
    assert [alignment.id for alignment in results] == ["0", "1", "2", "3", "4", "5", "mine"]
    assert [alignment.status for alignment in results] == ["ok"] * 5 + ["error", "ok"]


def test_a_list_of_sentences_is_not_taken_for_pairs(aligner):
    with pytest.raises(InputError, match="pair 0 is not"):
        list(aligner.align_many(["ab", "cd"]))


@pytest.mark.parametrize(("threaded", "most_read"), [(False, 8), (True, 16)])
def test_an_endless_input_is_read_only_as_far_as_needed(aligner, threaded, most_read):
    numbers = count()
    pairs = ((f"pair {n}", "pair") for n in numbers)
    with ThreadPoolExecutor(2) as executor:
        results = aligner.align_many(pairs, executor if threaded else None, in_flight=3)
        assert [alignment.source.text for alignment in islice(results, 5)] == [f"pair {n}" for n in range(5)]
    assert next(numbers) <= most_read


def test_results_keep_their_order_whichever_finishes_first():
    second_is_done = threading.Event()

    def work(n):
        if n == 2:  # Its thread has finished item 1.
            second_is_done.set()
        assert n or second_is_done.wait(60)
        return n

    with ThreadPoolExecutor(2) as executor:
        assert list(in_order(lambda n: executor.submit(work, n), range(5), lambda: 3)) == [0, 1, 2, 3, 4]


def test_chunks_are_bounded_in_length_and_size():
    assert list(chunked([1, 1, 1, 1, 6, 6, 30, 1], lambda n: n / 10)) == [[1, 1, 1, 1], [6, 6], [30], [1]]


@pytest.mark.parametrize(
    "side", ["word " * 1000, ["word"] * 1000, Forest.flat(["word"] * 1000)], ids=["text", "list", "tree"]
)
def test_a_long_pair_is_delivered_before_the_next_is_read(aligner, side):
    pairs = iter([(side, side), ("a", "b")])
    assert next(aligner.align_many(pairs)).status == "ok"
    assert list(pairs) == [("a", "b")]


def test_a_worker_with_another_model_refuses(aligner):
    recipe = pickle.loads(pickle.dumps(replace(Recipe.of(aligner), signature="numforest 0.0.1")))
    with pytest.raises(InputError, match="another model or version"):
        recipe.align_batch([("a", "b")])


def failing_after(n_pairs):
    yield from [("a", "b")] * n_pairs
    raise ConnectionError


@pytest.mark.parametrize("threaded", [False, True])
@pytest.mark.parametrize(
    ("pairs", "error"),
    [(lambda: [("a", "b")] * 10 + [None], InputError), (lambda: failing_after(10), ConnectionError)],
)
def test_every_pair_before_a_failure_is_delivered(aligner, pairs, error, threaded):
    delivered = []
    with ThreadPoolExecutor(1) as executor, pytest.raises(error):
        delivered.extend(result.id for result in aligner.align_many(pairs(), executor if threaded else None))
    assert delivered == [str(n) for n in range(10)]
