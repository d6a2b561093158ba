"""Writes seeds for the .npy fuzzer, one for each thing that a header can say, into a folder."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

INNER = np.dtype([("n", ">u2"), ("m", "<f8", (2, 3))], align=True)
RECORD = np.dtype([(("größe", "x"), "<f4"), ("v", "i1", 3), ("inner", INNER, 2), ("s", "U2")])

SEEDS: list[NDArray[np.generic]] = [
    np.arange(5, dtype="<f4"),
    np.arange(6, dtype=">f8").reshape(2, 3),
    np.asfortranarray(np.arange(12, dtype="<u4").reshape(2, 2, 3)),
    np.arange(4, dtype="<i8").reshape(2, 2),
    np.zeros((0, 3), "<f2"),
    np.ones((), "?"),
    np.ones(2, RECORD),
    np.ones((), [("count", "<u4"), ("items", "<f2", (3, 2))]),
    np.arange(3, dtype="<c8"),
    np.asfortranarray(np.arange(6, dtype=">c16").reshape(2, 3)),
    np.ones((), [("count", "<u4"), ("items", "<c8", 3)]),
]

for number, array in enumerate(SEEDS):
    with (Path(sys.argv[1]) / f"{number}.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version=(1 + number % 3, 0))
