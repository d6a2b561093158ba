"""PyTorch's, CuPy's and JAX's tensors, on a GPU that CUDA and quire share.

Each side is kept busy for a while before it is given the work that matters, so that work which is
out of order gives the wrong values.
"""

import ctypes
import gc
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import quire

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
torch = pytest.importorskip("torch")

MAIN = "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u)"
DOUBLE = f"""
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> z: array<f32>;
{MAIN} {{ z[id.x] = 2 * x[id.x]; }}"""
INCREMENT = f"""
@group(0) @binding(0) var<storage, read_write> z: array<f32>;
{MAIN} {{ z[id.x] += 1; }}"""
# It leaves `z` as it was, but whatever uses that must wait.
DAWDLE = """
@group(0) @binding(0) var<storage, read_write> z: array<u32>;
@compute @workgroup_size(1) fn main() {
  var n = 1u;
  for (var i = 0u; i < 2000000; i++) { n = (n ^ (n >> 7)) * 747796405u + i; }
  if (n == 12345) { z[0] = 0; }
}"""
TYPES = list(map(np.dtype, "?bhilBHILefdFD"))
# One shares its allocation. The other has its own, and is moved by the queues for transfers.
sizes = pytest.mark.parametrize("n", [1000, 1 << 22])


@pytest.fixture(scope="module")
def gpu():
    device = quire.Device()
    if not torch.cuda.is_available() or device.array(1).__dlpack_device__()[0] != 2:
        pytest.skip("CUDA cannot see this device")
    return device


@pytest.fixture(scope="module")
def double(gpu):
    return gpu.compile(DOUBLE)


@pytest.fixture(scope="module")
def increment(gpu):
    return gpu.compile(INCREMENT)


@pytest.fixture(scope="module")
def dawdle(gpu):
    kernel = gpu.compile(DAWDLE)
    return lambda array: kernel.run([array.view(np.uint32)], over=1)


@pytest.fixture(params=["default stream", "side stream"])
def stream(request, gpu):
    own = torch.cuda.Stream() if request.param == "side stream" else torch.cuda.default_stream()
    with torch.cuda.stream(own):
        # To load a kernel, or to allocate, would wait for the device, and hide a lack of order.
        for n in 1000, 1 << 22:
            held = [count(n).add_(1).fill_(1).clone() for _ in range(4)]
            del held
        torch.cuda.synchronize()
        yield own


def keep_cuda_busy(cycles=40_000_000):
    torch.cuda._sleep(cycles)


def count(n):
    return torch.arange(n, dtype=torch.float32, device="cuda")


def same(tensor, expected):
    got = tensor.numpy() if isinstance(tensor, quire.Array) else tensor.cpu().numpy()
    expected = expected.cpu().numpy() if isinstance(expected, torch.Tensor) else expected
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_every_type_goes_out_and_in(gpu, dtype):
    values = (np.arange(35) * 7 % 11).astype(dtype).reshape(5, 7)
    tensor = torch.from_dlpack(gpu.upload(values))
    assert tensor.is_cuda
    assert tensor.cpu().numpy().dtype == values.dtype
    same(tensor, values)
    for view in (lambda a: a, lambda a: a.T, lambda a: a[1:, ::2], lambda a: a[3, 1:]):
        back = gpu.upload(view(tensor))
        assert back.dtype == values.dtype
        same(back, view(values))


@sizes
def test_an_array_goes_out_with_no_copy(gpu, n):
    neighbours = [gpu.upload(np.full(n, k, np.float32)) for k in range(3)]
    before = gpu.stats
    tensors = [torch.from_dlpack(array) for array in neighbours]
    part = torch.from_dlpack(neighbours[1][5:9])
    assert part.data_ptr() == tensors[1].data_ptr() + 20
    assert gpu.stats.bytes_copied == before.bytes_copied
    assert gpu.stats.bytes_allocated == before.bytes_allocated
    tensors[1] += count(n)
    for array, expected in zip(neighbours, [0, 1 + np.arange(n), 2], strict=True):
        same(array, expected)


@sizes
def test_a_tensor_follows_the_work_on_its_array(gpu, increment, dawdle, stream, n):
    array = gpu.array(n)
    for turn in range(1, 4):
        dawdle(array)
        increment.run([array])
        same(torch.from_dlpack(array).clone(), turn)
        dawdle(array)
        array[:] = np.full(n, 2 * turn, np.float32)
        same(torch.from_dlpack(array).clone(), 2 * turn)
        array.fill(turn)


@sizes
def test_calls_on_a_shared_array_are_in_order_with_cuda(gpu, increment, dawdle, stream, n):
    array = gpu.array(n)
    tensor = torch.from_dlpack(array)
    for turn in range(1, 4):
        keep_cuda_busy()
        tensor.fill_(10 * turn)
        dawdle(array)
        increment.run([array])
        increment.run([array])
        tensor.add_(3)
        same(tensor, 10 * turn + 5)

        keep_cuda_busy()
        tensor.add_(1)
        same(array, 10 * turn + 6)

        keep_cuda_busy()
        seen = tensor.clone()
        array[:] = np.zeros(n, np.float32)
        same(seen, 10 * turn + 6)
        same(tensor, 0)


def test_many_small_turns(gpu, increment):
    array = gpu.array(256)
    tensor = torch.from_dlpack(array)
    for _ in range(300):
        tensor.add_(2)
        increment.run([array])
    same(tensor, 900)


@sizes
def test_tensors_are_bound_in_order(gpu, double, dawdle, stream, n):
    x, z, other = count(n), count(n), gpu.array(1)
    for turn in range(1, 4):
        keep_cuda_busy()
        x.fill_(turn)
        dawdle(other)
        double.run([x, quire.out(z) if turn == 2 else z])
        x.fill_(-1)
        z.add_(1)
        same(z, 2 * turn + 1)


@sizes
def test_a_tensor_may_be_dropped_once_it_is_uploaded(gpu, dawdle, stream, n):
    for turn in range(3):
        # Its page is the next to be used.
        earlier = gpu.array(n)
        dawdle(earlier)
        earlier.fill(-2)
        del earlier
        keep_cuda_busy()
        array = gpu.upload(count(n).add_(turn))
        reused = [count(n).fill_(-1) for _ in range(2)]
        same(array, np.arange(n) + turn)
        del reused, array


@sizes
def test_a_page_is_not_reused_while_cuda_has_work_for_it(gpu, stream, n):
    for _ in range(3):
        tensor = torch.from_dlpack(gpu.upload(np.ones(n, np.float32)))
        keep_cuda_busy()
        seen = tensor.clone()
        tensor.fill_(7)
        del tensor
        later = [gpu.upload(np.full(n, 3, np.float32)) for _ in range(4)]
        same(seen, 1)
        for array in later:
            same(array, 3)


def test_the_host_does_not_wait(gpu, double):
    if not hasattr(ctypes.CDLL("libcuda.so.1"), "cuCtxWaitEvent"):
        pytest.skip("the driver is older than CUDA 12.5")
    x, z, array = count(1000), count(1000), gpu.array(1000)
    for cycles in 1, 1_000_000_000:
        torch.cuda.synchronize()
        gpu.wait()
        keep_cuda_busy(cycles)
        (slept := torch.cuda.Event()).record()
        double.run([x, z])
        double.run([z, array])
        result = torch.from_dlpack(array)
    assert not slept.query()
    same(result, 4 * np.arange(1000))


def test_a_view_of_an_array_comes_back_with_no_copy(gpu, double):
    array = gpu.upload(np.arange(200, dtype=np.float32))
    tensor = torch.from_dlpack(array)
    before = gpu.stats.bytes_copied
    double.run([tensor[100:].view(10, 10), tensor[:100]])
    assert gpu.stats.bytes_copied == before
    same(tensor, np.r_[2 * np.arange(100, 200), np.arange(100, 200)])
    double.run([count(100), quire.out(tensor[100:])], over=64)
    same(array[100:], np.r_[2 * np.arange(64), np.zeros(36)])
    with pytest.raises(quire.Error, match=r"'z' and 'x' share memory|'x' and 'z' share memory"):
        double.run([array[:100], tensor[::2]])


def test_strided_tensors_are_read_and_written(gpu, double, stream):
    x = count(6 * 35 * 100).view(6, 35, 100)
    for view in (lambda t: t.permute(2, 0, 1), lambda t: t[1::2, :, 3:50], lambda t: t[:, 7, ::3]):
        z, expected = torch.zeros_like(x), torch.zeros_like(x)
        view(expected)[:] = 2 * view(x)
        double.run([view(x), view(z)])
        same(z, expected)
    wide = count(5).expand(4, 5)
    same(gpu.upload(wide), wide)
    same(gpu.upload(x[1, 2, 3]), [3703])


def test_overlapping_tensors_alias_as_numpy_arrays_do(double):
    for read, written, passes in [
        (np.s_[1:], np.s_[:-1], 3),
        (np.s_[:-1], np.s_[1:], 2),
        (np.s_[:], np.s_[:], 2),
        (np.s_[::2], np.s_[::2], 2),
        (np.s_[::2], np.s_[1::2], 2),
    ]:
        tensor, expected = count(1000), np.arange(1000, dtype=np.float32)
        double.run([tensor[read], tensor[written]], passes=passes)
        for _ in range(passes):
            expected[written] = 2 * expected[read]
        same(tensor, expected)


def test_what_is_refused_changes_nothing(gpu, double):
    t = count(100)
    both = gpu.compile(DOUBLE.replace("read>", "read_write>").replace("{ z", "{ x[id.x] = 1; z"))
    for kernel, bindings, message in [
        (double, [t[:50], t[::2]], "share memory"),
        (double, [t, quire.out(t)], "share memory"),
        (both, [t[:60], t[40:]], "both writable"),
        (double, [t[1:], t[:1].expand(99)], "items that share memory"),
        (double, [t.int(), quire.out(t)], "'x'"),
        (double, [t.clone().requires_grad_(), t], "detach"),
        (double, [t.bfloat16(), t], "bfloat16"),
    ]:
        with pytest.raises(quire.Error, match=message):
            kernel.run(bindings)
    same(t, np.arange(100))


def test_padded_vectors_go_out_with_strides(gpu):
    for name, shape in ("vec3f", (5, 3)), ("mat2x3f", (5, 2, 3)), ("vec4f", (5, 4)):
        kernel = gpu.compile(DOUBLE.replace("<f32>", f"<{name}>"))
        values = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
        tensor = torch.from_dlpack(gpu.upload(values, kernel.resource("x")))
        same(tensor, values)
        z = torch.zeros(shape, device="cuda")
        kernel.run([tensor, z])
        same(z, 2 * values)


def test_empty_ones(gpu, double):
    assert torch.from_dlpack(gpu.array((0, 3))).shape == (0, 3)
    assert gpu.upload(torch.zeros((0, 3), device="cuda")).shape == (0, 3)
    z = count(4)
    double.run([count(0), z])
    same(z, 0)


def test_a_copy_is_apart_from_its_array(gpu):
    array = gpu.upload(np.ones(10, np.float32))
    copy = torch.from_dlpack(array.__dlpack__(max_version=(1, 0), copy=True))
    old = torch.from_dlpack(array.__dlpack__())
    copy += 1
    old += 2
    same(copy, 2)
    same(array, 3)


def test_a_shared_array_does_not_move(gpu):
    array = gpu.upload(np.arange(1000, dtype=np.float32))
    unused, tensor = array.__dlpack__(), torch.from_dlpack(array[:10])
    for call in (lambda: array.resize(1 << 20), array.shrink_to_fit):
        with pytest.raises(quire.Error, match="drop the tensor"):
            call()
    assert len(array) == 1000
    same(tensor, np.arange(10))
    del unused, tensor
    array.resize(1 << 20)
    same(torch.from_dlpack(array)[:1001], np.r_[np.arange(1000), 0])


def test_an_array_that_has_grown_is_moved_to_one_allocation(gpu):
    small = quire.Device(memory_limit=64 << 20)
    values = np.arange(5 << 20, dtype=np.float32)
    array = small.array(0)
    for part in np.split(values, 5):
        array.append(part)
    assert array.page_count == 2
    tensor = torch.from_dlpack(array)
    tensor += 1
    same(array, values + 1)


def test_pages_that_must_stay_apart_come_in_but_do_not_go_out(gpu):
    paged = quire.Device(page_bytes=4096)
    x, z = count(70 * 50).view(70, 50), count(70 * 50).view(50, 70)
    paged.compile(DOUBLE).run([x.T, z])
    same(z, 2 * x.T)
    with pytest.raises(BufferError, match="page_bytes"):
        torch.from_dlpack(paged.upload(x))


def test_a_tensor_outlives_its_device_and_goes_on_any_thread(gpu):
    held = [torch.from_dlpack(quire.Device().upload(np.arange(1 << 21, dtype=np.float32)))]
    gc.collect()
    keep_cuda_busy()
    seen = held[0] + 1
    thread = threading.Thread(target=held.clear)
    thread.start()
    thread.join()
    same(seen, np.arange(1 << 21) + 1)


def test_threads_take_turns(gpu, increment):
    def work(tensor):
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(30):
                increment.run([tensor])
                tensor.add_(1)

    tensors = [torch.zeros(5000, device="cuda") for _ in range(4)]
    torch.cuda.synchronize()
    threads = [threading.Thread(target=work, args=[tensor]) for tensor in tensors]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    torch.cuda.synchronize()
    same(torch.stack(tensors), 60)


def test_pinned_tensors_bind_as_host_memory(double):
    x, z = torch.arange(10.0).pin_memory(), torch.zeros(10).pin_memory()
    double.run([x, z])
    same(z, 2 * x)


def test_another_backend_goes_by_way_of_the_host(gpu):
    try:
        other = quire.Device(backend="webgpu")
    except quire.Error as error:
        pytest.skip(str(error))
    same(other.upload(count(10)), np.arange(10))
    with pytest.raises(BufferError, match="only the Vulkan backend"):
        torch.from_dlpack(other.array(1))


@sizes
@pytest.mark.parametrize("kind", ["default", "per thread", "new"])
def test_cupy(gpu, double, dawdle, kind, n):
    cupy = pytest.importorskip("cupy")
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() { auto t = clock64(); while (clock64() - t < 4e7); }',
        "spin",
    )
    streams = {"default": cupy.cuda.Stream.null, "per thread": cupy.cuda.Stream.ptds}
    array = gpu.array(n)
    for turn in range(3):
        with streams.get(kind) or cupy.cuda.Stream(non_blocking=True):
            x, z = cupy.arange(n, dtype="f4"), cupy.zeros(n, "f4")
            spin((1,), (1,), ())
            x += turn
            dawdle(array)
            double.run([x[::-1], z])
            double.run([z, array])
            view = cupy.from_dlpack(array)
        # This stream was not there to be told of that work.
        with cupy.cuda.Stream(non_blocking=True):
            assert np.array_equal(view.get(), 4 * (np.arange(n) + turn)[::-1])
        assert view.data.ptr == torch.from_dlpack(array).data_ptr()


@sizes
def test_jax(gpu, double, dawdle, n):
    jax = pytest.importorskip("jax")
    slowly_add = jax.jit(lambda x, turns: jax.lax.fori_loop(0, turns, lambda _, y: y + 1, x))
    for turn in range(3):
        x, array = slowly_add(jax.numpy.arange(n, dtype="float32"), 500 + turn), gpu.array(n)
        dawdle(array)
        double.run([x, array])
        z = jax.numpy.from_dlpack(array)
        assert np.array_equal(z + 1, 2 * (np.arange(n) + 500 + turn) + 1)
        assert z.unsafe_buffer_pointer() == torch.from_dlpack(array).data_ptr()
    with pytest.raises(quire.Error, match="read-only"):
        double.run([array, x])


def run_alone(script):
    start = f"""import numpy as np, quire, torch
gpu = quire.Device()
increment, array = gpu.compile({INCREMENT!r}), gpu.array(1 << 21)
tensor = torch.from_dlpack(array)
"""
    command, packages = [sys.executable, "-c", start + script], Path(quire.__file__).parents[1]
    return subprocess.run(command, cwd=packages, capture_output=True, text=True, timeout=60)


def test_exit_while_both_are_busy(gpu):
    done = run_alone("torch.cuda._sleep(400_000_000); increment.run([array]); tensor += 1")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_assertion_that_fails_in_cuda_loses_the_device(gpu):
    done = run_alone("""false = torch.zeros(1, device="cuda")
torch._assert_async(false + 1)
increment.run([array])
torch.cuda._sleep(400_000_000)
torch._assert_async(false)
try:
    increment.run([array])
    gpu.wait()
except quire.Error as error:
    print(error.kind, error)""")
    assert done.returncode == 0, done.stderr
    assert "lost the device is lost (CUDA failed" in done.stdout


def test_the_manuals_example(gpu):
    page = (Path(__file__).parents[2] / "docs/tensors.md").read_text()
    exec(re.search("```py\n(.*?)```", page, re.S)[1], {})
