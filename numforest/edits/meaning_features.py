"""Features of a pair's relation, for a classifier whose aligner judges meaning."""

import numpy as np

from numforest.alignment import Alignment
from numforest.models.judge import CONTRADICTS, ENTAILS
from numforest.text.relations import RELATIONS

MEANING_PREFIX = "meaning: "
_FLAGS = ("number", "name", "negation", "modal", "quantifier", "swap")
# What stands for the readings of a pair that needed none, or that could not be read.
_CERTAINLY_SAME, _UNKNOWN = np.array([[0.99, 0.005, 0.005]] * 2), np.full((2, 3), 1 / 3)


def meaning_features(alignment: Alignment, roles: tuple[str, str]) -> dict[str, float]:
    readings = alignment.meaning.readings if alignment.meaning else None
    if readings is None:
        readings = _CERTAINLY_SAME if alignment.relation == "same" else _UNKNOWN
    features: dict[str, float] = {}
    for premise, reading in zip(roles, readings.tolist(), strict=True):
        for verb, column in (("entails", ENTAILS), ("contradicts", CONTRADICTS)):
            chance = reading[column]
            features[f"the {premise} {verb} the other"] = chance
            features[f"log odds that the {premise} {verb} the other"] = float(
                np.log((chance + 1e-4) / (1.0001 - chance))
            )
    features |= {relation: alignment.relation == relation for relation in RELATIONS}
    flags = {flag for change in alignment.changes for flag in change.flags}
    features |= {f"flag {flag}": flag in flags for flag in _FLAGS}
    return {MEANING_PREFIX + name: value for name, value in features.items()}
