"""The kernel's slow twin is transformers' own network, in float32."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from llvmlite.binding import get_host_cpu_features

from numforest import Aligner
from numforest.models.export import save_embeddings, save_for_kernel
from numforest.models.judge_network import distance_vectors
from numforest.models.runtime import Encoder
from numforest.models.transformer.weights import is_bert

# Around the edges of four rows, of a run of floats and of a pack, and up to the last position.
LENGTHS = 1, 2, 3, 4, 5, 15, 16, 17, 29, 30, 31, 32, 33, 64, 67, 255, 300
SIZES = {"hidden_size": 128, "intermediate_size": 192, "num_hidden_layers": 2, "vocab_size": 50}
CONFIGS = {
    "bert": {"num_attention_heads": 4, "max_position_embeddings": 300},
    "roberta": {"num_attention_heads": 2, "max_position_embeddings": 302},
    "deberta-v2": {
        "num_attention_heads": 2,
        "max_position_embeddings": 300,
        "position_buckets": 32,
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "pos_att_type": ["p2c", "c2p"],
        "norm_rel_ebd": "layer_norm",
    },
}
MIXTURES = torch.tensor([[0, 0, 1], [0.2, 0.5, 0.3]])


@torch.no_grad()
def converted(kind, folder):
    """Convert a random network into `folder`, and return texts' embeddings and their mixtures in torch."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.1, **SIZES, **CONFIGS[kind])
    network = transformers.AutoModel.from_config(config).eval()
    for parameter in network.parameters():
        if parameter.dim() == 1:
            parameter += 0.2 * torch.randn_like(parameter)
    texts = [0.1 * torch.randn(length, config.hidden_size) for length in LENGTHS]
    states = [network(inputs_embeds=text[None], output_hidden_states=True).hidden_states for text in texts]
    save_embeddings(network, folder)
    save_for_kernel(network, MIXTURES, folder, None if is_bert(config) else distance_vectors(network))
    return [text.numpy() for text in texts], [np.tensordot(MIXTURES, torch.cat(own), 1) for own in states]


def worst_error(found, expected):
    return (np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)).max()


@pytest.mark.parametrize("kind", CONFIGS)
def test_the_kernel_agrees_with_transformers_whatever_shares_the_call(kind, tmp_path):
    texts, expected = converted(kind, tmp_path)
    encoder = Encoder(tmp_path)
    together, backwards = encoder.read(texts), encoder.read(texts[::-1])[::-1]
    firsts = encoder.read(texts, firsts_only=True)
    for k, text in enumerate(texts):
        assert worst_error(together[k], expected[k]) < 0.06
        np.testing.assert_array_equal(together[k], backwards[k])
        np.testing.assert_array_equal(together[k], encoder.read([text])[0])
        np.testing.assert_array_equal(together[k][0, :1], firsts[k][0])


READ_SAVED = """
import pathlib, sys, numpy
from numforest.models.transformer.layers import Layers, Weights
folder = pathlib.Path(sys.argv[1])
texts = list(numpy.load(folder / "texts.npz").values())
numpy.savez(folder / "found.npz", *Layers(Weights.load(folder)).read(texts))
"""


@pytest.mark.parametrize("features", ["", "+avx2,+fma"])
def test_processors_without_vnni_agree_too(features, tmp_path):
    if features and not get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    texts, expected = converted("deberta-v2", tmp_path)
    np.savez(tmp_path / "texts.npz", *texts)
    processor = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features, "NUMBA_BOUNDSCHECK": "0"}
    subprocess.run([sys.executable, "-c", READ_SAVED, tmp_path], env=os.environ | processor, check=True)
    assert max(map(worst_error, np.load(tmp_path / "found.npz").values(), expected)) < 0.06


def test_no_result_depends_on_the_batch_or_the_threads():
    words = "After the late frost , the keeper counted her twelve hives again and found two empty".split()
    texts = [" ".join(words[start:end]) for start in range(3) for end in range(4, len(words))]
    one, two = Aligner(threads=1, language="en"), Aligner(threads=2, language="en")
    for text, sentence in zip(texts, two.prepare(texts), strict=True):
        (alone,) = one.prepare([text])
        np.testing.assert_equal(sentence.features, alone.features)
        np.testing.assert_array_equal(sentence.forest.log_weights, alone.forest.log_weights)
    readings = list(zip(texts[::3], texts[::-3], strict=True))
    alone = np.concatenate([one.judge.read([reading]) for reading in readings])
    np.testing.assert_array_equal(one.judge.read(readings), alone)
