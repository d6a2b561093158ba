"""Reductions and scans of NumPy arrays that are many times the device."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import quire
from numpy.testing import assert_array_equal

LIMIT = 256 << 10
COUNT = 600_000


@pytest.fixture(scope="module")
def gpu() -> quire.Device:
    return quire.Device(memory_limit=LIMIT)


@pytest.mark.parametrize("dtype", [np.uint32, np.int32])
def test_integers_match_numpy(gpu: quire.Device, dtype: type) -> None:
    values = np.random.default_rng(1).integers(0, 2**32, COUNT, np.uint32).view(dtype)
    assert quire.sum(values, device=gpu) == values.sum(dtype=dtype)
    assert quire.min(values, device=gpu) == values.min()
    assert quire.max(values, device=gpu) == values.max()
    sums = values.cumsum(dtype=dtype)
    assert_array_equal(quire.inclusive_scan(values, device=gpu), sums, strict=True)
    assert_array_equal(quire.exclusive_scan(values, device=gpu), sums - values, strict=True)
    assert gpu.stats.peak_bytes_allocated <= LIMIT


def test_floats_match_a_device_array(gpu: quire.Device) -> None:
    values = np.random.default_rng(2).random(COUNT, np.float32)
    array = quire.Device().upload(values)
    total = quire.sum(values, device=gpu)
    assert total == quire.sum(array) == pytest.approx(values.sum(dtype=float), rel=1e-6)
    assert_array_equal(quire.inclusive_scan(values, device=gpu), quire.inclusive_scan(array))


def test_memory_maps_are_not_copied(gpu: quire.Device, tmp_path: Path) -> None:
    np.ones(COUNT, np.int32).tofile(tmp_path / "ones")
    ones = np.memmap(tmp_path / "ones", np.int32, "r")
    sums = np.memmap(tmp_path / "sums", np.int32, "w+", shape=COUNT)
    assert quire.sum(ones[:1], device=gpu) == 1
    tracemalloc.start()
    assert quire.sum(ones.reshape(10, 20, -1).transpose(2, 0, 1), device=gpu) == COUNT
    assert quire.exclusive_scan(ones, device=gpu, out=sums) is sums
    assert quire.inclusive_scan(sums, device=gpu, out=sums) is sums
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < ones.nbytes / 10
    assert_array_equal(sums, np.arange(COUNT).cumsum(dtype=np.int32))


def test_arrays_may_lie_in_any_way(gpu: quire.Device) -> None:
    grid = np.arange(COUNT, dtype=np.int32).reshape(-1, 3)
    unaligned = np.frombuffer(b"\0" + grid.tobytes(), np.int32, offset=1)
    repeated = np.broadcast_to(grid[5], (100, 3))
    for values in [grid, grid.T, grid[::-2, 1:], grid[7, 1, ...], grid[:0], unaligned, repeated]:
        assert quire.sum(values, device=gpu) == values.sum(dtype=np.int32)
    assert quire.inclusive_scan(grid[:0, 0], device=gpu).shape == (0,)

    expected = grid.copy()
    expected[:, 1] = grid[::-1, 1].cumsum(dtype=np.int32)
    quire.inclusive_scan(grid[::-1, 1], device=gpu, out=grid[:, 1])
    assert_array_equal(grid, expected)


def test_axes_and_positions(gpu: quire.Device) -> None:
    grid = np.random.default_rng(3).integers(-999, 999, (COUNT // 500, 500), np.int32)
    assert quire.argmin(grid.T, device=gpu) == grid.T.argmin()
    vectors = grid.reshape(-1, 3)
    assert_array_equal(quire.argmax(vectors, axis=0, device=gpu), vectors.argmax(0))
    assert_array_equal(quire.inclusive_scan(vectors, axis=0, device=gpu), vectors.cumsum(0))
    for axis in (0, 1):
        assert_array_equal(quire.sum(grid, axis=axis, device=gpu), grid.sum(axis))
        sums = grid.copy()
        quire.inclusive_scan(sums, axis=axis, device=gpu, out=sums)
        assert_array_equal(sums, grid.cumsum(axis))
    assert gpu.stats.peak_bytes_allocated <= LIMIT


@pytest.mark.parametrize("step", [1, 2])
def test_earlier_calls_take_effect_first(gpu: quire.Device, step: int) -> None:
    kernel = gpu.compile("""@group(0) @binding(0) var<storage, read_write> b: array<u32>;
      @compute @workgroup_size(64)
      fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] += 1; }""")
    values = np.zeros(COUNT, np.uint32)
    job = kernel.run_async({"b": values})
    assert quire.sum(values[::step], device=gpu) == COUNT // step
    job.result()


def test_bad_input_is_refused(gpu: quire.Device) -> None:
    values = np.ones(10, np.float32)
    for given, out, message in [
        (values.astype(np.int16), None, "f32 or f64, not i16"),
        (values.astype(object), None, "takes u32, i32, "),
        (values.astype(">f4"), None, "byte order"),
        ("ones", None, "must be an array of numbers, not str"),
        (np.ma.masked_equal(values, 1), None, "mask"),
        (values, values[:9].copy(), r"shape \(9,\), but the result is float32 in shape \(10,\)"),
        (values, values.view(np.int32), "output is int32"),
        (values, values.tolist(), "the output must be a NumPy array, not list"),
        (values, np.frombuffer(bytes(40), np.float32), "read-only"),
        (values, gpu.upload(values), "the output must be a NumPy array, not Array"),
        (values[:9], values[1:], "overlaps"),
        (gpu.upload(values), values, "this is a device array"),
    ]:
        with pytest.raises(quire.Error, match=message):
            quire.inclusive_scan(given, device=gpu, out=out)
    with pytest.raises(quire.Error, match="needs device="):
        quire.sum(values)
    with pytest.raises(quire.Error, match="empty"):
        quire.max(values[:0], device=gpu)
    assert_array_equal(values, 1)


def test_fields_that_the_element_lacks_are_kept_or_zero(gpu: quire.Device) -> None:
    add = """struct Element { a: f32, b: f32 }
      fn combine(p: Element, q: Element) -> Element { return Element(p.a + q.a, p.b + q.b); }"""
    records = np.ones(4, [("a", "f4"), ("b", "f4"), ("tag", "i8")])
    assert quire.reduce(records, add, device=gpu).tolist() == (4, 4, 0)
    assert quire.scan(records, add, device=gpu).tolist() == [(n, n, 0) for n in (1, 2, 3, 4)]
    apart = np.full(8, 7, records.dtype)
    quire.scan(records, add, device=gpu, out=apart[::2])
    assert apart[2:4].tolist() == [(2, 2, 7), (7, 7, 7)]
    quire.scan(records, add, device=gpu, out=records)
    assert records.tolist() == [(n, n, 1) for n in (1, 2, 3, 4)]
    with pytest.raises(quire.Error, match="exclusive must be True or False"):
        quire.scan(records, add, device=gpu, exclusive=np.ones(2))


@pytest.mark.parametrize("order", "CF")
def test_a_scan_through_all_axes_may_be_in_place(gpu: quire.Device, order: str) -> None:
    grid = np.arange(6, dtype=np.int32).reshape(2, 3).copy(order)
    assert quire.inclusive_scan(grid, device=gpu, out=grid) is grid
    assert grid.tolist() == [[0, 1, 3], [6, 10, 15]]
