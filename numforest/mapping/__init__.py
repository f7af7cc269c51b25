"""The cheapest constrained mapping between two forests: arrays in, arrays out."""

from numforest.mapping.layout import table_bytes
from numforest.mapping.pairwise import pairwise_distances
from numforest.mapping.post import post_process
from numforest.mapping.solve import Mapping, map_forests

__all__ = ["Mapping", "map_forests", "pairwise_distances", "post_process", "table_bytes"]
