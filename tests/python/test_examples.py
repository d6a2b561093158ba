import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import zarr
from matplotlib.image import imread
from numpy.testing import assert_allclose


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_diffusion_from_zarr_to_zarr(capsys):
    side, steps = 130, 11
    runpy.run_path(Path(__file__).parents[2] / "examples/diffusion.py")["main"](side, steps)
    field = zarr.open_array("start.zarr")[...]
    assert field.sum() > 0
    for _ in range(steps):
        edged = np.pad(field, 1, "edge")
        around = sum(np.roll(edged, by, axis) for by in (1, -1) for axis in range(3))
        field = 0.25 * field + 0.125 * around[1:-1, 1:-1, 1:-1]
    assert_allclose(zarr.open_array("end.zarr")[...], field, atol=1e-6)
    said = capsys.readouterr()
    data, used = map(int, re.match(r"(\d+) KiB went through (\d+) KiB", said.out).groups())
    assert used <= data / 4
    assert f"{steps}/{steps}" in said.err
    assert imread("diffusion.png").std() > 0.1
