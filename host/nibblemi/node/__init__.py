"""A node in the field, on this computer: the C library in batches, its saved state, and the pooling of many."""

from .fleet import Disagreement, disagreements
from .merging import merge
from .node import Node

__all__ = ["Disagreement", "Node", "disagreements", "merge"]
