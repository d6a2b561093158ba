"""Textures and NumPy images, and what a program needs that runs each frame."""

import threading
import warnings

import numpy as np
import pytest
import quire
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(1)


@pytest.fixture(scope="module")
def gpu():
    return quire.Device()


def kernel_with(variables, body):
    lines = [f"@group(0) @binding({i}) var {text};" for i, text in enumerate(variables)]
    entry = "@compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u)"
    return "\n".join([*lines, f"{entry} {{ {body} }}"])


def copier(gpu, format, channel="f32", texel="textureLoad(a, id.xy, 0)"):
    variables = [f"a: texture_2d<{channel}>", f"b: texture_storage_2d<{format}, write>"]
    return gpu.compile(kernel_with(variables, f"textureStore(b, id.xy, {texel});"))


def noise(shape, dtype=np.uint8):
    return RANDOM.integers(0, 128, shape).astype(dtype)


@pytest.mark.parametrize(
    ("size", "format", "layers", "shape", "dtype"),
    [
        (7, "r8unorm", 1, (7,), "u1"),
        ((7, 3), "rg16float", 1, (3, 7, 2), "f2"),
        ((3, 1), "r32sint", 1, (1, 3), "i4"),
        ((1, 3), "r32sint", 1, (3, 1), "i4"),
        ((7, 3), "rgba8snorm", 5, (5, 3, 7, 4), "i1"),
        ((3, 4, 2), "r32float", 1, (2, 4, 3), "f4"),
        ((7, 3), "rgb10a2unorm", 1, (3, 7), "u4"),
        ((7, 3), "depth16unorm", 1, (3, 7), "u2"),
    ],
)
def test_a_texture_is_an_array_of_its_own_numbers(gpu, size, format, layers, shape, dtype):
    texture = gpu.texture(size, format, layers=layers)
    assert_array_equal(texture.numpy(), np.zeros(shape, dtype), strict=True)
    texels = noise(shape, dtype)
    swapped = texels.astype(texels.dtype.newbyteorder())
    for given in [texels, np.asfortranarray(texels), swapped, texels.tolist()]:
        texture.write(np.zeros(shape, dtype))
        texture.write(given)
        assert_array_equal(texture.numpy_async().result(), texels, strict=True)


def test_parts_and_copies(gpu):
    texture = gpu.texture((8, 4), "r32uint", layers=3, levels=3)
    part = texture.level(1, 2).layer(2)
    assert (part.size, part.format, part.layers, part.levels) == ((4, 2), "r32uint", 1, 2)
    texels = noise((2, 4, 1), np.uint32)
    part.write(texels)
    texture.layer(0).level(1).copy_from(part)
    assert_array_equal(texture.level(1).numpy(), [texels[..., 0], np.zeros((2, 4)), texels[..., 0]])


@pytest.mark.parametrize(
    ("format", "dtype", "opaque"),
    [
        ("rgba8unorm", "u1", 255),
        ("rgba8snorm", "i1", 127),
        ("rgba8uint", "u1", 1),
        ("rgba16float", "f2", 1),
    ],
)
def test_three_channels_gain_an_opaque_alpha(gpu, format, dtype, opaque):
    rgb = noise((3, 5, 3), dtype)
    rgba = np.dstack([rgb, np.full((3, 5), opaque, dtype)])
    texture = gpu.texture((5, 3), format)
    texture.write(rgb)
    assert_array_equal(texture.numpy(), rgba)
    result = np.zeros_like(rgba)
    copier(gpu, format, "u32" if "uint" in format else "f32").run({"a": rgb, "b": result})
    assert_array_equal(result, rgba)


def test_images_are_bound_however_they_lie(gpu):
    kernel = copier(gpu, "rgba8unorm", texel="textureLoad(a, id.xy, 0).gbra")
    picture = noise((10, 14, 4))
    flat = np.broadcast_to(picture[0], (10, 14, 4))
    for a in [picture, picture[::-2, 1::3], picture.transpose(1, 0, 2), picture[..., 2::-1], flat]:
        canvas = np.full((30, 30, 5), 200, np.uint8)
        expected = canvas.copy()
        place = np.s_[1 : 1 + a.shape[0], 2 * a.shape[1] : 0 : -2, 1:4]
        expected[place] = a[..., [1, 2, 0]]
        kernel.run({"a": a, "b": canvas[place]})
        assert_array_equal(canvas, expected)

    expected = picture.copy()
    expected[:4, :4] = picture[::-1][:4, :4, [1, 2, 0, 3]]
    kernel.run({"a": picture[::-1], "b": picture}, over=(4, 4))
    assert_array_equal(picture, expected)
    rgb = picture[..., :3].copy()
    kernel.run({"a": rgb, "b": rgb}, passes=2)
    assert_array_equal(rgb, picture[..., [2, 0, 1]])
    kernel.run({"a": picture, "b": quire.out(rgb)}, over=(4, 4))
    assert not rgb[4:].any()


def test_an_output_that_the_kernel_does_not_use_becomes_zeros(gpu):
    kernel = gpu.compile(kernel_with(["b: texture_storage_2d<rgba8unorm, write>"], ""))
    canvas = np.ones((1100, 1100, 4), np.uint8)
    kernel.run({"b": quire.out(canvas[..., :3])}, over=1)
    assert_array_equal(canvas, np.broadcast_to([0, 0, 0, 1], canvas.shape))


def test_images_of_each_dimension(gpu):
    kernel = gpu.compile(
        kernel_with(
            [
                "line: texture_1d<i32>",
                "layers: texture_2d_array<i32>",
                "b: texture_storage_3d<r32sint, read_write>",
            ],
            "let sum = textureLoad(line, id.x, 0).g + textureLoad(layers, id.xy, id.z, 0);"
            "textureStore(b, id, textureLoad(b, id) + sum);",
        )
    )
    line, layers, b = noise((3, 2), "i1"), noise((2, 5, 3), ">i2"), noise((3, 5, 2), "i4").T
    expected = b + line[:, 1] + layers
    kernel.run({"line": line, "layers": layers, "b": b})
    assert_array_equal(b, expected)


def test_a_sampler_and_ping_pong(gpu):
    source = kernel_with(
        ["a: texture_2d<f32>", "s: sampler", "b: texture_storage_2d<rgba16float, write>"],
        "let at = (vec2f(id.xy) + vec2(1, 0.5)) / vec2f(textureDimensions(a));"
        "textureStore(b, id.xy, textureSampleLevel(a, s, at, 0));",
    )
    a = noise((4, 8, 4), np.float16)
    b = np.zeros_like(a)
    sampler = gpu.sampler(filter="linear", address="repeat")
    gpu.compile(source).run({"a": a, "s": sampler, "b": b}, passes=2, ping_pong=("a", "b"))
    assert_allclose(b, (a + 2 * np.roll(a, -1, 1) + np.roll(a, -2, 1)) / 4, atol=0.1)


def test_calls_that_do_not_wait_share_an_image(gpu):
    kernel = copier(gpu, "rgba8unorm", texel="textureLoad(a, id.xy, 0).gbra")
    first = noise((300, 301, 3))
    second, third = np.zeros_like(first), np.zeros_like(first)
    texture = gpu.texture((301, 300), "rgba8unorm")
    calls = [kernel.run_async({"a": a, "b": b}) for a, b in [(first, second), (second, third)]]
    texture.write(third)
    assert_array_equal(texture.numpy()[..., :3], first[..., [2, 0, 1]])
    for call in calls:
        call.result()


def test_a_wrong_image_is_refused_by_name(gpu):
    kernel = copier(gpu, "rgba8unorm")
    good = np.zeros((2, 3, 4), np.uint8)
    frozen = good.copy()
    frozen.flags.writeable = False
    for name, value, text in [
        ("a", good.astype(np.float64), "'a' is texture_2d<f32>, but .* of f64"),
        ("a", good.astype(np.int32), "no format that it can read"),
        ("a", good.astype(bool), "not an array of bool"),
        ("a", good.astype(np.complex64), "'a' is texture_2d<f32>"),
        ("a", good[0, 0], r"the shape \(height, width\[, channels\]\)"),
        ("a", np.zeros((2, 3, 5), np.uint8), r"with the shape \(2, 3, 5\)"),
        ("a", good[:0], r"with the shape \(0, 3, 4\)"),
        ("a", [[1.0]], "takes a texture or an image, not list"),
        ("a", gpu.array(4), "takes a texture or an image, not an array"),
        ("a", gpu.sampler(), "not a sampler"),
        ("a", quire.out(good), "'a' is read-only"),
        ("b", good.astype(np.float32), "rgba8unorm has 4 x u8"),
        ("b", np.zeros((2, 3), np.uint32), "rgba8unorm has 4 x u8"),
        ("b", good[..., :2], "rgba8unorm has 4 x u8"),
        ("b", quire.out(gpu.texture((3, 2), "rgba8unorm")), "out is for NumPy arrays"),
        ("b", frozen, "'b' is writable, but its array is read-only"),
        ("b", gpu.texture((3, 2), "rgba8snorm"), "a texture of 3 x 2 of rgba8snorm"),
    ]:
        with pytest.raises(quire.Error, match=text):
            kernel.run({"a": good, "b": good.copy(), name: value})


def test_wrong_arguments_are_refused(gpu):
    texture = gpu.texture((3, 2), "rgba8unorm")
    for call, text in [
        (lambda: texture.write(np.zeros((3, 2, 4), np.uint8)), r"takes .* \(2, 3, 4\), not"),
        (lambda: texture.write(np.zeros((2, 3, 4))), "not an array of f64"),
        (lambda: texture.write(np.full((2, 3, 4), 256).tolist()), "256"),
        (lambda: texture.write(np.full((2, 3, 4), 0.5).tolist()), "not an array of f64"),
        (lambda: texture.write(None), "takes an array of u8"),
        (lambda: texture.level(1), "out of range"),
        (lambda: texture.layer(-1), "first"),
        (lambda: texture.copy_from(np.zeros((2, 3, 4), np.uint8)), "a Texture"),
        (lambda: gpu.texture((), "r8uint"), "one to three axes"),
        (lambda: gpu.texture((1, 1, 1, 1), "r8uint"), "one to three axes"),
        (lambda: gpu.texture((4, 0), "r8uint"), "0 texels on y"),
        (lambda: gpu.texture((2**40, 1), "r8uint"), "a texture's size"),
        (lambda: gpu.texture((4, 4), "RGBA"), "no texture format 'RGBA'"),
        (lambda: gpu.sampler(filter="cubic"), "no filter 'cubic'"),
    ]:
        with pytest.raises(quire.Error, match=text):
            call()


ADD = """struct P {{ {} }}
@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;
@group(0) @binding(2) var<uniform> p: P;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{
  b[id.x] = a[id.x] {} u32(p.k);
}}"""


def test_a_sequence_has_textures_and_takes_new_kernels(gpu):
    texture = gpu.texture((2, 1), "r32uint")
    a, b = gpu.upload(np.uint32([1, 2])), gpu.array(2, np.uint32)
    sequence = quire.Sequence()
    sequence.add(gpu.compile(ADD.format("k: u32", "+")), {"a": a, "b": b, "p": {"k": 10}})
    counter = copier(gpu, "r32uint", "u32", "textureLoad(a, id.xy, 0) + 1")
    sequence.add(counter, {"a": texture, "b": texture})
    sequence.replace(0, gpu.compile(ADD.format("k: u32", "*")))
    sequence.run()
    assert b.numpy().tolist() == [10, 20]

    floating = gpu.compile(ADD.format("j: u32, k: f32", "+"))
    with pytest.raises(quire.Error, match="another layout for 'p'"):
        sequence.replace(0, floating)
    with pytest.raises(quire.Error, match="upload 'a' first"):
        sequence.set(1, {"a": np.zeros((1, 2), np.uint32)})
    sequence.set(0, {"p": {"k": 3}})
    sequence.replace(0, floating, {"p": {"j": 0, "k": 5}})
    sequence.set(0, {"p": {"j": 0, "k": 7}})
    sequence.run()
    assert b.numpy().tolist() == [8, 9]
    assert texture.numpy().tolist() == [[2, 2]]


def test_prepare_builds_ahead_and_runs_nothing(gpu):
    kernel = gpu.compile(ADD.format("k: u32", "+"))
    b = np.uint32([9, 9])
    bindings = {"a": np.uint32([1, 2]), "b": quire.out(b), "p": {"k": 1}}
    kernel.prepare(bindings)
    assert b.tolist() == [9, 9]
    compiled = gpu.stats.pipelines_compiled
    kernel.run(bindings)
    assert (b.tolist(), gpu.stats.pipelines_compiled) == ([2, 3], compiled)


def test_a_mirror_that_is_unflushed_or_written_gets_a_warning(gpu):
    kernel = gpu.compile(ADD.format("k: u32", "+"))
    mirror, other = gpu.mirror(2, np.uint32), gpu.array(2, np.uint32)
    with pytest.warns(RuntimeWarning, match="'a' is the array of a mirror that was never flushed"):
        kernel.run({"a": mirror.array, "b": other, "p": {"k": 1}})
    mirror.flush()
    with pytest.warns(RuntimeWarning, match="'b' is the array of a mirror"):
        kernel.run({"a": other, "b": mirror.array, "p": {"k": 1}})
    with warnings.catch_warnings(action="error"):
        kernel.run({"a": other, "b": mirror.array, "p": {"k": 1}})


def test_threads_edit_and_flush_one_mirror(gpu):
    mirror = gpu.mirror(4000, np.uint32)

    def work(start):
        for first in range(start, 4000, 40):
            mirror[first : first + 10] = np.arange(first, first + 10, dtype=np.uint32)
            mirror.flush()

    threads = [threading.Thread(target=work, args=(start,)) for start in range(0, 40, 10)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert_array_equal(mirror.array.numpy(), np.arange(4000))
