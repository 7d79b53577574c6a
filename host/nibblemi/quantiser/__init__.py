"""From the caller's X and y to codes."""

from .quantiser import Quantiser

__all__ = ["Quantiser"]
