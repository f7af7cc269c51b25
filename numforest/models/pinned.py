"""The pretrained networks that numforest chooses by itself, each at one revision."""

from typing import NamedTuple

BASE_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
JUDGE = "cross-encoder/nli-deberta-v3-xsmall"
SIMILARITY_TEACHER = "cross-encoder/stsb-roberta-base"  # for training alone


class Pin(NamedTuple):
    revision: str  # a commit on the Hugging Face hub
    weights: str  # by `hub.weights_digest`
    vocabulary: str  # by `hub.vocabulary_digest`


PINNED = {
    BASE_ENCODER: Pin("a50ef00143b4d5391434df20ae11632588ac25be", "332d7571ececf550", "31a27d2ae8093eae"),
    MULTILINGUAL_ENCODER: Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "721c4f0ace605086", "f5b1eb09c3c9fab0"
    ),
    SIMILARITY_TEACHER: Pin(
        "d576534b67143e2c70ee9966d7fdbf5835728d13", "f1475715aef68da3", "62353844b71c4f0f"
    ),
    JUDGE: Pin("a150876415327c80daeff35ca6f68f5ed8cf5c24", "42e0e9a9d5e708db", "50513d04a16b6fe0"),
}
