"""Statuses and markers, with the numbers that they have on the wire."""

OK = 0
BUSY = 1
REPLAY = 2
BAD_CONFIG = 3
NO_ROOM = 4
BAD_ROW = 5
FULL = 6
NOT_HELD = 7
BAD_REQUEST = 8
NO_SESSION = 9

CLASS = 0xFFFF
"""Stands for the class where a feature's index is expected."""
VARIES = 0xFF
"""Stands for a feature's only code once it has shown a second."""


class NoRoom(MemoryError):
    """The job is valid, but larger than its memory or than a table may be."""
