"""LZF, as compressed PCD files use it."""

import numpy as np

from motorforge.jit import kernel

MAX_RATIO = 88
"""Three bytes can stand for at most 264."""


@kernel
def decompress(packed: np.ndarray, out: np.ndarray) -> bool:
    """Fill `out`. False if the stream is damaged or has another length."""
    read = written = 0
    while read < len(packed):
        control = int(np.int64(packed[read]))
        read += 1
        if control < 32:
            length = control + 1
            if read + length > len(packed) or written + length > len(out):
                return False
            for i in range(length):
                out[np.uint64(written + i)] = packed[np.uint64(read + i)]
            read += length
        else:
            length = (control >> 5) + 2
            if read + (length == 9) >= len(packed):
                return False
            if length == 9:
                length += packed[read]
                read += 1
            source = written - ((control & 31) << 8) - packed[read] - 1
            read += 1
            if source < 0 or written + length > len(out):
                return False
            for i in range(length):
                out[np.uint64(written + i)] = out[np.uint64(source + i)]
        written += length
    return written == len(out)
