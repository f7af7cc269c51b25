"""Everything that decides an alignment besides its two sides."""

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from numforest.errors import InputError
from numforest.files import FilePath, read_versioned, write_versioned
from numforest.models import is_encoder
from numforest.text.language import parse_languages

FORMAT = 1
_KINDS = {"model": str, "encoder": str, "judge": str, "language": str, "layer": Integral} | dict.fromkeys(
    ("null_cost", "structure_weight", "min_score"), Real
)


@dataclass(frozen=True)
class Settings:
    """None stands for the model's own choice."""

    # Or "multilingual", "lexical", a Hugging Face encoder, or a trained model's folder.
    model: str = "default"
    null_cost: float | None = None  # what leaving a phrase unaligned costs: more gives more links
    structure_weight: float | None = None  # how much the parser's preference counts against the links'
    min_score: float = 0.0  # weaker links are dropped
    best_tree: bool = False  # align the two 1-best trees instead of the forests
    post_process: bool = True  # add the links that the trees forbid
    tokenized: bool = False  # split text at whitespace alone
    layer: int | None = None  # of a Hugging Face encoder
    joint: bool | None = None  # whether such an encoder reads a pair as one input
    encoder: str | None = None  # a folder with a trained model's base encoder, instead of the hub
    meaning: bool = False  # judge whether each pair, and each change, keeps the meaning
    judge: str | None = None  # a folder with the judge, instead of the hub
    language: str | None = None  # of both sides, as "de", or of each, as "en,de"; by default identified

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), _KINDS.get(field.name, bool)
            if value is None and field.default is None:
                continue
            if not isinstance(value, kind):
                raise InputError(f"{field.name} cannot be {value!r}")
            if kind is Real:
                object.__setattr__(self, field.name, number := float(getattr(self, field.name)))
                most = 1 if field.name == "min_score" else 1e6
                if math.isnan(number) or not 0 <= number <= most:
                    raise InputError(f"{field.name} must lie between 0 and {most:,.0f}, not {value}")
        if self.language is not None:
            parse_languages(self.language)

    @classmethod
    def stored(cls, **saved: Any) -> "Settings":
        """Rebuild saved settings. Those older than `language` were tuned on an encoder's last layer."""
        settings = cls(**saved)
        if (
            "language" not in saved
            and "layer" in saved
            and settings.layer is None
            and is_encoder(settings.model)
        ):
            return replace(settings, layer=-1)
        return settings

    def save(self, path: FilePath) -> None:
        write_versioned(path, self, FORMAT)

    @classmethod
    def load(cls, path: FilePath) -> "Settings":
        return read_versioned(path, cls.stored, FORMAT, "settings saved by `numforest tune`")
