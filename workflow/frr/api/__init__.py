"""The public Python API, for notebooks and scripts. docs/python.md has examples."""

from frr.api.arrays import cross_naming_mean
from frr.api.comparison import side_by_side
from frr.api.export import export_vectors
from frr.api.results import Results, open_study
from frr.api.steering import steer, steer_mentions
from frr.api.unembedding import top_tokens

__all__ = [
    "Results",
    "cross_naming_mean",
    "export_vectors",
    "open_study",
    "side_by_side",
    "steer",
    "steer_mentions",
    "top_tokens",
]
