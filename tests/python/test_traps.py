"""Jobs that run, with a warning, and their innocent neighbours."""

import warnings

import dask.array as da
import numpy as np
import pytest
import quire
from kernels import DOUBLE, kernel, x_to_z
from quire.dask import map_kernel


@pytest.fixture(scope="module")
def gpu():
    return quire.Device()


def warned(call):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        call()
    assert all(one.filename == __file__ for one in seen)
    return "\n".join(str(one.message) for one in seen)


def zeros(count, dtype=np.float32):
    return np.zeros(count, dtype)


def test_surplus_rows_of_a_histogram(gpu):
    source = kernel(
        "atomicAdd(&z[x[id.y * 40 + id.x]], 1);",
        "r x: array<u32>",
        "w z: array<atomic<u32>>",
        size="8, 8",
    )
    arrays = [zeros((25, 40), np.uint32), zeros(256, np.uint32)]
    assert "surplus invocations" in warned(lambda: gpu.compile(source).run(arrays, over=(40, 25)))
    assert warned(lambda: gpu.compile(source).run(arrays, over=(40, 24))) == ""


def test_complex_numbers_of_another_precision(gpu):
    copy = gpu.compile(kernel("z[i] = x[i].x;", "r x: array<vec4f>", "w z: array<f32>"))
    assert "byte for byte" in warned(lambda: copy.run([gpu.upload(zeros(4, complex)), zeros(4)]))
    pairs = gpu.compile(kernel("z[i] = x[i].x;", "r x: array<vec2f>", "w z: array<f32>"))
    assert warned(lambda: pairs.run([gpu.upload(zeros(4, np.complex64)), zeros(4)])) == ""
    with pytest.raises(quire.Error, match="complex64 if it is complex"):
        pairs.run([zeros(4, complex), zeros(4)])


IMAGE = "if id.x < 64 && id.y < 64 { let k = id.y * 64 + id.x; z[k] = x[k]; }"


@pytest.mark.parametrize(
    ("body", "size", "lengths", "missed"),
    [
        (
            "z[i % 256] = x[i];",
            "64",
            (100_000, 256),
            "reads at most 256 of the 100000 elements of 'x'",
        ),
        (IMAGE, "8, 8", (4096, 4096), "reads at most 512 of the 4096 elements of 'x'"),
        (
            IMAGE.replace("x[k]", "x[0]"),
            "8, 8",
            (9, 4096),
            "writes at most 512 of the 4096 elements of 'z'",
        ),
        ("z[i] = x[i];", "64", (100, 100), ""),
        ("z[i] = x[3 * i];", "64", (384, 128), ""),
        ("z[i + 1] = x[i % 16];", "64", (1000, 128), ""),
        ("z[i] = x[u32(z[i])];", "64", (1000, 128), ""),
        ("if i > 0 && i < arrayLength(&z) - 1 { z[i] = x[i]; }", "64", (1000, 128), ""),
        ("for (var k = i; k < 1000; k += 64 * groups.x) { z[i] += x[k]; }", "64", (1000, 128), ""),
        ("for (var k = 0u; k < 8; k++) { z[i] += x[8 * i + k]; }", "64", (1024, 128), ""),
    ],
)
def test_a_default_grid_that_misses_part_of_an_array(gpu, body, size, lengths, missed):
    code, arrays = gpu.compile(x_to_z(body, size=size)), [zeros(n) for n in lengths]
    assert not warned(lambda: code.run(arrays, over=lengths[1]))
    said = warned(lambda: code.run(arrays))
    assert missed in said
    assert ("give 'over'" in said) == bool(missed)
    assert not warned(lambda: code.run(arrays))


LOCAL = """atomicAdd(&local[x[i]], 1); workgroupBarrier();
  atomicAdd(&z[i % 64], atomicLoad(&local[i % 64]));"""


@pytest.mark.parametrize(
    ("body", "options", "is_trap"),
    [
        ("atomicAdd(&z[x[i]], 1);", {"over": 100}, True),
        ("atomicAdd(&z[u32(f32(x[i]) * 0.5)], 1);", {"over": 100}, True),
        ("atomicSub(&count, 1);", {"over": 100}, True),
        ("atomicAdd(&total, 0.5);", {"over": 100}, True),
        ("for (var k = 0u; k < 4; k++) { atomicAdd(&z[k], n); }", {"over": 100}, True),
        ("if i <= n { atomicAdd(&count, 1); }", {"over": 100}, True),
        (LOCAL, {"over": 100}, True),
        ("atomicAdd(&count, 1);", {"over": (64, 3)}, True),
        ("if id.y < 3 { atomicAdd(&count, 1); }", {"over": (64, 3)}, False),
        ("atomicAdd(&z[x[i]], 1);", {"over": 128}, False),
        ("atomicAdd(&z[x[i]], 1);", {"groups": 2}, False),
        ("if i >= n { return; } atomicAdd(&count, 1);", {"over": 100}, False),
        ("if i < arrayLength(&x) { atomicAdd(&z[x[i]], 1); }", {"over": 100}, False),
        (
            LOCAL.replace(
                "atomicAdd(&local[x[i]], 1);", "if i < n { atomicAdd(&local[x[i]], 1); }"
            ),
            {"over": 100},
            False,
        ),
        ("atomicAdd(&count, x[i]);", {"over": 100}, False),
        ("atomicAdd(&total, f32(x[i]));", {"over": 100}, False),
        ("if x[i] != 0 { atomicAdd(&count, 1); }", {"over": 100}, False),
        ("atomicAdd(&z[i], 1);", {"over": 100}, False),
        ("atomicMax(&count, 1);", {"over": 100}, False),
        (
            "for (var k = i; k < 9 * n; k += 64 * groups.x) { atomicAdd(&count, 1); }",
            {"over": 100},
            False,
        ),
    ],
)
def test_surplus_invocations_that_add_to_an_atomic(gpu, body, options, is_trap):
    source = kernel(
        body,
        *("r x: array<u32>", "w z: array<atomic<u32>>", "w count: atomic<u32>"),
        *("w total: atomic<f32>", "u n: u32"),
        size="64, 2" if options.get("over") == (64, 3) else "64",
        before="var<workgroup> local: array<atomic<u32>, 64>;",
    )
    bindings = [zeros(100, "u4"), zeros(100, "u4"), zeros(1, "u4"), zeros(1), 100]
    said = warned(lambda: gpu.compile(source).run(bindings, **options))
    assert ("surplus invocations may reach atomic" in said) == is_trap


def test_uint8_for_floats(gpu):
    pixels = np.float32([1, 2]).view(np.uint8)
    for x in (pixels, gpu.upload(pixels), *(gpu.upload(pixels.reshape(-1, n)) for n in (4, 8))):
        code, z = gpu.compile(DOUBLE), zeros(2)
        assert not warned(lambda code=code, z=z: code.run([pixels.tobytes(), z]))
        assert "'x' was given uint8" in warned(lambda code=code, x=x, z=z: code.run([x, z]))
        assert z.tolist() == [2, 4]
    for element in ("u32", "S"):
        code = gpu.compile(x_to_z("z[i] = x[i];", element, before="struct S { a: f32 }"))
        assert not warned(lambda code=code: code.run([pixels, pixels]))


@pytest.mark.parametrize(
    ("body", "member"),
    [
        ("z[i].a = p.padding;", "P.padding"),
        ("let whole = p; z[i].a = whole._scale.y;", "P._scale"),
        ("z[i].a = p.a + z[i].pad;", "S.pad"),
        ("z[i] = z[0]; z[i].pad = p.a;", ""),
    ],
)
def test_padding_that_is_read_and_was_left_out(gpu, body, member):
    structs = "struct P { a: f32, padding: f32, _scale: vec2f } struct S { a: f32, pad: f32 }"
    code = gpu.compile(kernel(body, "w z: array<S>", "u p: P", before=structs))
    whole = [zeros(1, code.resource("z").dtype), {"a": 1, "padding": 2, "_scale": [3, 4]}]
    assert not warned(lambda: code.run(whole))
    said = warned(lambda: code.run([zeros(1, [("a", "f4")]), {"a": 1}]))
    assert said.count("the kernel reads") == said.count(f"'{member}'") == bool(member)


def test_map_kernel_over_the_rows_of_an_image(gpu):
    image = da.ones((1000, 4), dtype="f4", chunks=(250, 4))
    said = warned(lambda: map_kernel(gpu.compile(DOUBLE), {"x": image}, "z"))
    assert "reads at most 256 of the 1000 elements of 'x' there; use run_kernel" in said
    assert said.count("map_kernel") == 1
    guarded = gpu.compile(x_to_z("if i >= arrayLength(&z) { return; } z[i] = 2 * x[i];"))
    for code, x in [(guarded, image), (gpu.compile(DOUBLE), image[:4])]:
        said = warned(lambda code=code, x=x: map_kernel(code, {"x": x}, "z").compute())
        assert said.count("4 elements in each row of 'x'") == said.count("map_kernel") == 1
    assert not warned(lambda: map_kernel(guarded, {"x": image[:, :1]}, "z"))
    with pytest.warns(RuntimeWarning, match="use run_kernel"):
        in_place = map_kernel(guarded, {"x": image, "z": image}, "z")
    assert in_place.shape == in_place.compute().shape == image.shape
    by_rows = gpu.compile(x_to_z("z[i] = x[i];", "vec4f"))
    assert not warned(lambda: map_kernel(by_rows, {"x": image}, "z").compute())


@pytest.mark.parametrize(
    ("fields", "member"),
    [
        ([("b", "f4"), ("a", "f4")], "a"),
        ([("a", "f4"), ("b", "i4")], "b"),
        ([("a", "f4"), ("c", "i4")], ""),
    ],
)
def test_device_records_that_lie_otherwise(gpu, fields, member):
    code = gpu.compile(kernel("z[i].a = 1;", "w z: array<S>", before="struct S { a: f32, b: f32 }"))
    z = gpu.array(1, fields)
    assert (f"field '{member}' does not lie" in warned(lambda: code.run([z]))) == bool(member)
    assert z.numpy().view("f4").tolist() == [1, 0]
