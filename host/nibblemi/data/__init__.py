"""One reader for every command and for scripts: files in, a Dataset out.

`sources` finds the files, `formats` turns their bytes into batches of cells, `loading` gathers those into a table, and
the rules of `infer` turn its cells into features, labels and groups."""

from .dataset import Dataset
from .decisions import Decision
from .reading import read
from .windowed import window_features
from .windows import Windowing, window_c

__all__ = ["Dataset", "Decision", "Windowing", "read", "window_c", "window_features"]
