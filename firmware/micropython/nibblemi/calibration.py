"""Edges learned on site, from an even sample of raw rows. Each feature has a run of slots in the `raw` part."""

import struct

from .draws import POSITION, draw_slot
from .portable import Buffer, micropython, ptr8, ptr32, uint
from .status import BAD_ROW, FULL, OK
from .tables import Tables

_SIGN = 0x80000000


def _keys(slots: Buffer, count: int, size: int) -> "list[int]":
    """In ascending order. A key is an integer that sorts as its sample does."""
    keys = list(struct.unpack_from(f"<{count}{'h' if size == 2 else 'i'}", slots))
    if size == 4:
        for slot, key in enumerate(keys):
            if key < 0:
                keys[slot] = -(key + _SIGN)
    keys.sort()
    return keys


def _sample(key: int, size: int) -> bytes:
    if size == 2:
        return struct.pack("<h", key)
    return struct.pack("<I", key if key >= 0 else _SIGN - key)


def _up_to(keys: "list[int]", bound: int) -> int:
    return sum(1 for key in keys if key <= bound)


def _edges(keys: "list[int]", levels: int, least_key: int) -> "list[int]":
    """At the quantiles, but never inside a run of equal keys."""
    count = len(keys)
    distinct = 1 + sum(1 for slot in range(1, count) if keys[slot] != keys[slot - 1])
    edges, cut = [], 0
    for edge in range(1, levels):
        nth = _up_to(keys, keys[cut]) if distinct <= levels else (count - 1) * edge // levels + 1
        first, last = _up_to(keys, keys[nth - 1] - 1), _up_to(keys, keys[nth - 1])
        first_is_nearer = first > 0 and nth - first < last - nth
        cut = max(cut, first if last == count or first_is_nearer else last)
        edges.append((keys[cut - 1] + keys[cut]) // 2 if cut else keys[0])
    if distinct == 1 and levels > 2 and keys[0] != least_key:
        edges[0] -= 1  # a constant may yet change either way
    return edges


def _commonest(keys: "list[int]", edges: "list[int]") -> int:
    bounds = [0] + [_up_to(keys, edge) for edge in edges] + [len(keys)]
    rows = [bounds[level + 1] - bounds[level] for level in range(len(edges) + 1)]
    return rows.index(max(rows))


class Calibration:
    def __init__(self, tables: Tables) -> None:
        self._tables, self._job, self._raw = tables, tables.job, tables.memory.part("raw")

    @micropython.viper
    def push(self, samples):
        """Take a raw row, and give a status. Floats are read by their bits, so as not to allocate."""
        source = ptr8(samples)
        raw = ptr8(self._raw)
        levels = ptr8(self._job.levels)
        words = ptr32(self._tables.words)
        features = int(self._job.features)
        size = int(self._job.sample_bytes)
        slots = int(self._job.calibration_rows)
        if uint(words[int(POSITION)]) == uint(0xFFFFFFFF):
            return FULL
        if size == 4:
            for feature in range(features):
                at = 4 * feature
                magnitude = source[at] | source[at + 1] << 8 | source[at + 2] << 16 | (source[at + 3] & 0x7F) << 24
                if levels[feature] and (magnitude - 1) >> 23 == 0xFF:
                    return BAD_ROW
        words[int(POSITION)] += 1
        slot = int(draw_slot(self._tables.words, slots))
        for feature in range(features if slot >= 0 else 0):
            if levels[feature]:
                at = (feature * slots + slot) * size
                for byte in range(size):
                    raw[at + byte] = source[feature * size + byte]
                if size == 4 and raw[at + 3] == 0x80 and (raw[at] | raw[at + 1] | raw[at + 2]) == 0:
                    raw[at + 3] = 0  # -0.0 is kept as 0.0
        return OK

    def end(self) -> None:
        """Set the edges, and start counting."""
        job, memory, size = self._job, self._tables.memory, self._job.sample_bytes
        count = min(self._tables.words[POSITION], job.calibration_rows)
        stored, at = memory.part("edges"), 0
        for feature, levels in enumerate(job.levels):
            keys = _keys(self._raw[feature * job.calibration_rows * size :], count, size)
            edges = _edges(keys, levels, -0x8000 if size == 2 else -0x7F800000)
            for edge in edges:
                stored[at : at + size] = _sample(edge, size)
                at += size
            if job.layout.reduced:
                memory.part("commonest")[feature] = _commonest(keys, edges)
        self._tables.restart(calibrating=False)
