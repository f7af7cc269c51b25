import numpy as np
import pytest
import torch

from numforest import Aligner, InputError
from numforest.models.judge import CONTRADICTS, ENTAILS, NEUTRAL, load_judge
from numforest.models.judge_network import LABELS, BatchedJudge, load_pretrained_judge

READINGS = [
    ("A man is playing a guitar.", "A person is playing an instrument."),
    ("She bought a car.", "She bought a red car."),
    # Long enough for distances that share a bucket.
    ("The keeper counted the hives again before the frost. " * 16 + "Profits rose.", "Profits fell."),
]


def test_both_runtimes_agree_with_transformers():
    pretrained, tokenizer = load_pretrained_judge(None)
    batch = tokenizer(*map(list, zip(*READINGS, strict=True)), padding=True, return_tensors="pt")
    with torch.no_grad():
        scores = pretrained(**batch).logits[:, [pretrained.config.label2id[label] for label in LABELS]]
    inputs = [tokenizer(*reading).input_ids for reading in READINGS]
    np.testing.assert_allclose(BatchedJudge(None, "cpu").scores(inputs), scores, atol=0.01)
    found = load_judge().read(READINGS)
    np.testing.assert_allclose(found, scores.softmax(1), atol=0.1)
    assert found.argmax(axis=1).tolist() == [ENTAILS, NEUTRAL, CONTRADICTS]


def test_a_reading_past_the_window_is_refused_and_never_cut():
    assert not load_judge().fits("word " * 600, "word")
    with pytest.raises(InputError, match="604 pieces"):
        load_judge().read([("word " * 600, "word")])


def test_a_folder_with_another_network_is_refused(tiny_encoder):
    with pytest.raises(InputError, match=r"weights are incomplete|not the weights"):
        Aligner("lexical", meaning=True, judge=tiny_encoder).align("Bees hum.", "Bees buzz.")
