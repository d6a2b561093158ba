"""Textures and samplers in the command. PNG files are written and read here, without libpng."""

import json
import os
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).parents[2]
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
MAGIC = b"\x89PNG\r\n\x1a\n"
# The first column and row of each pass of an interlaced file, and their steps.
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
PASSES += [(0, 1, 1, 2)]


def quire(*words, status=0):
    command = [ROOT / "build/dev/bin/quire", *" ".join(words).split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout + done.stderr


def noise(*shape, bits=8):
    return np.random.default_rng(1).integers(0, 1 << bits, shape).astype(f"u{(bits + 7) // 8}")


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_of(width, height, rows, colours=RGBA, bits=8, interlaced=False, more=b""):
    header = chunk(b"IHDR", struct.pack(">2I5B", width, height, bits, colours, 0, 0, interlaced))
    return MAGIC + header + more + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND")


def save_png(samples, colours=RGBA, bits=8, interlaced=False, more=b"", file="a.png"):
    def packed(row):
        return np.packbits(row.reshape(-1, 1) >> np.arange(bits)[::-1] & 1).tobytes()

    parts = [samples[y::dy, x::dx] for x, y, dx, dy in PASSES] if interlaced else [samples]
    rows = b"".join(b"\0" + packed(row) for part in parts if part.size for row in part)
    height, width = samples.shape[:2]
    Path(file).write_bytes(png_of(width, height, rows, colours, bits, interlaced, more))


def load_png(file="b.png"):
    rest, chunks = Path(file).read_bytes(), {}
    assert rest.startswith(MAGIC)
    rest = rest[len(MAGIC) :]
    while rest:
        kind, data = rest[4:8], rest[8 : 8 + int.from_bytes(rest[:4])]
        assert rest.startswith(chunk(kind, data))
        chunks[kind] = chunks.get(kind, b"") + data
        rest = rest[12 + len(data) :]
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    width, height, bits, colours = struct.unpack(">2I2B3x", chunks[b"IHDR"])
    step = CHANNELS[colours] * bits // 8
    lines = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, -1).tolist()
    rows = [[0] * (step + width * step)]
    for method, *line in lines:
        row = [0] * step
        for x, byte in enumerate(line):
            left, up, corner = row[x], rows[-1][x + step], rows[-1][x]
            nearest = min(
                (abs(left + up - corner - v), i, v) for i, v in enumerate((left, up, corner))
            )
            row.append((byte + (0, left, up, (left + up) // 2, nearest[2])[method]) % 256)
        rows.append(row)
    data = np.array(rows, "u1")[1:, step:].tobytes()
    return np.frombuffer(data, f">u{bits // 8}").reshape(height, width, -1).astype(f"u{bits // 8}")


def storage(format, access="write", kind="2d"):
    return f"texture_storage_{kind}<{format}, {access}>"


def kernel(a="texture_2d<f32>", b="rgba8unorm", body=None, more=""):
    level = "" if "storage" in a else ", 0"
    body = body or f"textureStore(b, id.xy, textureLoad(a, id.xy{level}));"
    Path("k.wgsl").write_text(f"""{more}
@group(0) @binding(0) var a: {a};
@group(0) @binding(1) var b: {b if "<" in b else storage(b)};
@compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {{ {body} }}""")


SAMPLER = "@group(0) @binding(2) var s: sampler;"
PNG_TO_PNG = "run k.wgsl --in a=a.png --out b=b.png"
PNG_TO_NPY = "run k.wgsl --in a=a.png --out b=b.npy"
NPY_TO_NPY = "run k.wgsl --in a=a.npy --out b=b.npy"


def test_the_example_finds_edges():
    example = (ROOT / "examples/edges.wgsl").read_text()
    assert example in (ROOT / "docs/command.md").read_text()
    Path("edges.wgsl").write_text(example)
    picture = noise(37, 53, 3) // 8
    picture[10:25, 20:40] += np.uint8([200, 120, 40])
    save_png(picture, RGB)
    assert quire("run edges.wgsl --in src=a.png --out dst=b.png --set gain=2 --sanitize") == ""
    light = np.pad(picture @ [0.2126, 0.7152, 0.0722], 1, "edge")
    across, down = light[:, 2:] - light[:, :-2], (light[2:] - light[:-2]).T
    dx, dy = (slope[:-2] + 2 * slope[1:-1] + slope[2:] for slope in (across, down))
    edges = np.minimum(np.hypot(dx, dy.T) / 2, 255)
    assert_allclose(load_png(), np.dstack([edges] * 3 + [np.full_like(edges, 255)]), atol=0.7)


@pytest.mark.parametrize(
    ("colours", "bits", "transparent"),
    [
        *((GREY, bits, bits in (2, 16)) for bits in (1, 2, 4, 8, 16)),
        *((PALETTE, bits, bits in (2, 8)) for bits in (1, 2, 4, 8)),
        *((colours, bits, False) for colours in (GREY_ALPHA, RGB, RGBA) for bits in (8, 16)),
        (RGB, 8, True),
    ],
)
def test_any_png_gives_the_samples_that_it_stores(colours, bits, transparent):
    stored = noise(11, 13, CHANNELS[colours], bits=bits)
    largest, opaque = (1 << bits) - 1, 65535 if bits == 16 else 255
    more = chunk(b"gAMA", struct.pack(">I", 100_000))
    if colours == PALETTE:
        table, largest = noise(1 << bits, 4), 255
        table[3 if transparent else 0 :, 3] = 255
        more += chunk(b"PLTE", table[:, :3].tobytes())
        more += chunk(b"tRNS", table[:3, 3].tobytes()) * transparent
        expected = table[stored[..., 0]]
    else:
        more += chunk(b"tRNS", stored[0, 0].astype(">u2").tobytes()) * transparent
        alpha = np.where((stored == stored[0, 0]).all(2) & transparent, 0, opaque)
        colour = stored[..., :3] if colours in (RGB, RGBA) else stored[..., [0, 0, 0]]
        expected = np.dstack([colour, stored[..., -1] if colours >= GREY_ALPHA else alpha])
    Path("k.wgsl").write_text(f"""
@group(0) @binding(0) var a: texture_2d<u32>;
@group(0) @binding(1) var b: {storage("rgba32uint")};
@group(0) @binding(2) var c: texture_2d<f32>;
@group(0) @binding(3) var d: {storage("rgba32float")};
@compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {{
  textureStore(b, id.xy, textureLoad(a, id.xy, 0));
  textureStore(d, id.xy, textureLoad(c, id.xy, 0));
}}""")
    save_png(stored, colours, bits, False, more)
    save_png(stored, colours, bits, True, more, "c.png")
    assert quire(PNG_TO_NPY, "--in c=c.png --out d=d.npy") == ""
    assert_array_equal(np.load("b.npy"), expected)
    assert_allclose(np.load("d.npy"), expected / [largest, largest, largest, opaque], atol=1e-6)


@pytest.mark.parametrize(
    ("format", "channels", "bits"),
    [
        ("rgba8unorm", 4, 8),
        ("rgba8uint", 4, 8),
        ("bgra8unorm", 4, 8),
        ("rgba16uint", 4, 16),
        ("rgba16unorm", 4, 16),
        ("r8unorm", 1, 8),
        ("r16uint", 1, 16),
    ],
)
def test_a_png_is_written_with_what_the_kernel_stored(format, channels, bits):
    kernel("texture_2d<u32>" if "uint" in format else "texture_2d<f32>", format)
    picture = noise(9, 14, channels, bits=bits)
    np.save("a.npy", picture)
    quire("run k.wgsl --in a=a.npy --out b=b.PNG")
    assert_array_equal(load_png("b.PNG"), picture, strict=True)


@pytest.mark.parametrize(
    ("format", "bits", "error"),
    [
        ("rgba16unorm", 8, 1e-6),
        ("rgba16float", 8, 3e-4),
        ("rgba32float", 16, 1e-6),
        ("r32float", 4, 1e-6),
        ("rgba16sint", 8, 0),
        ("r32uint", 16, 0),
    ],
)
def test_a_png_goes_into_any_format_that_holds_it(format, bits, error):
    channels = 4 if "rgba" in format else 1
    kernel(storage(format, "read"), "rgba32float" if error else "rgba32" + format[-4:])
    picture = noise(5, 7, channels, bits=bits)
    save_png(picture, RGBA if channels == 4 else GREY, bits)
    quire(PNG_TO_NPY)
    expected = picture / (2**bits - 1) if error else picture
    assert_allclose(np.load("b.npy")[..., :channels], expected, atol=error)


@pytest.mark.parametrize("format", ["rgba8unorm", "bgra8unorm", "rgba16float"])
@pytest.mark.parametrize("flags", ["--ping-pong a,b", "--alias b=a"])
def test_passes_give_a_picture_the_format_of_its_twin(format, flags):
    shifted = "textureLoad(a, (id.xy + vec2u(1, 0)) % textureDimensions(a), 0).gbra"
    kernel(b=format, body=f"textureStore(b, id.xy, {shifted});")
    picture = noise(6, 9, 4)
    save_png(picture)
    quire(PNG_TO_NPY if "float" in format else PNG_TO_PNG, "--passes 2", flags)
    result = (np.load("b.npy").astype("f4") * 255).round() if "float" in format else load_png()
    assert_array_equal(result, np.roll(picture, -2, 1)[..., [2, 0, 1, 3]])


def test_a_file_is_changed_in_place_beside_an_array():
    total = "@group(0) @binding(2) var<storage, read_write> total: atomic<u32>;"
    body = "let v = textureLoad(b, id.xy); atomicAdd(&total, v.x); textureStore(b, id.xy, v + 1);"
    kernel(b=storage("r32uint", "read_write"), body=body, more=total)
    np.save("b.npy", np.asfortranarray(np.arange(32, dtype=">i8").reshape(4, 8)))
    assert quire("run k.wgsl --in b=b.npy --out b=b.npy --out total=-") == "496\n"
    assert_array_equal(np.load("b.npy"), np.arange(1, 33, dtype="u4").reshape(4, 8), strict=True)


@pytest.mark.parametrize(
    ("kind", "shape", "place"),
    [
        ("1d", (9,), "id.x"),
        ("2d", (1, 9), "id.xy"),
        ("3d", (3, 5, 9), "id"),
        ("3d", (1, 5, 9), "id"),
        ("2d_array", (3, 5, 9), "id.xy, id.z"),
        ("2d_array", (1, 5, 9), "id.xy, id.z"),
    ],
)
def test_npy_of_each_dimension(kind, shape, place):
    body = f"textureStore(b, {place}, textureLoad(a, {place}, 0));"
    kernel(f"texture_{kind}<f32>", storage("rgba32float", kind=kind), body)
    colours = noise(*shape, 3) / 7
    np.save("a.npy", np.asfortranarray(colours))
    assert quire(NPY_TO_NPY).count("'a' were rounded") == 1
    expected = np.concatenate([colours, np.ones((*shape, 1))], -1).astype("f4")
    assert_array_equal(np.load("b.npy"), expected, strict=True)


@pytest.mark.parametrize(
    ("a", "saved", "expected"),
    [
        ("texture_2d<f32>", np.int8([[-127, 127]]), [-1, 1]),
        ("texture_2d<f32>", np.float16([[[0.5, 9], [-3, 9]]]), [0.5, -3]),
        ("texture_2d<u32>", np.int64([[70_000, 2]]), [70_000, 2]),
        ("texture_2d<i32>", np.uint8([[200, 2]]), [200, 2]),
        ("texture_depth_2d", np.uint16([[65535, 0]]), [1, 0]),
    ],
)
def test_a_sampled_texture_takes_its_format_from_the_numbers(a, saved, expected):
    kernel(a, "r32float", "textureStore(b, id.xy, vec4f(textureLoad(a, id.xy, 0)));")
    np.save("a.npy", saved)
    assert quire(NPY_TO_NPY) == ""
    assert np.load("b.npy").tolist() == [expected]


def test_a_size_from_len_and_a_row_a_line():
    kernel(
        "texture_2d<i32>",
        "rgba8sint",
        "textureStore(b, id.xy, textureLoad(a, id.xy, 0) - i32(id.y));",
    )
    printed = quire("run k.wgsl --len a=4,4 --len b=1,2 --out b=-")
    assert printed == "[[0, 0, 0, 0]]\n[[-1, -1, -1, -1]]\n"


@pytest.mark.parametrize(
    ("words", "expected"),
    [("nearest", 1), ("repeat", 4), ("repeat,linear", 3), ("repeat,clamp-to-edge", 0)],
)
def test_a_samplers_words(words, expected):
    body = "textureStore(b, id.xy, textureSampleLevel(a, s, vec2f(1.25, -0.125), 0));"
    kernel(b="r32float", body=body, more=SAMPLER)
    np.save("a.npy", np.float16([[0, 1], [4, 5]]))
    assert (
        quire(f"run k.wgsl --in a=a.npy --len b=1,1 --out b=- --sampler s={words}")
        == f"[{expected}]\n"
    )


def test_a_sampler_that_compares():
    body = "let v = textureSampleCompareLevel(a, s, (vec2f(id.xy) + 0.5) / 2, 0.5);"
    more = SAMPLER.replace("sampler", "sampler_comparison")
    kernel("texture_depth_2d", "r32float", body + "textureStore(b, id.xy, vec4f(v));", more)
    save_png(np.uint8([[10, 200], [255, 100]]), GREY)
    assert quire("run k.wgsl --in a=a.png --out b=- --sampler s=less") == "[0, 1]\n[1, 0]\n"


def refused(words):
    """Gives the message, once it is seen that no file was touched."""
    for old in ("b.png", "b.npy"):
        Path(old).write_text("old")
    before = {file: file.read_bytes() for file in Path().iterdir() if file.is_file()}
    message = quire(words, status=1)
    assert {file: file.read_bytes() for file in Path().iterdir() if file.is_file()} == before
    return message


WHOLE = png_of(4, 4, bytes(4 * 17))
BAD_FILES = {
    "empty": (b"", "not a PNG or a .npy file"),
    "jpeg": (b"\xff\xd8\xff\xe0" * 9, "not a PNG or a .npy file"),
    "cut in the header": (WHOLE[:20], "cut off"),
    "cut in the data": (WHOLE[:-20], "cut off"),
    "cut at the end": (WHOLE[:-1], "cut off"),
    "checksum": (WHOLE[:-13] + b"?" + WHOLE[-12:], "damaged PNG file: IDAT: CRC"),
    "too few rows": (png_of(4, 5, bytes(4 * 17)), "damaged PNG file"),
    "no width": (png_of(0, 4, bytes(4)), "damaged PNG file"),
    "vast": (png_of(2**31 - 1, 2**31 - 1, b"", bits=16), "cannot hold a picture of 2147483647 x"),
    "hollow": (png_of(8000, 8000, bytes(99)), "cannot hold a picture of 8000 x 8000"),
    "wide": (png_of(2_000_000, 1, bytes(250_001), GREY, 1), "the device's limit is"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named(name):
    kernel()
    Path("a.png").write_bytes(BAD_FILES[name][0])
    message = refused(PNG_TO_PNG)
    assert message.startswith("quire: --in a=a.png: ")
    assert BAD_FILES[name][1] in message


@pytest.mark.parametrize(
    ("format", "colours", "bits"),
    [
        ("rgba8unorm", RGB, 16),
        ("rgba16float", RGB, 16),
        ("rgba8snorm", RGB, 8),
        ("rgba8sint", RGB, 8),
        ("r32float", RGB, 8),
        ("r32float", GREY_ALPHA, 8),
        ("rg32float", GREY, 8),
        ("rgb10a2uint", GREY, 8),
    ],
)
def test_a_png_is_not_read_with_loss(format, colours, bits):
    kernel(storage(format, "read"), body="textureStore(b, id.xy, vec4f(textureLoad(a, id.xy)));")
    save_png(noise(2, 2, CHANNELS[colours], bits=bits), colours, bits)
    message = refused(PNG_TO_PNG)
    assert f"--in a=a.png: {format} cannot hold a PNG of {bits}-bit" in message
    assert "give a .npy file" in message


@pytest.mark.parametrize(
    ("b", "size", "place"),
    [
        *((format, "2,2", "id.xy") for format in ("rgba16float", "rgba8snorm", "rg8unorm")),
        (storage("rgba8unorm", kind="3d"), "2,2,2", "id"),
    ],
)
def test_a_png_is_not_written_with_loss(b, size, place):
    kernel(b=b, body=f"textureStore(b, {place}, vec4f());")
    assert "save it as .npy" in refused(f"run k.wgsl --len b={size} --out b=b.png")


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (np.zeros(4, "u1"), "(height, width[, channels]), not an array of u8 with the shape (4)"),
        (np.zeros((2, 2, 5), "u1"), "the shape (2, 2, 5)"),
        (np.zeros((0, 2, 4), "u1"), "the shape (0, 2, 4)"),
        (np.zeros((2, 2), "u1"), "rgba8unorm"),
        (np.zeros((2, 2, 4)), "rgba8unorm"),
    ],
)
def test_a_wrong_array_is_named(saved, words):
    kernel(storage("rgba8unorm", "read"))
    np.save("a.npy", saved)
    message = refused(NPY_TO_NPY)
    assert message.startswith("quire: --in a=a.npy: ")
    assert words in message


GOOD = "--in a=a.png --sampler s=linear --len n=1"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (f"{GOOD} --out b=b.jpg", "saved as .png or .npy"),
        (f"{GOOD} --out b=none/b.png --out n=b.npy", "cannot write 'none/b.png'"),
        (f"{GOOD} --out b=b.png --out n=none/n.npy", "cannot write 'none/n.npy'"),
        (f"{GOOD} --out b=b.npy --out n=./b.npy", "two outputs are both"),
        (f"{GOOD} --len b=2,2 --out n=b.png", ".png files are for textures"),
        (f"{GOOD} --out a=b.png", "'a' is read-only"),
        (f"{GOOD} --out b=b.png --over 9,9 --checked", "out of range for 'b'"),
        (f"{GOOD} --len b=4", "takes W,H, not '4'"),
        (f"{GOOD} --len b=4,0", "'b': a texture cannot have 0 texels"),
        (f"{GOOD} --len b=4,999999", "the device's limit is"),
        (f"{GOOD} --len a=4,4", "'a' is given by more than one"),
        (f"{GOOD} --alias b=n", "only 'b' is a texture"),
        (f"{GOOD} --set b=1", "given by --in or --len"),
        (f"{GOOD} --in s=a.png", "given by --sampler"),
        (f"{GOOD} --sampler b=linear", "not a sampler"),
        ("--in a=a.png --sampler s=linear --alias n=a", "and 'n' is not"),
        ("--alias b=a", "give 'a' with --in or --len"),
        ("--out b=b.png", "give --len b=W,H"),
        ("--in a=a.png --out b=b.png", "such as --sampler s=linear"),
        ("--sampler s=cubic", "there is no 'cubic', only 'nearest', 'linear', "),
        ("--sampler s=linear,nearest", "cannot be 'linear' and 'nearest' at once"),
    ],
)
def test_a_wrong_flag_is_named(flags, words):
    more = SAMPLER + "@group(0) @binding(3) var<storage, read_write> n: array<u32>;"
    kernel(
        body="n[0] = 1; textureStore(b, id.xy, textureSampleLevel(a, s, vec2f(), 0));", more=more
    )
    save_png(noise(4, 4, 4))
    assert words in refused(f"run k.wgsl {flags}")


def test_the_commands_that_run_nothing_know_textures():
    kernel(body="textureStore(b, id.xy, textureSampleLevel(a, s, vec2f(), 0));", more=SAMPLER)
    save_png(noise(3, 5, 4))
    assert quire("check k.wgsl --pages 3") == "main: ok\n"
    types = ["texture_2d<f32>", storage("rgba8unorm"), "sampler"]
    assert [line.split(": ")[1] for line in quire("inspect k.wgsl").splitlines()[1:]] == types
    resources = json.loads(quire("inspect k.wgsl --json"))["resources"]
    assert [resource["type"]["name"] for resource in resources] == types
    plan = quire("explain k.wgsl --in a=a.png --out b=b.png --sampler s=linear")
    assert "5 x 3 of rgba8unorm" in plan
    assert sorted(os.listdir()) == ["a.png", "k.wgsl"]
