"""The pretrained models whose opinions of sentences the built-in model learns, and the notes kept of them."""

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from numforest.models.hub import load_pretrained
from numforest.models.pieces import batches_by_length
from numforest.models.pinned import BASE_ENCODER, SIMILARITY_TEACHER
from numforest.training.loop import NOTES_FILE, Track, fast_arithmetic

BATCH_CHARACTERS = 6000

Texts = tuple[str, ...]  # a sentence, or the two of a pair


class Teachers:
    """Each opinion is noted in `folder` as it is given, so a resumed run asks for none again."""

    def __init__(self, folder: Path, device: torch.device, track: Track):
        self.path, self.device, self.track = folder / NOTES_FILE, device, track
        self._load = cache(self._loaded)

    def similarities(self, pairs: Sequence[tuple[list[str], list[str]]]) -> list[float]:
        """Return how similar each pair is, from 0 to 1, by a model that reads both sentences at once."""
        texts = [(written(source), written(target)) for source, target in pairs]
        return self._ask(SIMILARITY_TEACHER, texts, self._score)[:, 0].tolist()

    def vectors(self, sentences: Sequence[list[str]]) -> np.ndarray:
        """Return each sentence's vector, of length 1, by the encoder as it was before any training."""
        return self._ask(BASE_ENCODER, [(written(sentence),) for sentence in sentences], self._embed)

    def _score(self, texts: list[Texts]) -> torch.Tensor:
        output, _ = self._run(SIMILARITY_TEACHER, transformers.AutoModelForSequenceClassification, texts)
        return output.logits.float().sigmoid()

    def _embed(self, texts: list[Texts]) -> torch.Tensor:
        output, present = self._run(BASE_ENCODER, transformers.AutoModel, texts)
        return torch.nn.functional.normalize((output.last_hidden_state.float() * present[..., None]).sum(1))

    def _run(self, name: str, kind: Any, texts: list[Texts]) -> tuple[Any, torch.Tensor]:
        network, tokenizer = self._load(name, kind)
        batch = tokenizer(*map(list, zip(*texts, strict=True)), padding=True, return_tensors="pt")
        return network(**batch.to(self.device)), batch["attention_mask"]

    def _loaded(self, name: str, kind: Any) -> tuple[Any, Any]:
        network, tokenizer = load_pretrained(name, kind, remedy="train without --data")
        return network.to(self.device), tokenizer

    def _ask(
        self, teacher: str, texts: Sequence[Texts], answer: Callable[[list[Texts]], torch.Tensor]
    ) -> np.ndarray:
        keys = ["\t".join([teacher, *parts]) for parts in texts]
        with closing(sqlite3.connect(self.path)) as notes, torch.no_grad(), fast_arithmetic(self.device):
            notes.execute("CREATE TABLE IF NOT EXISTS opinions (key TEXT PRIMARY KEY, value BLOB)")
            known = dict(notes.execute("SELECT key, value FROM opinions"))
            new = [
                (key, parts) for key, parts in dict(zip(keys, texts, strict=True)).items() if key not in known
            ]
            batches = list(batches_by_length([len("".join(parts)) for _, parts in new], BATCH_CHARACTERS))
            for number in self.track(range(len(batches)), "batches for a teacher"):
                asked = dict(new[k] for k in batches[number])
                values = answer(list(asked.values())).half().cpu().numpy()
                answers = {key: value.tobytes() for key, value in zip(asked, values, strict=True)}
                with notes:
                    notes.executemany("INSERT INTO opinions VALUES (?, ?)", answers.items())
                known |= answers
        return np.array([np.frombuffer(known[key], np.float16) for key in keys], np.float32)


def written(tokens: Sequence[str]) -> str:
    """Join tokens as people write them, which is what the teachers have read."""
    text = re.sub(r" (?=[.,;:!?%)]|n't\b|'(s|re|m|ve|ll|d)\b)|(?<=[($]) ", "", " ".join(tokens))
    return text[:1].upper() + text[1:]
