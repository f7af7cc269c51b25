"""The tree edit model of Heilman and Smith (2010): edits between dependency trees, and pair classifiers."""

from numforest.edits.classifier import Classifier, Decision
from numforest.edits.dependencies import DependencyTree
from numforest.edits.inputs import as_tree, read_tree_files, read_tree_pairs, read_trees
from numforest.edits.search import Edit, EditSequence, commonest_edges, find_edits, tree_kernel

__all__ = [
    "Classifier",
    "Decision",
    "DependencyTree",
    "Edit",
    "EditSequence",
    "as_tree",
    "commonest_edges",
    "find_edits",
    "read_tree_files",
    "read_tree_pairs",
    "read_trees",
    "tree_kernel",
]
