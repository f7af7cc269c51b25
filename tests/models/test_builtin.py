import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from huggingface_hub.constants import HF_HUB_CACHE
from safetensors.numpy import load_file, save_file

from numforest import Aligner, Forest, InputError, read_forests
from numforest.cli import main
from numforest.models.builtin.accelerator import Accelerator
from numforest.models.builtin.base import load_base
from numforest.models.builtin.inputs import make_input
from numforest.models.builtin.store import CONFIG_FILE, SHIPPED, WEIGHTS_FILE
from numforest.models.builtin.weights import load_network
from numforest.models.hub import load_encoder, pieces_of, weights_digest
from numforest.models.pinned import BASE_ENCODER
from numforest.training.batches import pair_batch
from numforest.training.examples import Pair
from numforest.training.losses import read_pairs

SHORT = Pair("The ferry left early .".split(), "The boat departed ahead of time .".split())
LONG = Pair(*["Nobody on the quay had seen so many gulls before the storm came in .".split()] * 2)


def test_the_shipped_weights_stay_within_25_mb():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 25_000_000


def test_the_exported_graphs_agree_with_torch_on_a_padded_batch():
    network, pieces = load_network(SHIPPED)
    with torch.no_grad():
        alone, beside = (
            read_pairs(network, pair_batch(pairs, pieces, {})).linked.links[0, :5, :7].sigmoid()
            for pairs in ([SHORT], [SHORT, LONG])
        )
    aligner = Aligner()
    np.testing.assert_allclose(alone, beside, atol=1e-4)
    found = aligner.model.scorer.evidence(*aligner.prepare(SHORT[:2])).probabilities
    assert np.abs(found - alone.numpy()).mean() < 0.02


@pytest.mark.parametrize("band_cells", [1, 30, 45, 100])
def test_linking_in_bands_gives_the_tables_of_the_whole_graph(band_cells, monkeypatch):
    aligner = Aligner()
    pair = aligner.prepare([LONG.source, "Before the storm , no one had seen such gulls .".split()])
    whole = aligner.model.scorer.evidence(*pair)
    for module in ("bands", "runtime"):
        monkeypatch.setattr(f"numforest.models.builtin.{module}.BAND_CELLS", band_cells)
    monkeypatch.setattr(aligner.model.runtime, "_link", None)
    banded = aligner.model.scorer.evidence(*pair)
    assert whole.probabilities.max() > 0.9
    np.testing.assert_allclose(banded.probabilities, whole.probabilities, atol=1e-5)
    np.testing.assert_allclose(banded.likeness, whole.likeness, atol=1e-5)


def test_the_batched_reader_agrees_with_the_exported_one():
    runtime = Aligner().model.runtime
    inputs = [make_input(runtime.pieces, tokens) for tokens in (SHORT.source, LONG.source)]
    for fast, batched in zip(
        runtime.read(inputs), Accelerator(SHIPPED, None, "cpu").read(inputs), strict=True
    ):
        for found, expected in zip(fast, batched, strict=True):
            assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected)


def test_another_base_encoder_is_refused(tiny_encoder):
    with pytest.raises(InputError, match="not the weights of sentence-transformers"):
        Aligner(encoder=tiny_encoder)


def test_an_unknown_model_format_is_refused(tmp_path):
    config = json.loads((SHIPPED / CONFIG_FILE).read_text())
    (tmp_path / CONFIG_FILE).write_text(json.dumps(config | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        Aligner(tmp_path)


def test_a_model_of_format_1_has_no_gists_and_still_aligns(tmp_path, monkeypatch):
    expected = Aligner().align(*SHORT[:2])
    config, weights = json.loads((SHIPPED / CONFIG_FILE).read_text()), load_file(SHIPPED / WEIGHTS_FILE)
    config.pop("gist_size", None)
    (tmp_path / CONFIG_FILE).write_text(json.dumps(config | {"format": 1}))
    save_file({name: w for name, w in weights.items() if ".context." not in name}, tmp_path / WEIGHTS_FILE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
    found = Aligner(tmp_path).align(*SHORT[:2])
    assert found.word_links == expected.word_links and found.similarity > 0.3


def test_damaged_weights_are_refused(tmp_path):
    shutil.copy(SHIPPED / CONFIG_FILE, tmp_path)
    (tmp_path / "changes.safetensors").write_text("not weights")
    with pytest.raises(InputError, match="safetensors: damaged"):
        Aligner(tmp_path)


def test_without_the_hub_or_a_cached_copy_the_ways_out_are_named(tmp_path):
    bare = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    command = [sys.executable, "-m", "numforest", "align", "Rain fell.", "It rained."]
    done = subprocess.run(command, env=os.environ | bare, capture_output=True, text=True)
    assert done.returncode != 0
    assert (
        "--encoder DIR" in done.stderr and "--model lexical" in done.stderr and "Traceback" not in done.stderr
    )


@pytest.mark.parametrize("model", ["default", "lexical"])
def test_a_warm_run_imports_no_torch(model):
    Aligner(model)
    script = f"import sys, numforest; numforest.Aligner({model!r}).align('a', 'b'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numba" in modules and "torch" not in modules


def test_parse_keeps_each_lines_place():
    done = CliRunner().invoke(
        main, ["parse"], input="The dog barked.\n\n" + "word " * 1001 + "\nSnow fell. Shops shut.\n"
    )
    first, blank, refused, last = done.stdout.splitlines()
    assert first == "(S (NP (DT The) (NN dog)) (VP (VBD barked)) (. .))"
    assert blank == refused == "(())"
    assert done.exit_code == 1 and ":3: a side has 1,001 tokens" in done.stderr
    assert [Forest.from_brackets(last).spans[child].tolist() for child in _root_children(last)] == [
        [0, 3],
        [3, 6],
    ]


def _root_children(brackets):
    tree = Forest.from_brackets(brackets)
    return tree.alternatives(tree.root)[0][0]


def test_parsed_forests_read_back(tmp_path):
    text = "She watched the man with the telescope on the hill ( twice ) ."
    done = CliRunner().invoke(
        main, ["parse", "--tokenized", "--forest", "-o", str(tmp_path / "out")], input=text
    )
    assert done.exit_code == 0
    (read,), (parsed,) = read_forests(tmp_path / "out"), Aligner().prepare([text.split()])
    assert read.tokens == text.split()
    assert read.tree_count() == parsed.forest.tree_count() > 1


def test_the_bare_encoder_is_the_one_that_transformers_loads():
    (bare, pieces), (encoder, tokenizer) = load_base(), load_encoder(BASE_ENCODER)
    assert weights_digest(bare) == weights_digest(encoder)
    assert pieces.tokenizer.to_str() == pieces_of(tokenizer).tokenizer.to_str()


def test_a_prepared_sentence_is_small_and_keeps_its_vectors():
    aligner, tokens = Aligner(), LONG.source[:-1] + "from the unlit western sea .".split()
    runtime, (sentence,) = aligner.model.runtime, aligner.prepare([tokens])
    assert len(sentence.tokens) == 20 and len(pickle.dumps(sentence)) < 25_000
    (encoded,) = runtime.read([make_input(runtime.pieces, sentence.tokens)])
    np.testing.assert_allclose(
        runtime.in_full(sentence.features.vectors), encoded.vectors, atol=0.005, rtol=0.001
    )
