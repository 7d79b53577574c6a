"""One reader for every command and for scripts: files in, a Dataset out."""

from .dataset import Dataset, Windowing
from .reading import read
from .windows import window_c, window_features

__all__ = ["Dataset", "Windowing", "read", "window_c", "window_features"]
