"""Other libraries' arrays on the host. test_dlpack.py has those on a GPU."""

import array as arrays
import ctypes
import time

import dask.array as da
import h5py
import numpy as np
import pytest
import quire
import zarr
from kernels import DOUBLE, kernel, x_to_z
from numpy.testing import assert_array_equal
from quire import _stores
from quire.dask import run_kernel

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
X = np.float32([1, 2, 3])


@pytest.fixture(scope="module")
def gpu():
    return quire.Device(memory_limit="4M")


class Copying:
    def __array__(self, dtype=None, copy=None):
        return X.copy()


class Tensor:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class Interface:
    def __init__(self, values):
        self.values, self.__array_interface__ = values, values.__array_interface__


@pytest.mark.parametrize(
    "wrap",
    [
        Tensor,
        Interface,
        memoryview,
        (ctypes.c_float * 3).from_buffer,
        lambda z: z.data.cast("B").cast("f"),
    ],
)
def test_memory_is_read_and_written_in_place(gpu, wrap):
    z = np.zeros(3, np.float32)
    gpu.compile(DOUBLE).run({"x": wrap(X.copy()), "z": wrap(z)})
    assert_array_equal(z, 2 * X)
    gpu.compile(DOUBLE).run_async([wrap(z), quire.out(wrap(z))]).result()
    assert_array_equal(gpu.upload(wrap(z)).numpy(), 4 * X)


@pytest.mark.parametrize(
    "x", [Copying(), X.tobytes(), arrays.array("f", X), da.from_array(X, chunks=2)]
)
def test_anything_that_numpy_can_read_is_an_input(gpu, x):
    z = bytearray(12)
    gpu.compile(DOUBLE).run([x, z])
    assert_array_equal(np.frombuffer(z, np.float32), 2 * X)


@pytest.mark.parametrize(
    ("z", "message"),
    [
        (Copying(), "would be lost"),
        (da.zeros(3, dtype="f4"), "would be lost"),
        (bytes(12), "read-only"),
    ],
)
def test_what_cannot_take_a_result_is_refused(gpu, z, message):
    with pytest.raises(quire.Error, match=message):
        gpu.compile(DOUBLE).run([X, z])


def test_a_binding_that_is_never_written_takes_read_only_memory_and_stays_there():
    gpu = quire.Device(memory_limit="1M")
    code = gpu.compile(
        kernel("z[i] = x[i] + 1;", "w x: array<f32>", "w z: array<f32>", "w idle: u32")
    )
    for count in (1000, 1_000_000):
        x, z = np.arange(count, dtype=np.float32), np.zeros(count, np.float32)
        for x.flags.writeable in (True, False):
            before = gpu.stats.bytes_downloaded
            code.run([x, z, np.broadcast_to(np.uint32(0), 1)])
            assert gpu.stats.bytes_downloaded - before == z.nbytes
            assert_array_equal(z, x + 1)
    code.run({"x": z, "z": z})
    assert_array_equal(z, x + 2)
    code.run({"x": Copying(), "z": z[:3]})
    code.run({"x": quire.out(z[3:6]), "z": z[6:9]})
    assert z[:9].tolist() == [2, 3, 4, 0, 0, 0, 1, 1, 1]
    with pytest.raises(quire.Error, match="read-only"):
        code.run({"x": quire.out(x), "z": z})
    a = gpu.upload(X)
    code.run({"x": a, "z": a})
    code.run({"x": a[:2], "z": a[1:]})
    assert a.numpy().tolist() == [2, 3, 4]


@pytest.fixture(params=["h5py", "zarr"])
def store(request):
    """Makes one from an array. Called with a name alone, it opens that one again."""
    with h5py.File("all.h5", "w") as file:

        def make(name, values=None, chunks=None):
            if values is None:
                return file[name] if request.param == "h5py" else zarr.open_array(name)
            if request.param == "h5py":
                return file.create_dataset(name, data=values, chunks=chunks)
            return zarr.create_array(name, data=values, chunks=chunks or "auto", compressors=None)

        yield make


class Watched:
    """Counts the bytes that pass."""

    def __init__(self, store):
        self.store, self.reads, self.writes = store, [], []
        self.shape, self.dtype, self.chunks = store.shape, store.dtype, store.chunks

    def __getitem__(self, index):
        self.reads.append((values := self.store[index]).nbytes)
        return values

    def __setitem__(self, index, values):
        self.writes.append(values.nbytes)
        self.store[index] = values


def test_a_store_streams_in_and_out_once(gpu, store):
    values = np.random.default_rng(1).random((96, 256, 256), np.float32)
    x, z = Watched(store("x", values, (8, 128, 64))), Watched(store("z", values, (24, 256, 256)))
    body = "let k = (id.z * 256 + id.y) * 256 + i; z[k] = x[k - 65536] - x[k + 256];"
    told = []
    gpu.compile(x_to_z(body, size="8, 8, 2")).run(
        [x, quire.out(z)], over=(256, 256, 96), progress=told.append
    )
    flat = np.pad(values.ravel(), 65536)
    assert_array_equal(z.store[...].ravel(), flat[:-131072] - flat[65792:-65280])
    assert sum(x.reads) == sum(z.writes) == values.nbytes
    assert max(x.reads + z.writes) <= values.nbytes / 4
    assert not z.reads
    assert not x.writes
    assert gpu.stats.peak_bytes_allocated <= 4 << 20
    assert told == sorted(told)


def test_one_store_in_two_bindings_follows_the_aliasing_rule(gpu, store):
    values = np.arange(1_500_000, dtype=np.float32)
    a = store("a", values, (100_000,))
    gpu.compile(x_to_z("z[i] = x[i - 1] + 2;")).run([store("a"), a], passes=2)
    assert_array_equal(a[2:], values[:-2] + 4)
    both = gpu.compile(kernel("a[i] = 1; b[i] = 2;", "w a: array<f32>", "w b: array<f32>"))
    with pytest.raises(quire.Error, match="both writable"):
        both.run([a, store("a")])


def test_ping_pong_between_stores(gpu, store):
    values = np.arange(1_500_000, dtype=np.float32)
    x, z = store("x", values), store("z", values)
    code = gpu.compile(x_to_z("z[i] = x[(i + 1) % arrayLength(&x)];"))
    code.run_async([x, z], passes=70, ping_pong=("x", "z")).result()
    assert_array_equal(z[...], np.roll(values, -70))
    assert_array_equal(x[...], values)


@pytest.mark.parametrize("count", [0, 10, 300_000])
def test_a_store_is_converted_as_it_goes(gpu, store, count):
    values = np.arange(count * 9).reshape(count, 3, 3).astype(">f4")
    x, z = store("x", values), store("z", values)
    gpu.compile(x_to_z("z[i] += transpose(x[i]);", "mat3x3f")).run([x, z])
    assert_array_equal(z[...], values + values.transpose(0, 2, 1))


def test_fields_that_the_kernel_does_not_know_are_kept(gpu):
    values = np.zeros(400_000, [("label", "i2"), ("b", "f4", 2), ("a", "f4")])
    values["label"], values["a"] = 7, np.arange(len(values))
    source = kernel(
        "z[i].b[1] = z[i].a;", "w z: array<S>", before="struct S { a: f32, b: array<f32, 2> }"
    )
    with h5py.File("a.h5", "w") as file:
        gpu.compile(source).run([file.create_dataset("z", data=values)])
        values["b"][:, 1] = values["a"]
        assert_array_equal(file["z"][...], values)


def test_stores_of_fixed_size_indices_and_uploads(gpu, store):
    order = np.arange(1_200_000, dtype=np.uint32) ^ 1
    code = gpu.compile(
        kernel(
            "z[i] = x[order[i]]; if i == 0 { last = z[0] + add[1]; }",
            "w z: array<u32>",
            "r x: array<u32>",
            "r order: array<u32>",
            "w last: u32",
            "u add: vec2u",
        )
    )
    z, last = store("z", order), store("last", order[:1])
    bindings = [
        z,
        store("x", order * 3),
        store("order", order),
        last,
        store("add", np.uint32([5, 6])),
    ]
    assert "streamed" in code.explain(bindings)
    assert last[0] == 1
    code.run(bindings)
    assert_array_equal(z[...], 3 * np.arange(len(order)))
    assert last[0] == 6
    assert_array_equal(
        gpu.upload(store("image", order[:600].reshape(20, 30))).numpy()[19], order[570:600]
    )


def test_a_stores_own_error_stops_the_job_and_spares_the_device(gpu):
    zarr.create_array("z", data=X)
    with pytest.raises(ValueError, match="read-only"):
        gpu.compile(DOUBLE).run([X, zarr.open_array("z", mode="r")])
    broken = Watched(zarr.zeros(3_000_000, dtype="f4"))
    broken.store = {}
    for call in ("run", "time", "run_async"):
        with pytest.raises((KeyError, TypeError)):
            getattr(gpu.compile(DOUBLE), call)([broken, np.zeros(3_000_000, np.float32)])
    assert_array_equal(gpu.upload(X).numpy(), X)
    with pytest.raises(quire.Error, match="upload 'x' first"):
        quire.Sequence().add(gpu.compile(DOUBLE), [zarr.open_array("z"), gpu.array(3)])


@pytest.mark.parametrize("most", [40, 300, 4000])
def test_slabs_act_as_flat_bytes(monkeypatch, most):
    monkeypatch.setattr(_stores, "_LEAST_SLAB_BYTES", 30)
    monkeypatch.setattr(_stores, "_MOST_SLAB_BYTES", most)
    random = np.random.default_rng(most)
    values = random.integers(0, 9999, (11, 7, 30), np.uint16)
    kept = Watched(zarr.array(values, chunks=(2, 3, 7)))
    kept.store = values.copy()
    slabs, model = _stores.Slabs(kept), values.reshape(-1).view(np.uint8)
    for _ in range(300):
        first = int(random.integers(model.size))
        part = model[first : first + random.integers(1, 500)]
        if random.random() < 0.7:
            part[:] = random.integers(0, 256, part.size)
            slabs.write(first, part)
        else:
            slabs.read(first, found := np.empty_like(part))
            assert_array_equal(found, part)
    slabs.flush()
    assert_array_equal(kept.store, values)
    assert max(kept.reads + kept.writes) <= most


def test_stores_are_told_apart_by_where_they_are(gpu, tmp_path):
    a, b = zarr.zeros(3, dtype="f4"), zarr.zeros(3, dtype="f4")
    gpu.compile(x_to_z("z[i] = x[i] + 1;")).run([a, b])
    assert (a[...].sum(), b[...].sum()) == (0, 3)
    values = np.arange(6_000_000, dtype=np.float32)
    z = zarr.create_group("g").create_array("z", data=values, compressors=None)
    reverse = gpu.compile(x_to_z("z[i] = x[arrayLength(&x) - 1 - i];"))
    with (
        pytest.warns(RuntimeWarning, match="cannot stream")
        if gpu.adapter.backend == "vulkan"
        else pytest.raises(quire.Error, match="cannot stream")
    ):
        reverse.run([zarr.open_array(tmp_path / "g/z", mode="r"), z])
    assert_array_equal(z[...], values[::-1] if gpu.adapter.backend == "vulkan" else values)


def test_progress_may_use_the_device_while_a_store_streams(gpu):
    class Slow(Watched):
        def __getitem__(self, index):
            time.sleep(0.06)
            return super().__getitem__(index)

    z, other, seen = zarr.ones(3_000_000, dtype="f4", chunks=1 << 20), gpu.upload(X), []
    gpu.compile(DOUBLE).run([Slow(z), z], progress=lambda _: seen.append(other.numpy().sum()))
    assert len(seen) > 1
    assert set(seen) == {6}
    assert (z[...] == 2).all()


def test_a_uniform_takes_buffers_and_records(gpu):
    class Params(ctypes.Structure):
        _fields_ = (("gain", ctypes.c_float), ("shift", ctypes.c_float))

    body, struct = "z[i] = p.gain * x[i] + p.shift;", "struct P { gain: f32, shift: f32 }"
    code = gpu.compile(x_to_z(body, "f32", "u p: P", before=struct))
    raw = bytes(Params(2, 5))
    swapped = np.array([(5, 2)], [("shift", "f8"), ("gain", "i4")])
    numbers = [bytearray([2, 5]), memoryview(bytes([2, 5])), arrays.array("d", [2, 5])]
    for p in [raw, bytearray(raw), memoryview(raw), Params(2, 5), swapped[0], *numbers]:
        z = np.zeros_like(X)
        code.run([X, z, p])
        assert_array_equal(z, 2 * X + 5)


def test_h5pys_views_are_read(gpu):
    code = gpu.compile(DOUBLE)
    records = np.zeros(3, [("tag", "i8"), ("x", "f4"), ("pair", "f4", 2)])
    records["x"], records["pair"] = X, X[:, None]
    with h5py.File("views.h5", "w") as file:
        file["wide"], file["records"], file["swapped"] = X.astype("f8"), records, X.astype(">f4")
        fields = file["records"].fields
        for view in (file["wide"].astype("f4"), fields("x"), fields("pair")):
            z = np.zeros_like(view[...])
            code.run([view, z])
            assert_array_equal(z, 2 * view[...])
            assert_array_equal(gpu.upload(view), view[...])
            assert_array_equal(run_kernel(code, [view, quire.out(z)])["z"], z)
        with pytest.raises(quire.Error, match="what the kernel writes would be lost"):
            code.run([X, fields("x")])
        with pytest.raises(quire.Error, match="'x' is a view of the dataset that 'z' writes"):
            code.run([file["swapped"].astype("f4"), file["swapped"]])
