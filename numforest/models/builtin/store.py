"""A trained model's folder: a versioned JSON configuration beside safetensors weights."""

from dataclasses import dataclass, field
from pathlib import Path

from numforest.files import read_versioned, write_versioned

FORMAT = 2  # Format 1 lacks some fields, whose defaults describe its models.
CONFIG_FILE, WEIGHTS_FILE = "numforest.json", "changes.safetensors"
SHIPPED = Path(__file__).parent / "shipped"


@dataclass
class Config:
    encoder: str  # the base encoder's name on the hub, or its folder
    tags: list[str]
    labels: list[str]  # unary chains from the top down, such as "S VP"; "" is no phrase
    encoder_digest: str = ""  # of the weights that training started from
    meaning_size: int = 384  # the encoder's width
    channels: int = 32  # of the word-link network
    blocks: int = 3
    gist_size: int = 0  # of its vectors of whole sentences; 0 if it learnt no similarity from a teacher
    beam: float = 8.0  # a forest keeps the spans of trees within this of the best
    word_threshold: float = 0.5  # the probability above which two words are linked
    # Logistic regressions on `boxes.describe_cells` and `boxes.describe_boxes`, intercept last.
    word_weights: list[float] = field(default_factory=lambda: [1, 0, 0, 0, 0])
    phrase_weights: list[float] = field(default_factory=lambda: [6, 0, -8, 0, 0, 0, 0, 0, 0, -2])
    weight_power: float = 1.0  # sharpens the network's word weights
    # Similarity is `lower_share` of the less covered side and the rest of the other, read off a curve.
    lower_share: float = 0.5
    similarity_curve: list[list[float]] = field(default_factory=lambda: [[0, 1], [0, 1]])
    null_cost: float = 0.2
    structure_weight: float = 0.05

    def save(self, folder: Path) -> None:
        write_versioned(folder / CONFIG_FILE, self, FORMAT)

    @classmethod
    def load(cls, folder: Path) -> "Config":
        return read_versioned(folder / CONFIG_FILE, cls, FORMAT, "a model's configuration")


def model_folder(name: str) -> Path | None:
    """Return the folder of the trained model that `name` stands for, if it is one."""
    if name == "default":
        return SHIPPED
    return Path(name) if Path(name, CONFIG_FILE).is_file() else None
