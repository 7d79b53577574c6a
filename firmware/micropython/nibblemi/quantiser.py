"""Raw samples to codes. Floats are compared by their bits, because reading one as a float would allocate."""

from .portable import micropython, ptr8

_BYTE = 0xFF  # an object, since viper cannot mix one with its own integers


@micropython.viper
def quantise(codes: ptr8, levels: ptr8, first: int, end: int, samples, edges, edge_at: int, size: int) -> int:
    """Code features `first` to `end` from `samples` of `size` bytes: 2 for int16, 4 for float32.

    Their edges begin at byte `edge_at`. Gives the byte where the next feature's do.
    """
    sample_bytes = ptr8(samples)
    edge_bytes = ptr8(edges)
    for feature in range(first, end):
        source = sample_bytes
        at = (feature - first) * size
        code = 0
        sample = 0
        missing = False
        marker = False
        # The first turn reads the sample and the others its edges, each as a key that sorts as the number does.
        for turn in range(levels[feature]):
            key = source[at] | source[at + 1] << 8
            if size == 2:
                key ^= 0x8000
                marker = key == (0xFFFF if turn else 0)
            else:
                key |= source[at + 2] << 16 | (source[at + 3] & 0x7F) << 24
                marker = (key - 1) >> 23 == 0xFF
                if source[at + 3] & 0x80:
                    key = 0 - key
            if turn:
                edge_at += size
                if key < sample and not marker:
                    code += 1
            else:
                sample = key
                missing = marker
                source = edge_bytes
            at = edge_at
        if missing and levels[feature] > 1:
            code = 0 if size == 2 else 0xFF  # a NaN must not pass for a reading
            if marker:
                code = levels[feature] - 1
        codes[feature] = code
    return edge_at


@micropython.viper
def copy_codes(row: ptr8, codes, count: int):
    """From any sequence of integers. One that is no byte becomes 255, which no feature has."""
    for feature in range(count):
        code = codes[feature]
        row[feature] = int(code) if code & _BYTE == code else 0xFF
