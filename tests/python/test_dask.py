import pickle

import dask
import dask.array as da
import numpy as np
import pytest
import quire
import zarr
from distributed import Client, LocalCluster
from kernels import DOUBLE, kernel, x_to_z
from numpy.testing import assert_allclose, assert_array_equal
from quire.dask import map_kernel, run_kernel

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RANDOM = np.random.default_rng(3)


@pytest.fixture(scope="module")
def gpu():
    return quire.Device()


def parts_of(array):
    return sum("run_part" in str(key) for key in dict(array.dask))


def as_one_job(code, bindings, chunks, **options):
    """Checks the parts against the whole job, and gives how many there were."""
    given = {
        name: da.from_array(value, chunks=chunks[name]) if name in chunks else value
        for name, value in bindings.items()
    }
    results = run_kernel(code, given, **options)
    computed = dict(zip(results, da.compute(*results.values()), strict=True))
    before = {name: bindings[name].copy() for name in results}
    code.run(bindings, **options)
    for name, result in results.items():
        assert before[name].tobytes() != bindings[name].tobytes()
        assert (result.dtype, result.shape) == (before[name].dtype, before[name].shape)
        assert name not in chunks or result.chunks == given[name].chunks
        assert_array_equal(computed[name], bindings[name])
    return parts_of(result)


def test_two_processes_give_numpys_answer(gpu):
    noise = """z[i] = hash(i ^ arrayLength(&z)) + groups.x;
      if i < arrayLength(&z) { atomicAdd(&bins[z[i] >> 28], 1); }"""
    mix = "fn hash(a: u32) -> u32 { let b = a * 2654435761; return (b ^ (b >> 15)) * 2246822519; }"
    seeded = gpu.compile(kernel(noise, "w z: array<u32>", "w bins: array<atomic<u32>>", before=mix))
    stencil = """if any(id >= n) { return; }
      z[at(id)] = x[at(id + vec3(0, 0, n.z - 1))] + x[at(id + vec3(0, 0, 2))]
                + x[at(id + vec3(0, 1, 0))] - x[at(id + vec3(n.x - 1, 0, 0))];"""
    at = "fn at(p: vec3u) -> u32 { let q = p % n; return (q.z * n.y + q.y) * n.x + q.x; }"
    smooth = gpu.compile(x_to_z(stencil, "i32", "u n: vec3u", size="4, 4, 2", before=at))
    cube = RANDOM.integers(-99, 99, (45, 18, 22), np.int32)

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster):
        results = run_kernel(
            seeded, [da.empty(100_001, dtype="u4", chunks=9_000), np.ones(16, "u4")]
        )
        numbers, bins = da.compute(results["z"], results["bins"])
        field = da.from_array(cube, chunks=(7, 9, 22))
        for _ in range(2):
            bindings = {"x": field, "z": quire.out(field), "n": cube.shape[::-1]}
            field = run_kernel(smooth, bindings, over=cube.shape[::-1])["z"]
        smoothed = field.compute()

    b = (np.arange(100_001, dtype="u4") ^ 100_001) * np.uint32(2654435761)
    expected = (b ^ (b >> 15)) * np.uint32(2246822519) + 1563
    assert_array_equal(numbers, expected)
    assert_array_equal(bins, 1 + np.bincount(expected >> 28))
    assert parts_of(results["z"]) == 12
    for _ in range(2):
        cube = (
            np.roll(cube, 1, 0) + np.roll(cube, -2, 0) + np.roll(cube, -1, 1) - np.roll(cube, 1, 2)
        )
    assert_array_equal(smoothed, cube)
    assert parts_of(field) >= 12


def test_a_part_moves_only_what_it_reaches():
    gpu = quire.Device()
    x = da.arange(4_000_000, dtype="f4", chunks=250_000)
    z = run_kernel(gpu.compile(x_to_z("z[i] = x[i + 1000] - x[i];")), [x, quire.out(x)])["z"]
    assert (z.blocks[5].compute(scheduler="synchronous") == 1000).all()
    assert gpu.stats.bytes_uploaded < x.nbytes / 3


@pytest.mark.parametrize(
    ("body", "over"),
    [
        ("z[i] += x[4999 - i];", None),
        ("z[2 * i + 1] = z[2 * i] + z[2 * i + 2] + x[i];", 2500),
        ("if i > 2000 && i < 2100 { z[i] = x[i / 2]; }", None),
        ("for (var k = i; k < 5000; k += 64 * groups.x) { z[k] = x[k] + f32(i); }", 640),
        ("for (var k = 0u; k < 5000; k++) { if i == 0 { z[k] = x[k]; } }", 1),
    ],
)
def test_any_race_free_job_of_one_axis(gpu, body, over):
    bindings = {"x": RANDOM.random(5000, "f4"), "z": RANDOM.random(5000, "f4")}
    parts = as_one_job(gpu.compile(x_to_z(body)), bindings, {"x": 700, "z": 450}, over=over)
    assert parts >= (1 if over == 1 else 5)


def test_a_grid_is_cut_on_the_axis_that_suits_the_arrays(gpu):
    code = gpu.compile(
        x_to_z("let k = id.x * 48 + id.y; z[k] = x[k + 48] + f32(id.y);", size="4, 4")
    )
    bindings = {"x": RANDOM.random((200, 48), "f4"), "z": np.zeros((200, 48), "f4")}
    assert as_one_job(code, bindings, {"x": (40, 10), "z": (40, 48)}, groups=(50, 12)) >= 5


def test_layouts_and_every_written_array(gpu):
    source = kernel(
        "a[i] = p[i].zyx * table[i % 3]; s[i].n += 1; q[i].y = f32(i); raw[i] = i; c[i].y = 1;",
        *("w a: array<vec3f>", "r p: array<vec3f>", "r table: vec3f", "w s: array<S>"),
        *("w q: array<vec4f>", "w raw: array<u32>", "w c: array<vec2f>", "w idle: array<u32>"),
        before="struct S { x: vec2f, n: u32 }",
    )
    bindings = {
        "a": np.zeros((30, 20, 3), "f4"),
        "p": RANDOM.random((600, 3), "f4"),
        "table": np.float32([1, 2, 3]),
        "s": np.ones(600, [("n", "u4"), ("label", "i1"), ("x", "f4", 2)]),
        "q": np.ones(2400, "f4"),
        "raw": np.ones(2400, "u1"),
        "c": np.ones(600, "c8") * 2,
        "idle": np.ones(3, "u4"),
    }
    chunks = {"a": (7, 20, 1), "p": (100, 3), "s": 99, "q": 333, "raw": 1001, "c": 250}
    assert as_one_job(gpu.compile(source), bindings, chunks) > 5


def test_atomics_that_parts_share_are_combined(gpu):
    body = """let v = x[i]; atomicSub(&s.count, 3); atomicMin(&s.least, v); atomicMax(&s.most, v);
      atomicOr(&s.bits[0], 1u << (i / 128)); atomicAnd(&s.bits[1], ~(1u << (i / 256)));
      atomicXor(&s.bits[2], u32(v)); atomicAdd(&s.sum, f32(v)); atomicMin(&s.low, f32(v));
      if v > 0 { atomicStore(&s.any, 7); } if i == 77 || i == 2000 { s.plain[i % 2] = i; }
      atomicAdd(&near[i / 100 + 1], 1); atomicAdd(&near[i / 100], 2);"""
    struct = """struct S { count: atomic<u32>, least: atomic<i32>, most: atomic<i32>,
      sum: atomic<f32>, low: atomic<f32>, bits: array<atomic<u32>, 3>,
      any: atomic<u32>, plain: vec2u }"""
    code = gpu.compile(
        kernel(body, "r x: array<i32>", "w s: S", "w near: array<atomic<u32>>", before=struct)
    )
    s = np.ones((), code.resource("s").dtype)
    s["bits"][1] = 0xFFFFFFFF
    bindings = {"x": RANDOM.integers(-999, 999, 3200, "i4"), "s": s, "near": np.ones(40, "u4")}
    assert as_one_job(code, bindings, {"x": 128, "near": 9}, over=3200) == 25


def test_atomics_of_64_bits_carry(gpu):
    if "atomic64" not in gpu.adapter.features:
        pytest.skip("no atomic64")
    body = "atomicAdd(&z[0], u64(x[i]) << 4); atomicMax(&z[1], (u64(i / 512) << 32) + u64(x[i]));"
    code = gpu.compile(kernel(body, "r x: array<u32>", "w z: array<atomic<u64>>"))
    bindings = {"x": RANDOM.integers(0, 2**32, 1024, "u4"), "z": np.zeros(2, "u8")}
    assert as_one_job(code, bindings, {"x": 64}, over=1024) == 16


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("z[i] = x[x[i]];", r"'x' cannot be cut, as the access x\[x\[i\]\] at kernel.wgsl:\d+"),
        ("z[x[i]] = i;", r"'z' cannot be cut, as the access z\[x\[i\]\]"),
        (
            "z[i] = atomicAdd(&n, x[i]);",
            r"share 'n', and atomicAdd\(&n, x\[i\]\) at .* would have to see",
        ),
        (
            "atomicMax(&n, x[i]); z[i] = atomicLoad(&n);",
            r"atomicLoad\(&n\) at .* would have to see",
        ),
        (
            "atomicAdd(&n, x[i]); atomicMin(&n, z[i]);",
            "atomicMin.* cannot be combined with atomicAdd",
        ),
    ],
)
def test_what_cannot_be_cut_is_refused_with_its_access(gpu, body, message):
    code = gpu.compile(x_to_z(body, "u32", "w n: atomic<u32>"))
    x = da.zeros(1024, dtype="u4", chunks=256)
    with pytest.raises(quire.Error, match=message):
        run_kernel(code, [x, x, np.zeros(1, "u4")])


def test_one_chunk_may_be_indexed_freely_and_own_atomics_may_be_read(gpu):
    body = "z[order[i]] = table[order[i]] + atomicAdd(&own[i], 1);"
    source = kernel(
        body,
        "w z: array<u32>",
        "r order: array<u32>",
        "r table: array<u32>",
        "w own: array<atomic<u32>>",
    )
    names = ("z", "order", "table", "own")
    bindings = {name: RANDOM.permutation(1024).astype("u4") for name in names}
    assert as_one_job(gpu.compile(source), bindings, {"order": 100, "own": 256}) > 5


def test_stores_empty_arrays_and_mistakes(gpu):
    code = gpu.compile(DOUBLE)
    stored = zarr.array(np.arange(999, dtype="f4"), chunks=100)
    assert_allclose(run_kernel(code, [stored, stored])["z"], 2 * stored[...])
    empty = da.zeros(0, dtype="f4")
    assert run_kernel(code, [empty, empty])["z"].compute().shape == (0,)
    x = da.ones(999, dtype="f4", chunks=100)
    for bindings, message in [
        ([x[x > 0], x], "compute_chunk_sizes"),
        ([x.astype(float), x], "given float64"),
        ([gpu.array(999), x], "on a device"),
        ({"z": x}, "nothing is bound"),
    ]:
        with pytest.raises(quire.Error, match=message):
            run_kernel(code, bindings)
    with pytest.warns(RuntimeWarning, match="default grid"):
        run_kernel(code, [x, x[:100]])


def test_values_are_those_of_the_call(gpu):
    code = gpu.compile(x_to_z("z[i] = x[i + by];", "f32", "u by: u32"))
    x, by, results = da.arange(1024, dtype="f4", chunks=128), [0], []
    for by[0] in (0, 300):
        results.append(run_kernel(code, [x, x, by])["z"][:2])
    assert np.array(da.compute(*results)).tolist() == [[0, 1], [300, 301]]


def test_parts_that_race_leave_one_of_their_values(gpu):
    code = gpu.compile(
        kernel("if x[i] == 5 || x[i] == 512 { hit = x[i]; }", "r x: array<u32>", "w hit: u32")
    )
    x = da.arange(1024, dtype="u4", chunks=128)
    assert run_kernel(code, [x, np.zeros(1, "u4")], over=1024)["hit"].compute()[0] in (5, 512)


def test_an_image_and_its_sampler_go_to_every_part(gpu):
    handles = "@group(1) @binding(0) var t: texture_2d<f32>; @group(1) @binding(1) var s: sampler;"
    code = gpu.compile(
        kernel(
            "z[i] = textureSampleLevel(t, s, vec2(f32(i) / 256), 0).x;",
            "w z: array<f32>",
            before=handles,
        )
    )
    z = run_kernel(
        code, [da.zeros(256, dtype="f4", chunks=64), np.float32([[1, 2]]), gpu.sampler()]
    )["z"]
    assert_array_equal(pickle.loads(pickle.dumps(z)), np.repeat([1, 2], 128))


def test_map_kernel_leaves_other_bindings_alone(gpu):
    code = gpu.compile(
        kernel("z[i] = seen[i]; seen[i] = 1;", "w z: array<f32>", "w seen: array<f32>")
    )
    seen = zarr.zeros(64, dtype="f4")
    z = map_kernel(code, [da.ones(256, dtype="f4", chunks=64), seen], "z")
    assert z.compute().sum() == seen[...].sum() == 0


def test_numbers_are_taken_as_by_one_job_and_computed_once(gpu):
    calls = []

    def three():
        calls.append(1)
        return np.array(3.0)

    lazy = da.from_delayed(dask.delayed(three)(), (), float)
    more = "r k: f32", "u p: P"
    code = gpu.compile(x_to_z("z[i] = k * x[i] + p.a;", "f32", *more, before="struct P { a: f32 }"))
    x = da.ones(256, dtype="f4", chunks=64)
    for k, p in [(np.float64(2), lazy), (lazy, {"a": 2}), (2, {"a": lazy})]:
        calls.clear()
        assert_array_equal(run_kernel(code, [x, x, k, p])["z"], np.full(256, 5))
        assert len(calls) == 1
    calls.clear()
    assert_array_equal(map_kernel(code, [x, x, 2, {"a": lazy}], "z"), np.full(256, 5))
    assert len(calls) == 1
    with pytest.raises(quire.Error, match="mask of 'x' would be ignored"):
        run_kernel(code, [np.ma.masked_equal(x.compute(), 1), x, 2, 3])
