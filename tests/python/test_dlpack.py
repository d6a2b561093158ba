"""DLPack, as far as it goes without CUDA. test_cuda_tensors.py has the rest."""

import gc
import subprocess
import sys
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import quire
from quire import _core, _dlpack

DOUBLE = """
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> z: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { z[id.x] = 2 * x[id.x]; }"""
TYPES = list(map(np.dtype, "?bhilBHILefdFD"))


class Tensor:
    """It has nothing but the protocol."""

    def __init__(self, data, device=(1, 0)):
        self.data, self.device = data, device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **options):
        return self.data.__dlpack__(**options)


class OldTensor(Tensor):
    def __dlpack__(self, stream=None):
        return self.data.__dlpack__()


def on_rocm(data):
    return Tensor(data, (10, 0))


@pytest.fixture(scope="module")
def gpu():
    return quire.Device()


@pytest.fixture(scope="module")
def double(gpu):
    return gpu.compile(DOUBLE)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_every_type_goes_in_and_out(gpu, dtype):
    values = (np.arange(35) % 3).astype(dtype).reshape(5, 7)
    back = np.from_dlpack(gpu.upload(Tensor(values)), device="cpu")
    assert back.dtype == values.dtype
    assert np.array_equal(back, values)
    assert back.flags.writeable


@pytest.mark.parametrize("kind", [Tensor, OldTensor, lambda data: Tensor(data, (3, 0))])
def test_a_tensor_on_the_host_is_written_in_place(double, kind):
    x, z = np.arange(12, dtype=np.float32).reshape(3, 4), np.zeros((4, 6), np.float32)
    double.run([kind(x.T), kind(z[::-1, ::2])])
    assert np.array_equal(z[::-1, ::2], 2 * x.T)
    assert not z[:, 1::2].any()


@pytest.mark.parametrize("shape", [(), (0,), (0, 3)])
def test_tensors_with_no_axes_or_no_items(gpu, shape):
    values = np.full(shape, 7, np.float32)
    assert np.array_equal(gpu.upload(Tensor(values)).numpy(), np.atleast_1d(values))


def test_a_read_only_tensor_is_read_but_not_written(double):
    fixed, z = np.float32([1, 2]), np.zeros(2, np.float32)
    fixed.flags.writeable = False
    double.run([Tensor(fixed), z])
    assert z.tolist() == [2, 4]
    with pytest.raises(quire.Error, match="read-only"):
        double.run([z, Tensor(fixed)])
    immutable = type("Array", (OldTensor,), {"__module__": "jaxlib._jax"})
    with pytest.raises(quire.Error, match="read-only"):
        double.run([fixed, immutable(z)])


def test_a_tensor_is_let_go_after_its_job(gpu, double):
    x = np.ones(100, np.float32)
    alive, z = weakref.ref(x), gpu.array(100)
    future = double.run_async([Tensor(x), z])
    del x
    future.result()
    assert (z.numpy() == 2).all()
    gc.collect()
    assert alive() is None


def test_a_tensor_on_another_gpu_is_read_through_the_host(gpu, double):
    x, z = np.arange(6, dtype=np.float32).reshape(2, 3), np.zeros(6, np.float32)
    assert np.array_equal(gpu.upload(on_rocm(x.T)).numpy(), x.T)
    double.run([on_rocm(x), z])
    assert np.array_equal(z, 2 * x.ravel())
    with pytest.raises(quire.Error, match=r"for 'z' cannot be written .* only with CUDA"):
        double.run([x, on_rocm(z)])
    with pytest.raises(quire.Error, match="gives no copy on the host"):
        gpu.upload(OldTensor(x, (10, 0)))


@pytest.fixture
def on_cuda(monkeypatch):
    """Host memory stands in for CUDA's, for the rules that do not depend on it."""

    def memory_at(place):
        item = "u1" if place.strides == [1] else "f4"
        layout = {"shape": tuple(place.shape), "strides": tuple(place.strides), "typestr": item}
        interface = {"version": 3, "data": (place.address, False), **layout}
        return np.asarray(SimpleNamespace(__array_interface__=interface))

    def copy_in(array, place, stream):
        array.append(memory_at(place).copy())

    def copy_out(array, place, stream):
        raw = np.empty(place.shape, np.float32)
        array.start_reading(raw).wait(None)
        memory_at(place)[...] = raw

    monkeypatch.setattr(_core, "cuda_ordinal", lambda device: 0)
    monkeypatch.setattr(_core, "copy_from_cuda", copy_in)
    monkeypatch.setattr(_core, "copy_to_cuda", copy_out)
    monkeypatch.setattr(_dlpack, "_ON_CUDA", (1, 2))
    monkeypatch.setattr(_dlpack, "_DEFAULT_STREAM", None)
    return lambda data: Tensor(data, (2, 0))


@pytest.mark.parametrize(
    ("read", "written"),
    [
        (np.s_[1:], np.s_[:-1]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[:], np.s_[:]),
        (np.s_[::2], np.s_[::2]),
        (np.s_[::2], np.s_[1::2]),
        (np.s_[:500], np.s_[:499:-1]),
    ],
)
def test_tensors_that_overlap_alias_as_numpy_arrays_do(double, on_cuda, read, written):
    data, expected = np.arange(1000, dtype=np.float32), np.arange(1000)
    double.run([on_cuda(data[read]), on_cuda(data[written])], passes=3)
    for _ in range(3):
        expected[written] = 2 * expected[read]
    assert np.array_equal(data, expected)


def test_a_tensor_for_out_starts_as_zeros(double, on_cuda):
    x, z = np.ones(100, np.float32), np.ones((10, 10), np.float32)
    double.run_async([on_cuda(x), quire.out(on_cuda(z))], over=64).result()
    assert z.ravel().tolist() == [2] * 64 + [0] * 36


def test_a_refused_job_leaves_its_tensors_alone(gpu, double, on_cuda):
    t = np.arange(100, dtype=np.float32)
    both = gpu.compile(DOUBLE.replace("read>", "read_write>").replace("{ z", "{ x[id.x] = 1; z"))
    repeated = np.lib.stride_tricks.as_strided(t, (99,), (0,))
    for kernel, x, z, message in [
        (double, on_cuda(t[:50]), on_cuda(t[::2]), "share memory that is written"),
        (double, on_cuda(t), quire.out(on_cuda(t)), "share memory that is written"),
        (both, on_cuda(t[:60]), on_cuda(t[40:]), "both writable"),
        (double, on_cuda(t[1:]), on_cuda(repeated), "items that share memory"),
        (double, t.astype(np.int32), quire.out(on_cuda(t)), "'x'"),
    ]:
        with pytest.raises(quire.Error, match=message):
            kernel.run_async([x, z]).result()
    assert np.array_equal(t, np.arange(100))


def test_a_producers_mistakes_are_errors(gpu):
    class Refusing(Tensor):
        def __dlpack__(self, **options):
            raise RuntimeError("use tensor.detach()")

    class Confused(Tensor):
        def __dlpack__(self, **options):
            return self.data

    for tensor, message in [
        (Refusing(None), r"Refusing cannot be taken by DLPack: use tensor.detach\(\)"),
        (Confused(None), "gave no unused capsule"),
        (Confused(5), "gave no unused capsule"),
        (Tensor(np.ones(1), None), "does not say which device"),
    ]:
        with pytest.raises(quire.Error, match=message):
            gpu.upload(tensor)


def test_padded_vectors_go_out_without_their_padding(gpu):
    values = np.arange(12, dtype=np.float32).reshape(4, 3)
    vectors = gpu.compile(DOUBLE.replace("<f32>", "<vec3f>")).resource("x")
    assert np.array_equal(np.from_dlpack(gpu.upload(values, vectors), device="cpu"), values)


def test_what_cannot_go_out_is_a_buffer_error(gpu):
    with pytest.raises(BufferError, match="only as a copy"):
        np.from_dlpack(gpu.array(3), device="cpu", copy=False)
    with pytest.raises(BufferError, match="view of its scalars"):
        np.from_dlpack(gpu.array(3, [("a", "f4")]), device="cpu")
    with pytest.raises(BufferError, match="device='cpu'"):
        gpu.array(3).__dlpack__(dl_device=(10, 0))


def test_an_array_that_cuda_cannot_see_says_so(gpu):
    array = gpu.array(3)
    if array.__dlpack_device__()[0] == 2:
        pytest.skip("CUDA can see this device")
    assert array.__dlpack_device__() == ({"vulkan": 7, "webgpu": 15}[gpu.adapter.backend], 0)
    with pytest.raises(BufferError, match=r"cannot be shared: .*CUDA.*device='cpu'"):
        np.from_dlpack(array)


def test_work_without_tensors_does_not_load_cuda():
    script = """import numpy as np, quire
gpu = quire.Device()
a = gpu.upload(np.ones(4))
a.append(np.from_dlpack(a, device="cpu"))
a[:4] = a[4:]
print(len(a), "libcuda.so" in open("/proc/self/maps").read())"""
    command, packages = [sys.executable, "-c", script], Path(quire.__file__).parents[1]
    done = subprocess.run(command, cwd=packages, capture_output=True, text=True)
    assert done.stdout.split() == ["8", "False"], done.stderr
