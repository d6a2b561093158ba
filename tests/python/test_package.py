import array as arrays
import asyncio
import pickle
from pathlib import Path
from types import MappingProxyType

import dask.array as da
import numpy as np
import pytest
import quire
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from quire.dask import map_kernel

X = np.arange(3000, dtype=np.float32)


@pytest.fixture(scope="module")
def gpu():
    return quire.Device(page_bytes=4096)


def a_to_b(body, element="f32", more=""):
    return f"""{more}
@group(0) @binding(0) var<storage, read> a: array<{element}>;
@group(0) @binding(1) var<storage, read_write> b: array<{element}>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  let i = id.x; {body}
}}"""


def test_arrays_are_updated_in_place_however_they_lie(gpu, tmp_path):
    uniform = "struct P { gain: f32, by: vec2f } @group(1) @binding(0) var<uniform> p: P;"
    kernel = gpu.compile(a_to_b("b[i] += p.gain * a[i] + p.by.y;", more=uniform))
    mapped = np.memmap(tmp_path / "b", np.float32, "w+", shape=3000)
    for b in [mapped, np.zeros((3000, 2), np.float32)[::-1, 1]]:
        kernel.run({"a": X[::-1], "b": b, "p": {"gain": 2, "by": [0, 1]}})
        assert_array_equal(b, 2 * X[::-1] + 1)
    kernel.run({"a": X, "b": quire.out(mapped), "p": {"gain": 1, "by": np.zeros(2)}})
    assert_array_equal(mapped, X)


@pytest.mark.parametrize("step", [1, 2])
def test_overlapping_views_follow_the_aliasing_rule(gpu, step):
    kernel = gpu.compile(a_to_b("b[i] = a[i - 1] + 1;"))
    values = X.copy()[::step]
    kernel.run({"a": values, "b": values}, passes=2)
    assert_array_equal(values[2:], X[::step][:-2] + 2)
    values = X.copy()[::step]
    kernel.run({"a": values[:-1], "b": values[1:]})
    assert_array_equal(values[2:], X[::step][:-2] + 1)


def test_records_and_rows_take_the_wgsl_layout(gpu):
    kernel = gpu.compile(
        a_to_b("b[i].at = a[i].at * a[i].m;", "B", "struct B { m: f32, at: vec3f }")
    )
    resource = kernel.resource("a")
    assert resource.dtype == np.dtype([("m", "f4"), ("at", "f4", 3)])
    bodies = np.zeros(1000, [("at", "f4", 3), ("m", "f4")])
    bodies["at"], bodies["m"] = X.reshape(-1, 3), 2
    on_device = gpu.upload(bodies, resource)
    kernel.run({"a": on_device, "b": on_device})
    kernel.run({"a": bodies, "b": bodies})
    assert_array_equal(bodies["at"].ravel(), 2 * X)
    assert_array_equal(on_device.numpy()["at"], bodies["at"])
    rows = X.reshape(-1, 3).copy()
    gpu.compile(a_to_b("b[i] = a[i].zyx;", "vec3f")).run({"a": rows, "b": rows})
    assert_array_equal(rows, X.reshape(-1, 3)[:, ::-1])


def test_device_arrays_and_mirrors(gpu):
    array, mirror, model = gpu.upload(X), gpu.mirror(), np.r_[X, np.zeros(5, np.float32)]
    array.resize(3005)
    for target in (array, model):
        target[[5, -1, 5]] = [1, 2, 3]
        target[10:20] = 7
        target[1020:1030] = X[:10]
        target[100:2100] = target[101:2101]
    assert_array_equal(array.numpy(), model)
    assert (array[5], array[10:20].shape, array.page_count) == (3, (10,), 3)
    assert array[:3004].view((np.float32, 4)).shape == (751, 4)
    mirror.append(model)
    mirror[7] = model[7] = -1
    mirror.flush()
    assert_array_equal(mirror.array, model)


def test_sequences_futures_and_primitives(gpu):
    kernel = gpu.compile(
        a_to_b("b[i] = a[i] - by;", more="@group(1) @binding(0) var<uniform> by: f32;")
    )
    array = gpu.upload(X[::-1])
    sequence = quire.Sequence()
    sequence.set(sequence.add(kernel, {"a": array, "b": array, "by": 0}), {"by": 1})
    assert sequence.time() > 0
    quire.sort(array)

    async def read():
        return await array.numpy_async()

    assert_array_equal(asyncio.run(read()), X - 1)
    assert (quire.min(array), quire.sum(array)) == (-1, (X - 1).sum())
    assert_array_equal(quire.inclusive_scan(array), np.cumsum(X - 1))
    assert_array_equal(quire.compact(array, gpu.upload(X.astype("u4") % 2)), X[::2])


def test_mistakes_raise_errors_that_say_what_to_do(gpu):
    kernel = gpu.compile(a_to_b("b[i] = a[i];"))
    with pytest.raises(quire.Error, match=r"'a' was given float64.*\.astype\(np\.float32\)"):
        kernel.run({"a": np.zeros(3), "b": X.copy()})
    with pytest.raises(quire.Error, match="takes a device array or a NumPy array, not list"):
        kernel.run({"a": [1.0], "b": X.copy()})
    with pytest.raises(quire.Error, match="not Mirror; bind the mirror's array"):
        kernel.run({"a": gpu.mirror(3, np.float32), "b": X.copy()})
    with pytest.raises(quire.Error, match="read-only"):
        kernel.run({"a": X, "b": np.broadcast_to(X, 3000)})
    with pytest.raises(quire.Error, match="index 3000"):
        gpu.upload(X)[[3000]] = 1
    with pytest.raises(quire.Error, match="unknown name") as caught:
        gpu.compile("\nconst a = b;")
    assert (caught.value.line, caught.value.column, caught.value.kind) == (2, 11, "source")
    assert pickle.loads(pickle.dumps(caught.value)).kind == "source"


def test_calls_on_a_repacked_array_take_effect_in_order(gpu):
    double = gpu.compile(a_to_b("b[i] = 2 * a[i];", "vec3f"))
    rows, other = X.reshape(-1, 3).copy(), np.zeros((1000, 3), np.float32)
    jobs = [{"a": rows, "b": rows}] * 3 + [{"a": rows[::-1], "b": quire.out(other)}]
    [double.run_async(job) for job in jobs][-1].result()
    assert_array_equal(rows.ravel(), 8 * X)
    assert_array_equal(other, 2 * rows[::-1])


def test_interleaved_arrays_are_not_aliases(gpu):
    kernel = gpu.compile(
        a_to_b(
            "b[i] += 1; c[i] += 2;",
            more="@group(1) @binding(0) var<storage, read_write> c: array<f32>;",
        )
    )
    both = np.zeros(200, np.float32)
    kernel.run({"b": both[::2], "c": both[1::2]}, passes=2)
    assert_array_equal(both, [2, 4] * 100)
    with pytest.raises(quire.Error, match="both writable"):
        kernel.run({"b": both[::2], "c": both[::3]})


@pytest.mark.parametrize(
    "value",
    [
        [[1, 2], [3, 4]],
        (np.uint32([1, 2]), [np.int8(3), 4.0]),
        np.uint32([1, 2, 3, 4]),
        np.int64([[1, 3], [2, 4]]).T,
        np.float32([1, 2, 3, 4]),
        np.longdouble([1, 2, 3, 4]),
        np.uint32([1, 2, 3, 4]).view(np.uint8),
        MappingProxyType({0: True, 1: 2, 2: 3, 3: 4}),
    ],
)
def test_a_uniform_is_read_alike_by_a_run_and_a_sequence(gpu, value):
    kernel = gpu.compile(
        a_to_b("b[i] += p[i % 4];", "u32", "@group(1) @binding(0) var<uniform> p: vec4u;")
    )
    bindings = {"b": gpu.array(4, np.uint32), "p": value}
    kernel.run(bindings)
    sequence = quire.Sequence()
    sequence.add(kernel, bindings)
    sequence.run()
    assert_array_equal(bindings["b"], [2, 4, 6, 8])


def test_a_uniform_waits_for_the_call_that_writes_it(gpu):
    kernel = gpu.compile(
        a_to_b("b[i] = p[i % 4] + 1;", more="@group(1) @binding(0) var<uniform> p: vec4f;")
    )
    values = np.zeros(4, np.float32)
    [kernel.run_async({"b": values, "p": values}) for _ in range(3)][-1].result()
    assert_array_equal(values, [3] * 4)


def test_what_the_host_reads_waits_for_the_call_that_writes_it(gpu):
    count = gpu.compile(a_to_b("b[i] += 1;"))
    uniform = "struct P { x: f32, n: u32 } @group(1) @binding(0) var<uniform> p: P;"
    spread = gpu.compile(a_to_b("b[i] = p.x;", more=uniform))
    target = gpu.array(2)
    for read in [
        lambda values: target.copy_from(gpu.upload(values[::2])),
        lambda values: target.scatter([0, 1], values[::2]),
        lambda values: target.fill(values[0, ...]),
        lambda values: spread.run({"b": target, "p": values[:2]}),
        lambda values: spread.run({"b": target, "p": {"x": values[:1], "n": 0}}),
    ]:
        values = np.zeros(4, np.float32)
        count.run_async({"b": values}, passes=300)
        read(values)
        assert_array_equal(target, [300, 300])


@pytest.mark.parametrize(
    ("scalar", "dtype", "part", "expected"),
    [
        ("f32", np.float32, lambda b: b[:1], 4),
        ("u32", np.uint32, lambda b: [b[:1]], 4),
        ("u32", np.uint32, lambda b: b[:1], 8),
    ],
)
def test_a_uniform_from_the_array_that_its_job_writes(gpu, scalar, dtype, part, expected):
    kernel = gpu.compile(
        a_to_b("b[i] += p;", scalar, f"@group(1) @binding(0) var<uniform> p: {scalar};")
    )
    values = np.ones(2, dtype)
    kernel.run({"b": values, "p": part(values)}, passes=3)
    assert_array_equal(values, [expected] * 2)


def test_values_that_do_not_fit_are_refused(gpu):
    array, rows = gpu.array(3, np.uint32), gpu.array(3, (np.uint32, 2))
    for target, index, value in [
        (array, 0, np.int64(2**32 + 5)),
        (array, slice(None), np.int32(-1)),
        (array, [0, 1], [np.uint64(2**40), 1]),
        (array, slice(0, 1), arrays.array("q", [2**32])),
        (rows, 0, np.int64([1, -1])),
        (gpu.mirror(3, np.uint32), 0, np.int64(-1)),
    ]:
        with pytest.raises(quire.Error, match="do not fit"):
            target[index] = value
    with pytest.raises(quire.Error, match="one index"):
        rows[1, 2] = 5
    array[np.nonzero([0, 1, 1])] = np.int64(7)
    assert_array_equal(array, [0, 7, 7])
    array[0, 2] = 3
    assert_array_equal(array, [3, 7, 3])
    assert not rows.numpy().any()

    kernel = gpu.compile(a_to_b("b[i] = p;", "u32", "@group(1) @binding(0) var<uniform> p: u32;"))
    endless = []
    endless.append(endless)
    for value, text in [(2**70, "does not fit"), ("7", "not str"), (endless, "nested")]:
        with pytest.raises(quire.Error, match=text):
            kernel.run({"b": array, "p": value})
    with pytest.raises(quire.Error, match="upload 'b' first"):
        quire.Sequence().add(kernel, {"b": np.zeros(3, np.uint32), "p": 1})


def test_a_warning_comes_once_from_the_callers_line():
    kernel = quire.Device(memory_limit=1 << 16).compile(a_to_b("b[i] += 1;"))
    values = np.zeros(64_000, np.float32)
    with pytest.warns(RuntimeWarning, match="streams") as told:  # noqa: PT031
        kernel.run({"b": values}, checked=True)
        kernel.run({"b": values}, checked=True)
    assert [warning.filename for warning in told] == [__file__]


def test_strict_makes_a_warning_an_error(gpu):
    source = a_to_b("if i == 0 { workgroupBarrier(); }")
    with pytest.warns(RuntimeWarning, match="uniform"):
        gpu.compile(source)
    with pytest.raises(quire.Error, match="uniform") as caught:
        gpu.compile(source, strict=True)
    assert (caught.value.line, caught.value.kind) == (5, "source")


def test_a_kernel_that_the_first_release_pickled_runs():
    kernel = pickle.loads(Path(__file__).with_name("released_kernel.pickle").read_bytes())
    b = np.zeros(1, np.uint32)
    kernel.run({"b": b}, groups=1)
    assert b[0] == 7


def test_map_kernel_leaves_its_inputs_alone(gpu):
    more = "@group(1) @binding(0) var<storage, read_write> c: array<f32>;"
    kernel = gpu.compile(a_to_b("c[i] += 1; b[i] = c[i];", more=more))
    zeros = np.zeros(8, np.float32)
    chunks = da.from_array(zeros, chunks=4)
    for bindings in [{"c": chunks}, {"a": chunks, "c": zeros}]:
        result = map_kernel(kernel, bindings, "b")
        assert_array_equal([result.compute(), result.compute()], np.ones((2, 8)))
    assert not zeros.any()


def test_dask_on_two_processes(gpu):
    stencil = pickle.loads(pickle.dumps(gpu.compile(a_to_b("b[i] = a[i - 2] + a[i + 1];"))))
    flip = gpu.compile(a_to_b("b[i] += a[i].zyx;", "vec3f"))
    rows = da.from_array(X.reshape(-1, 3), chunks=(300, 2))
    with (
        LocalCluster(n_workers=2, dashboard_address=None, host="127.0.0.1") as cluster,
        Client(cluster),
    ):
        spread = map_kernel(stencil, {"a": da.from_array(X, chunks=599)}, "b", depth=2).compute()
        flipped = map_kernel(flip, {"a": rows, "b": rows.rechunk(70)}, "b").compute()
    assert_array_equal(spread, np.r_[0, 0, X[:-2]] + np.r_[X[1:], 0])
    assert_array_equal(flipped, X.reshape(-1, 3) + X.reshape(-1, 3)[:, ::-1])
