import numpy as np
import pytest
import torch
import transformers

from numforest import Aligner, Forest, InputError
from numforest.models import layers, reader_loading

SOURCE = Forest.from_brackets("(S (NP (DT The) (NN cat)) (VP (VBD dozed)))")
TARGET = Forest.from_brackets("(S (NP (DT The) (JJ old) (NN dog)) (VP (VBD slept)))")


@pytest.mark.parametrize("layer", [0, 1, None])
@pytest.mark.parametrize("joint", [False, True])
def test_costs_are_cosine_distances_of_mean_pooled_pieces(tiny_encoder, joint, layer):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    encoder = transformers.AutoModel.from_pretrained(tiny_encoder)

    def phrase_vectors(side, *token_lists):
        pieces = tokenizer(*token_lists, is_split_into_words=True)
        with torch.no_grad():
            states = encoder(torch.tensor([pieces.input_ids]), output_hidden_states=True).hidden_states
        owners = list(zip(pieces.sequence_ids(), pieces.word_ids(), strict=True))
        forest = SOURCE if token_lists[side] == SOURCE.tokens else TARGET
        rows = [
            [k for k, (s, word) in enumerate(owners) if s == side and a <= word < b] for a, b in forest.spans
        ]
        vectors = torch.stack(
            [states[(2 if joint else 1) if layer is None else layer][0, found].mean(0) for found in rows]
        )
        return torch.nn.functional.normalize(vectors).numpy()

    both = SOURCE.tokens, TARGET.tokens
    left, right = (phrase_vectors(k, *both) if joint else phrase_vectors(0, both[k]) for k in (0, 1))
    (scored,) = Aligner(tiny_encoder, layer=layer, joint=joint).score_pairs([(SOURCE, TARGET)])
    np.testing.assert_allclose(scored.scores.link_costs, (1 - left @ right.T) / 2, atol=1e-5)


@pytest.mark.parametrize("joint", [False, True])
def test_text_beyond_the_window_is_encoded_to_its_end(tiny_encoder, joint):
    forest = Forest.flat(["red", "fox"] * 200 + ["sleeps"])
    assert Aligner(tiny_encoder, joint=joint).align(forest, forest).word_links == [(k, k) for k in range(401)]


def test_a_marker_in_a_users_text_is_text(tiny_encoder):
    pieces = Aligner(tiny_encoder).model.reader.pieces
    assert not set(pieces.of("[SEP]")) & set(pieces.closing)


def test_bad_choices_are_explained(tiny_encoder, tmp_path):
    with pytest.raises(InputError, match=r"layers 0 .* to 2, and no layer 7"):
        Aligner(tiny_encoder, layer=7)
    with pytest.raises(InputError, match="not a folder with an encoder"):
        Aligner(tmp_path)
    with pytest.raises(InputError, match="device 'abacus'"):
        Aligner(tiny_encoder, device="abacus")
    with pytest.raises(InputError, match="--layer and --joint"):
        Aligner("lexical", layer=1)


def test_pickled_weights_are_refused(tiny_encoder, tmp_path):
    encoder = transformers.AutoModel.from_pretrained(tiny_encoder)
    encoder.config.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    torch.save(encoder.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        Aligner(tmp_path)


@pytest.mark.parametrize(
    ("architecture", "joint", "layer"),
    [("BertForMaskedLM", False, 8), ("BertModel", False, 6), ("BertModel", True, 12)],
)
def test_the_default_layer_follows_what_the_encoder_was_trained_for(architecture, joint, layer):
    assert layers.best_layer(transformers.BertConfig(architectures=[architecture]), joint) == layer


@pytest.fixture
def converting(tmp_path, monkeypatch):
    """Even a tiny encoder is converted, into an empty cache."""
    monkeypatch.setattr(reader_loading, "LEAST_BYTES_TO_CONVERT", 0)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)


def test_the_converted_encoder_agrees_with_torch(tiny_encoder, converting):
    sentences = [["The", "cat", "dozed"], ["red", "fox"] * 200]
    fast = reader_loading.load_reader(str(tiny_encoder), 2, None, "cpu")
    slow = layers.Layer.load(str(tiny_encoder), 2, None, None).reader("cpu")
    assert fast.graphs and not slow.graphs
    for found, expected in zip(fast.alone(sentences), slow.alone(sentences), strict=True):
        np.testing.assert_array_equal(found.piece_ptr, expected.piece_ptr)
        np.testing.assert_allclose(found.vectors, expected.vectors, atol=0.02)


def test_an_encoder_that_does_not_export_runs_in_torch(tiny_encoder, converting, monkeypatch, caplog):
    def refuse(*arguments, **options):
        raise RuntimeError("unsupported operator")

    monkeypatch.setattr(layers, "save_as_graph", refuse)
    for _ in range(2):
        reader = reader_loading.load_reader(str(tiny_encoder), 1, None, "cpu")
        assert next(reader.alone([["the", "cat"]])).vectors.shape == (2, 32)
    assert caplog.text.count("does not convert") == 1


def test_another_language_is_not_given_an_english_parse(tiny_encoder):
    for joint in (False, True):
        side = Aligner(tiny_encoder, joint=joint).align(SOURCE, "Der Hund ist alt.").target
        assert side.language == "de" and set(side.tags) == {"X"}


def test_unknown_symbols_are_compared_by_spelling(tiny_encoder):
    source, target = Forest.flat(["☃", "😀"]), Forest.flat(["😡", "☃"])
    assert Aligner(tiny_encoder).align(source, target).word_links == [(0, 1)]
