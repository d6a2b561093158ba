import numpy as np
import pytest
import quire
from kernels import DOUBLE, kernel, x_to_z
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def gpu():
    return quire.Device(page_bytes="4K")


def ramp(*shape, dtype=np.float32):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


@pytest.mark.parametrize(
    ("element", "shape"),
    [
        ("f32", (50, 70)),
        ("f32", (700, 5)),
        ("f32", (2, 3000)),
        ("f32", (6, 7, 8, 9)),
        ("vec2f", (30, 40, 2)),
        ("vec4f", (4000,)),
        ("vec3f", (1000, 3)),
        ("vec3f", (3000,)),
        ("vec3f", (9, 110, 3)),
        ("mat2x3f", (200, 2, 3)),
        ("mat4x2f", (10, 20, 4, 2)),
    ],
)
def test_a_device_array_binds_as_its_host_form_does(gpu, element, shape):
    code = gpu.compile(x_to_z("z[i] += x[i] + x[i + 1];", element))
    x, expected = ramp(*shape), np.ones(shape, np.float32)
    z = gpu.upload(expected)
    code.run([x, expected])
    code.run([gpu.upload(x), z])
    assert z.shape == shape
    assert z.ndim == len(shape)
    assert expected.max() > x.max()
    assert_array_equal(z.numpy(), expected)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_shape_that_ends_otherwise_is_refused_in_both_forms(gpu, on_device):
    x = np.zeros((6, 5), np.float32)
    with pytest.raises(quire.Error, match=r"needs the shape \(n, 3\), not \(6, 5\)"):
        gpu.compile(x_to_z("z[i] = x[i];", "vec3f")).run([gpu.upload(x) if on_device else x, x])
    with pytest.raises(quire.Error, match="given int32 where the kernel has f32"):
        gpu.compile(DOUBLE).run([gpu.array((6, 5), np.int32), x])


@pytest.mark.parametrize("scalar", ["f16", "f32", "f64"])
def test_packed_triples_keep_the_rules_of_aliasing_and_ping_pong(gpu, scalar):
    if scalar != "f32" and scalar not in gpu.adapter.features:
        pytest.skip(f"no {scalar}")
    before = "enable f16;" * (scalar == "f16")
    code = gpu.compile(x_to_z("z[i] = x[i + 1].yzx + 1;", f"vec3<{scalar}>", before=before))
    start = ramp(501, 3, dtype=f"f{int(scalar[1:]) // 8}")
    for options, parts in [
        ({"passes": 3}, lambda a: (a, a)),
        ({"passes": 2}, lambda a: (a[:-7], a[7:])),
        ({}, lambda a: (a.reshape(-1)[1:601], a[:200])),
        ({"passes": 4, "ping_pong": ("x", "z")}, lambda a: (a[1:250], a[251:500])),
    ]:
        host, device = start.copy(), gpu.upload(start)
        for _ in range(1 if "ping_pong" in options else options.get("passes", 1)):
            code.run(parts(host), **options if "ping_pong" in options else {})
        code.run(parts(device), **options)
        assert_array_equal(parts(device)[1].numpy(), parts(host)[1])
        assert_array_equal(device[500], host[500])
    with pytest.raises(quire.Error, match="must lie alike"):
        code.run([device.reshape(-1)[1:601], device[:200]], passes=2)


def test_triples_of_a_fixed_size_and_beside_a_flat_view(gpu):
    code = gpu.compile(
        kernel("if i < 4 { m[i] += flat[3 * i + 1]; }", "w m: mat4x3f", "r flat: array<f32>")
    )
    m = gpu.upload(ramp(4, 3))
    code.run([m, m], groups=1)
    assert_array_equal(m.numpy(), ramp(4, 3) + ramp(4, 3)[:, 1:2])
    both = kernel("m[i].x = 1; flat[i] = 2;", "w m: array<vec3f>", "w flat: array<f32>")
    with pytest.raises(quire.Error, match="both writable"):
        gpu.compile(both).run([m, m[3:]])


def test_reshape_is_the_same_memory(gpu):
    a = gpu.array((4, 600))
    a.reshape(-1, 8, 3)[2] = ramp(8, 3)
    assert_array_equal(a[0][48:72], ramp(24))
    assert a.reshape((2400,)).shape == (2400,)
    assert a[1:3].reshape(40, -1).shape == (40, 30)
    a.append(np.ones((1, 600), np.float32))
    assert a.shape == (5, 600)
    for shape in [(7, -1), (-1, -1), (), (3000, 0), (-2, -1500)]:
        with pytest.raises(quire.Error, match="cannot have the shape"):
            a.reshape(shape)


def test_a_shaped_array_may_have_a_resources_layout(gpu):
    code = gpu.compile(x_to_z("z[i] = x[i].zyx;", "vec3f"))
    x = gpu.array((5, 70), code.resource("x"))
    x[:] = ramp(5, 70, 3)
    z = gpu.array(350, code.resource("z"))
    code.run([x, z])
    assert "used where it is" in code.explain([x, z])
    assert_array_equal(z.reshape(5, 70, 3).numpy(), ramp(5, 70, 3)[..., ::-1])
    with pytest.raises(quire.Error, match=r"padded, so its shape must end in \(3,\)"):
        z.reshape(-1)
    with pytest.raises(quire.Error, match="does not match its type"):
        gpu.compile(DOUBLE).run([x, gpu.array(3)])


def test_records_with_a_shape(gpu):
    code = gpu.compile(x_to_z("z[i] = x[i];", "S", before="struct S { a: f32, b: vec2u }"))
    packed = np.zeros((3, 4), code.resource("x").dtype)
    packed["a"] = ramp(3, 4)
    with pytest.raises(quire.Error, match=r"upload them with kernel.resource\('x'\)"):
        code.run([gpu.upload(packed), packed])
    laid_out = {"names": ["a", "b"], "formats": ["f4", ("u4", 2)], "offsets": [0, 8]}
    z = gpu.array((3, 4), np.dtype(laid_out))
    code.run([gpu.upload(packed.astype(z.dtype)), z])
    assert_array_equal(z.numpy()["a"], ramp(3, 4))


def test_complex_numbers_are_vectors_of_two(gpu):
    times = "z[i] = vec2(x[i].x * c.x - x[i].y * c.y, x[i].x * c.y + x[i].y * c.x);"
    code = gpu.compile(x_to_z(times, "vec2f", "u c: vec2f"))
    x = (ramp(30, 40) + 2j * ramp(30, 40)).astype(np.complex64)
    for given, c in [
        (x, 1j),
        (np.asfortranarray(x), np.complex64(1j)),
        (x.astype(">c8"), np.array(1j)),
    ]:
        z = np.zeros_like(x)
        code.run([given, z, c])
        assert_array_equal(z, x * 1j)
    z = gpu.array(x.shape, np.complex64)
    code.run([gpu.upload(x), z, 2 + 0j])
    assert_array_equal(z.numpy(), 2 * x)
    z[1] = 3j
    assert_array_equal(z[1], np.full(40, 3j))
    with pytest.raises(quire.Error, match="given float64"):
        code.run([x.astype(complex), z, 1j])


def test_a_complex_field(gpu):
    code = gpu.compile(
        kernel("z[i].c.y = z[i].a;", "w z: array<S>", before="struct S { a: f32, c: vec2f }")
    )
    z = np.array([(1, 5), (2, 6)], [("a", "f4"), ("c", "c8")])
    code.run([z])
    assert z["c"].tolist() == [5 + 1j, 6 + 2j]


def test_sizes_may_be_text_or_floats():
    gpu = quire.Device(memory_limit="64M", page_bytes=65536.0)
    assert (gpu.limits.memory_limit, gpu.limits.page_bytes) == (64 << 20, 65536)
    z = gpu.array(("2K", np.int8(3)))
    z.resize(1e3)
    gpu.compile(kernel("z[i] = 1;", "w z: array<f32>")).run([z], over=1.28e2)
    assert z.shape == (1000, 3)
    assert z.numpy().sum() == 128
    for size, message in [
        (1.5, "whole number"),
        ("64X", "such as 4096"),
        (float("inf"), "whole number"),
    ]:
        with pytest.raises(quire.Error, match=message):
            gpu.array(size)


def test_bindings_in_a_list_serve_a_sequence(gpu):
    code = gpu.compile(x_to_z("z[i] = gain * x[i];", "f32", "u gain: f32"))
    a, steps = gpu.upload(ramp(3, 4)), quire.Sequence()
    steps.add(code, [a, a, 2])
    steps.run()
    steps.set(0, {"gain": 5})
    steps.run()
    assert_array_equal(a.numpy(), 10 * ramp(3, 4))
    with pytest.raises(quire.Error, match="2 bindings were given, but 'main' uses 3"):
        code.run([a, a])


def test_what_numpy_would_mean_otherwise_is_refused(gpu):
    a = gpu.array((4, 3))
    a[...] = 2
    with pytest.raises(quire.Error, match="indices must be"):
        a[ramp(4, 3) == 1] = -1
    assert (a.numpy() == 2).all()
    for values in ([1, 2], np.float32([1, 2])):
        with pytest.raises(quire.Error, match="use upload"):
            gpu.array(values)


def test_long_rows_are_used_where_they_are():
    # Such a device binds each page, and so needs a power of two of elements in one.
    gpu = quire.Device(page_bytes="4K", max_storage_buffers=8)
    by_rows = gpu.compile(kernel("z[i][99] += 1;", "w z: array<array<f32, 100>>"))
    flat = gpu.compile(kernel("z[i] += 1;", "w z: array<f32>"))

    def copies(code, z):
        before = gpu.stats.bytes_copied
        code.run([z])
        assert z.numpy()[:, -1].tolist() == [1] * len(z)
        return gpu.stats.bytes_copied > before

    def uploaded(*shape):
        return gpu.upload(np.zeros(shape, np.float32))

    assert not copies(by_rows, gpu.array(30, (np.float32, 100)))
    assert not copies(by_rows, uploaded(30, 100))
    for z in (gpu.array((30, 100)), uploaded(8, 100), uploaded(30, 128), uploaded(2, 1500)):
        assert not copies(flat, z)
    assert copies(flat, uploaded(30, 100))


def test_no_row_is_appended_to_part_of_one(gpu):
    flat = gpu.upload(ramp(6))
    rows = flat.reshape(2, 3)
    flat.append([6])
    with pytest.raises(quire.Error, match="ends within a row"):
        rows.append([[1, 2, 3]])
    flat.append([7, 8])
    rows.append([[9, 10, 11]])
    assert_array_equal(rows.numpy(), ramp(4, 3))


def test_indices_for_several_axes(gpu):
    x = ramp(4, 3, 2)
    a, s = gpu.upload(x), np.s_
    for index in [..., (), s[1, 2], s[1, 2, -1], s[1, ::2], s[1, ..., 0], s[1:3, :], s[2, ...]]:
        assert_array_equal(a[index], x[index], strict=True)
    a[1] = gpu.upload(x[3])
    a[...][0, :] = 5
    assert_array_equal(a.numpy(), [np.full((3, 2), 5), x[3], x[2], x[3]])
    for index, message in [
        (s[:, 0], "whole rows"),
        (s[..., 0], "whole rows"),
        ([0], "not list"),
        (s[::2], "without a step"),
        (s[0, 3], "out of bounds"),
        (s[0, :, :, :], "too many"),
    ]:
        with pytest.raises(quire.Error, match=message):
            a[index]
    with pytest.raises(quire.Error, match="takes one index"):
        a[1, 2] = 0


def test_a_size_that_changes_is_read_for_each_job(gpu):
    class Count:
        def __index__(self):
            return self.value

    code, count = gpu.compile(kernel("z[i] = 1;", "w z: array<f32>", size="1")), Count()
    for over in (count, (count, 1)):
        for count.value in (2, 8):
            z = np.zeros(8, np.float32)
            code.run([z], over=over)
            assert z.sum() == count.value
