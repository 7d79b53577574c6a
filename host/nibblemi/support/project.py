"""Where the firmware's sources are."""

from pathlib import Path

# A wheel carries the firmware inside the package; an editable install finds it in the checkout.
_PACKAGED = Path(__file__).parents[1] / "boards/project"
PROJECT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]
LIBRARY = PROJECT / "firmware/lib/nibblemi/src"
