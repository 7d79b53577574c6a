"""Mutual-information feature selection with 4- to 16-bit counters, on a microcontroller or a laptop."""

import lazy_loader

from ._core import VERSION

__version__ = VERSION

# The public names are listed in __init__.pyi, and each is imported on first use: the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
