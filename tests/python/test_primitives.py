"""The primitives on device arrays, against NumPy."""

import functools

import numpy as np
import pytest
import quire
from numpy.testing import assert_allclose, assert_array_equal

FEATURES = {"f2": "f16", "f8": "f64", "i8": "i64", "u8": "i64"}
FIRST = "fn combine(a: Element, b: Element) -> Element { return a; }"
AFFINE = """alias Element = vec2u;
const identity = Element(1, 0);
fn combine(f: Element, g: Element) -> Element { return Element(g.x * f.x, g.x * f.y + g.y); }"""


@functools.cache
def device(limited: bool = False) -> quire.Device:
    return quire.Device(page_bytes=16 << 10, max_storage_buffers=8) if limited else quire.Device()


@pytest.fixture(scope="module", autouse=True)
def close_devices():
    yield
    device.cache_clear()


def device_with(dtype: str) -> quire.Device:
    if dtype in FEATURES and FEATURES[dtype] not in device().adapter.features:
        pytest.skip(f"the device has no {FEATURES[dtype]}")
    return device()


def numbers(shape, dtype: str) -> np.ndarray:
    """Of all magnitudes, and each of them many times."""
    random = np.random.default_rng(1)
    pool = np.frombuffer(random.bytes(999 * np.dtype(dtype).itemsize), dtype)
    return random.choice(pool[np.isfinite(pool)], shape)


def same(got, expected) -> None:
    assert_array_equal(np.asarray(got), expected, strict=np.ndim(expected) > 0)


def composed(maps: np.ndarray) -> np.ndarray:
    """The running composition of affine maps along the first axis."""
    result = maps.copy()
    step = 1
    while step < len(maps):
        f, g = result[:-step].copy(), result[step:]
        g[..., 1] += g[..., 0] * f[..., 1]
        g[..., 0] *= f[..., 0]
        step *= 2
    return result


@pytest.mark.parametrize("dtype", ["u4", "i4", "f4", "f2", "f8", "i8", "u8"])
def test_every_type_of_number(dtype: str) -> None:
    gpu, x = device_with(dtype), numbers(20_001, dtype)
    a = gpu.upload(x)
    assert (quire.max(a), quire.argmin(a)) == (x.max(), x.argmin())
    same(quire.argsort(a), x.argsort(kind="stable").astype("u4"))
    same(a, x)
    if x.itemsize != 4:
        quire.sort(a[1:])
        same(a, np.r_[x[:1], np.sort(x[1:])])

    if x.dtype.kind == "f":
        x = (np.random.default_rng(2).integers(-3, 4, len(x))).astype(dtype)
    a, sums = gpu.upload(x), x.cumsum(dtype=dtype)
    assert quire.sum(a) == sums[-1]
    same(quire.inclusive_scan(a), sums)
    same(quire.exclusive_scan(a), sums - x)


def test_halves_are_added_as_floats() -> None:
    x = np.full(100_000, 0.1, "f2")
    a, exact = device_with("f2").upload(x), x.cumsum(dtype=float)
    assert quire.sum(a) == pytest.approx(exact[-1], rel=1e-3)
    assert_allclose(quire.inclusive_scan(a), exact, rtol=1e-3)
    assert quire.sum(x, device=device()) == quire.sum(a)
    same(quire.inclusive_scan(x, device=device()), quire.inclusive_scan(a).numpy())


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_special_floats(dtype: str) -> None:
    tiny = np.finfo(dtype).smallest_subnormal
    x = np.array([0, np.inf, -0.0, tiny, -np.inf, -np.nan, -tiny, np.nan], dtype)
    a = device_with(dtype).upload(x)
    assert np.isnan([quire.min(a), quire.max(a)]).all()
    assert quire.argmin(a) == quire.argmax(a) == 5
    assert (quire.argmin(a[:4]), quire.argmax(a[2:4]), quire.max(a[2:4])) == (2, 1, tiny)
    assert np.signbit(quire.min(a[:4]))
    assert not np.signbit(quire.sum(a[2:3])) or device().adapter.backend == "webgpu"
    assert quire.argsort(a).numpy().tolist() == [4, 6, 2, 0, 3, 1, 5, 7]


@pytest.mark.parametrize(
    ("shape", "limited"),
    [((2, 20_001), True), ((20_001, 2), False), ((301, 70), True), ((5, 9, 33), False)],
    ids=str,
)
def test_every_axis(shape: tuple[int, ...], limited: bool) -> None:
    x = numbers(shape, "i4")
    a = device(limited).upload(x)
    for axis in range(-1, x.ndim - 1):
        same(quire.argmax(a, axis=axis), x.argmax(axis).astype("u4"))
        same(quire.exclusive_scan(a, axis=axis), x.cumsum(axis, "i4") - x)


def test_results_have_numpys_shapes() -> None:
    x = numbers((6, 5), "u4")
    a = device().upload(x)
    assert quire.max(a.reshape(-1), axis=0) == x.max()
    assert type(quire.sum(a)) is int
    same(quire.inclusive_scan(a), x.cumsum(dtype="u4"))
    same(quire.sum(a[:0], axis=0), np.zeros(5, "u4"))
    same(quire.min(a[:0], axis=1), np.zeros(0, "u4"))
    same(quire.inclusive_scan(a[:0], axis=0), x[:0])


@pytest.mark.parametrize("shape", [(50_001,), (700, 90)], ids=str)
def test_limits_change_no_bit(shape: tuple[int, ...]) -> None:
    if device().adapter.backend != "vulkan":
        pytest.skip("WebGPU promises no order of additions")
    x = np.random.default_rng(3).standard_normal(shape, "f4")
    small = quire.Device(memory_limit=256 << 10)
    for call in (quire.sum, quire.inclusive_scan):
        expected = np.asarray(call(device().upload(x), axis=0))
        same(call(device(limited=True).upload(x), axis=0), expected)
        same(call(x, axis=0, device=small), expected)
    assert_allclose(expected, x.cumsum(0, float), atol=1e-3)


def test_vectors_of_three_and_complex_numbers() -> None:
    gpu, x = device(), numbers((3001, 3), "i4") | 1
    (points,) = quire.reflect("@group(0) @binding(0) var<storage> p: array<vec3i>;").resources
    a = gpu.array(len(x), points)
    a[:] = x
    same(quire.sum(a, axis=0), x.sum(0, "i4"))
    same(quire.max(a, axis=1), x.max(1))
    assert quire.argmin(a) == x.argmin()

    z = (np.arange(600) + 1j * np.arange(600)[::-1]).astype("c8").reshape(20, 30)
    assert quire.sum(gpu.upload(z)) == quire.sum(z, device=gpu) == z.sum()
    same(quire.inclusive_scan(gpu.upload(z), axis=1), z.cumsum(1))


@pytest.mark.parametrize("row_bytes", [1, 6, 8, 28])
def test_values_of_any_size_move(row_bytes: int) -> None:
    keys = numbers(9001, "u4")
    rows = np.random.default_rng(4).integers(256, size=(len(keys) + 1, row_bytes), dtype="u1")
    small, flags = device(limited=True), keys % 3
    same(quire.compact(small.upload(rows)[1:], small.upload(flags)), rows[1:][flags != 0])
    whole, sorted_keys = device().upload(rows), device().upload(keys)
    quire.sort_by_key(sorted_keys, whole[1:])
    same(whole, np.r_[rows[:1], rows[1:][keys.argsort(kind="stable")]])
    same(sorted_keys, np.sort(keys))


def test_an_operator_keeps_the_order_of_its_operands() -> None:
    gpu, maps = device(), numbers((7001, 2), "u4") | 1
    a, expected = gpu.upload(maps), composed(maps)
    same(quire.reduce(a, AFFINE), expected[-1])
    same(quire.scan(a, AFFINE), expected)
    before = np.r_[np.uint32([[1, 0]]), expected[:-1]]
    same(quire.scan(maps, AFFINE, exclusive=True, device=gpu), before)

    grid = maps[:7000].reshape(70, 100, 2)
    same(quire.scan(gpu.upload(grid), AFFINE, axis=0), composed(grid))
    same(quire.reduce(gpu.upload(grid), AFFINE, axis=-1), composed(grid.swapaxes(0, 1))[-1])


def test_an_operator_of_padded_matrices() -> None:
    source = """alias Element = mat3x3f;
      fn combine(a: Element, b: Element) -> Element { return a * b; }"""
    random = np.random.default_rng(5)
    turns = np.float32([random.permutation(np.eye(3)) for _ in range(300)])
    # NumPy's rows are WGSL's columns.
    expected = turns.copy()
    for i in range(1, len(turns)):
        expected[i] = turns[i] @ expected[i - 1]
    same(quire.scan(device().upload(turns), source), expected)
    same(quire.scan(turns, source, device=device()), expected)


def test_an_operator_may_use_our_names_and_hide_builtins() -> None:
    source = """
      struct Element { count: u32, @align(8) first: i32, rows: i32 }
      const x = 1; const rows = 0;
      @group(0) @binding(0) var<storage> source: array<Element>;
      fn min(place: i32, tile: i32) -> i32 { return select(place, tile, tile < place) + rows; }
      fn combine(a: Element, b: Element) -> Element {
        return Element(a.count + b.count, vec2(a.first, x).x, min(a.rows, b.rows));
      }"""
    (resource,) = quire.reflect(source).resources
    records = np.ones(5000, resource.dtype)
    records["first"] = records["rows"] = x = numbers(5000, "i4")
    a = device().array(len(x), resource)
    a[:] = records
    for total in (quire.reduce(a, source), quire.reduce(records, source, device=device())):
        assert total.tolist() == (5000, x[0], x.min())
    same(quire.scan(a, source).numpy()["rows"], np.minimum.accumulate(x))
    with pytest.raises(quire.Error, match="does not lie on the device as 'Element' does"):
        quire.reduce(device().upload(records), source)


def test_an_operator_is_given_only_real_operands() -> None:
    source = """alias Element = u32;
      fn combine(a: u32, b: u32) -> u32 { return select(max(a, b), ~0u, a == 0 || b == 0); }"""
    x = np.arange(1, 5002, dtype="u4")
    assert quire.reduce(device().upload(x), source) == 5001
    same(quire.scan(device().upload(x), source), x)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("alias Element = u32;\nconst rows = threads;", r"combine.wgsl:2:14: .*'threads'"),
        ("alias Element = u32;", "must declare a type 'Element'.*'combine'"),
        ("alias Element = u32; fn combine(a: u32) -> u32 { return a; }", "must declare"),
        (f"alias Element = u32; {FIRST}", "const identity"),
        (f"alias Element = array<u32, 2000>; {FIRST}", "8000 bytes"),
        (f"alias Element = bool; {FIRST}", "that an array can hold"),
        ("@group(0) @binding(9) var<uniform> u: u32;" + AFFINE.replace("g.y", "u"), "a resource"),
    ],
)
def test_a_faulty_operator_is_a_source_error(source: str, message: str) -> None:
    with pytest.raises(quire.Error, match=message) as raised:
        quire.scan(device().array(4, "u4"), source, exclusive=True)
    assert raised.value.kind == "source"


def test_bad_input_is_refused() -> None:
    gpu = device()
    grid = gpu.array((4, 3), "f4")
    for call, message in [
        (lambda: quire.sum(gpu.array(4, "i2")), "f32 or f64, not i16"),
        (lambda: quire.max(gpu.array(4, "u1")), "not u8"),
        (lambda: quire.sort(gpu.array(4, bool)), "not bool"),
        (lambda: quire.min(gpu.array(4, "c8")), "complex numbers have no order"),
        (lambda: quire.sum(grid, axis=-3), "axis -3 is out of range for 2 axes"),
        (lambda: quire.sum(grid, axis=(0, 1)), "the number of one axis"),
        (lambda: quire.sum(grid, axis=2**40), "the number of one axis"),
        (lambda: quire.argmin(grid[:0], axis=0), "empty"),
        (lambda: quire.argsort(grid), "single numbers, not 3 x f32"),
        (lambda: quire.argsort([2, 1]), "the keys must be a quire.Array, not list"),
        (lambda: quire.compact(grid, grid), "flags must be u32 or i32"),
        (lambda: quire.compact(grid, device(True).array(4, "u4")), "different devices"),
        (lambda: quire.reduce(grid, max), "the source must be a str"),
        (lambda: quire.reduce(grid, AFFINE), "'Element' has 8 bytes"),
        (lambda: quire.reduce(grid.reshape(6, 2), AFFINE), "float32 where"),
        (lambda: quire.reduce(gpu.array((0, 2), "u4"), AFFINE), "empty"),
    ]:
        with pytest.raises(quire.Error, match=message):
            call()
