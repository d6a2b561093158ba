"""Shapes, complex numbers, .npz members and files that are not raw bytes, in the command."""

import bz2
import io
import lzma
import os
import pickle
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from test_command import COPY, POINTS, kernel, quire

same = np.testing.assert_array_equal
WAVES = (np.arange(6) + 1j * np.arange(10, 16)).reshape(2, 3)


def test_a_shape_stands_for_the_first_axis():
    kernel()
    np.save("a.npy", POINTS)
    quire(f"{COPY} --shape b=2,5")
    same(np.load("b.npy"), POINTS.reshape(2, 5, 3), strict=True)
    kernel("Cell", "b[i].n = i + a[0].n;", "struct Cell { n: u32 }")
    quire("run k.wgsl --len a=1 --out b=b.npy --shape b=2,1,3")
    assert np.load("b.npy")["n"].tolist() == [[[0, 1, 2]], [[3, 4, 5]]]
    kernel("u32", "b[i] = i + a[0];")
    printed = quire("run k.wgsl --len a=1 --out b=- --shape b=2,3").stdout
    assert printed == "[0, 1, 2]\n[3, 4, 5]\n"


@pytest.mark.parametrize("command", ["run", "explain"])
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--len b=10 --shape b=2,5,3", "30 elements, and 'b', which is array<vec3<f32>>, has 10"),
        ("--shape b=65536,65536", "over WGSL's limit"),
        ("--shape b=2,-1", "'-1' is not a whole number"),
        ("--shape a=10", "--shape a: it has no --out"),
        ("--shape c=10", "it has 'a' and 'b'"),
        ("--complex b", "needs vec2<f32> or vec2<f64>, and it is array<vec3<f32>>"),
        ("--raw b", "--raw b: it has no --in"),
    ],
)
def test_flags_that_do_not_fit(command, flags, words):
    kernel()
    np.save("a.npy", POINTS)
    assert words in quire(f"{COPY.replace('run', command)} {flags}", 1).stderr
    assert sorted(os.listdir()) == ["a.npy", "k.wgsl"]


@pytest.mark.parametrize("saved", [WAVES.astype("c8"), np.asfortranarray(WAVES.astype(">c16"))])
def test_complex_numbers_are_pairs(saved):
    kernel("vec2f", "b[i] = a[i].yx;")
    np.save("a.npy", saved)
    swapped = (WAVES.imag + 1j * WAVES.real).astype("c8")
    quire(COPY)
    same(np.load("b.npy"), swapped.view("f4").reshape(6, 2), strict=True)
    quire(f"{COPY} --complex b --shape b=2,3")
    same(np.load("b.npy"), swapped, strict=True)
    for updated in ("--in b=a.npy", "--alias b=a"):
        quire(f"{COPY} {updated}")
        same(np.load("b.npy"), swapped.ravel(), strict=True)


def test_complex_doubles_and_fields():
    kernel("vec2<f64>")
    np.save("a.npy", WAVES / 3)
    quire(f"{COPY} --complex b")
    same(np.load("b.npy"), WAVES.ravel() / 3, strict=True)
    kernel("Mode", more="struct Mode { z: vec2f, n: i32 }")
    np.save("a.npy", np.array([(1 + 2j, 3)], [("z", "c16"), ("n", "i4")]))
    assert quire("run k.wgsl --in a=a.npy --out b=-").stdout == "{z: [1, 2], n: 3}\n"


def from_npz(name, status=0, **options):
    return quire(f"run k.wgsl --in a={name} --out b=b.npy", status, **options).stderr


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("zip64", [False, True])
def test_members_of_npz(save, zip64, monkeypatch):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    kernel()
    save("one.npz", POINTS)
    from_npz("one.npz")
    same(np.load("b.npy"), POINTS)
    save("two.npz", x=POINTS * 2, **{"y:z": POINTS.astype(float) * 3})
    for member, factor in [("x", 2), ("y:z", 3), ("x.npy", 2)]:
        from_npz(f"two.npz:{member}")
        same(np.load("b.npy"), POINTS * factor)
    assert "it holds 'x' and 'y:z'; name one, as in two.npz:x" in from_npz("two.npz", 1)
    assert "no 'w', only 'x' and 'y:z'" in from_npz("two.npz:w", 1)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_large_member_at_an_odd_place_streams(save):
    kernel("u32", "b[i] = a[i] + 1;")
    numbers = np.tile(np.arange(1000, dtype="u4"), 5000)
    save("a.npz", xy=numbers)
    os.mkdir("scratch")
    options = {"env": {**os.environ, "TMPDIR": "scratch"}}
    for flags in ("", "--limit memory=4M"):
        from_npz(f"a.npz {flags}", **options)
        same(np.load("b.npy"), numbers + 1)
    assert os.listdir("scratch") == []
    os.rmdir("scratch")
    is_inflated = save is np.savez_compressed
    assert ("cannot write 'scratch/" in from_npz("a.npz", is_inflated, **options)) == is_inflated


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz(save):
    kernel()
    save("a.npz", POINTS)
    whole = Path("a.npz").read_bytes()
    at = whole.index(b"PK\1\2") - 20
    Path("a.npz").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    assert "a.npz: it is damaged" in from_npz("a.npz", 1)
    for length in (0, len(whole) - 30):
        Path("a.npz").write_bytes(whole[:length])
        assert "or it is cut off" in from_npz("a.npz", 1)


def test_an_npz_that_has_no_array_to_give_and_one_as_an_output():
    kernel()
    np.savez("a.npz")
    assert "holds no arrays" in from_npz("a.npz", 1)
    with zipfile.ZipFile("a.npz", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("x.npy", b"\x93NUMPY")
    assert "neither stored nor deflated" in from_npz("a.npz", 1)
    for name in ("b.npz", "b.npz:x"):
        assert "not saved as a .npz" in quire(f"run k.wgsl --len b=1 --out b={name}", 1).stderr


def test_an_image_from_an_npz():
    Path("k.wgsl").write_text("""
@group(0) @binding(0) var a: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> b: vec2f;
@compute @workgroup_size(1) fn main() { b = textureLoad(a, vec2(2, 1), 0).xy; }""")
    np.savez("a.npz", waves=WAVES, row=WAVES[0])
    from_npz("a.npz:waves --over 1 --complex b")
    assert np.load("b.npy") == WAVES[1, 2]
    assert "complex numbers are two channels" in from_npz("a.npz:row --over 1", 1)


def hdf5(**options):
    with h5py.File(file := io.BytesIO(), "w", **options) as opened:
        opened["x"] = POINTS
    return file.getvalue()


def zipped():
    np.savez(file := io.BytesIO(), POINTS)
    return file.getvalue()


FOREIGN = [
    ("a.h5", hdf5(), "an HDF5 file"),
    ("a", hdf5(userblock_size=512), "an HDF5 file"),
    ("a.bin", b"\x89PNG\r\n\x1a\n", "a PNG file"),
    ("a.bin", zipped(), "a zip archive"),
    ("a.bin", lzma.compress(b"1"), "an xz file"),
    ("a.bin", bz2.compress(b"1"), "a bzip2 file"),
    ("a.TIF", b"II*\0", "a TIFF file"),
    ("a.pkl", pickle.dumps([1]), "a pickle"),
    ("a.csv", b"1,2\n", "a .csv file"),
]


@pytest.mark.parametrize(("name", "contents", "called"), FOREIGN, ids=[f[2] for f in FOREIGN])
def test_another_format_is_raw_bytes_only_if_told(name, contents, called):
    kernel("u32")
    contents += bytes(-len(contents) % 4)
    Path(name).write_bytes(contents)
    words = f"run k.wgsl --in a={name} --out b=b.bin"
    error = quire(words, 1).stderr
    assert f"'{name}' is {called}" in error
    assert "add --raw a " in error
    quire(f"{words} --raw a")
    assert Path("b.bin").read_bytes() == contents


@pytest.mark.parametrize(
    ("name", "contents"),
    [("a.h5", b"1234"), ("a", b"II*\0"), ("a.bin", b"\x1f\x8b\x08\0"), ("a.npz:x", b"PK\3\4")],
)
def test_numbers_that_only_might_be_another_format_are_raw_bytes(name, contents):
    kernel("u32")
    Path(name).write_bytes(contents)
    assert quire(f"run k.wgsl --in a={name} --out b=b.bin").stderr == ""
    assert Path("b.bin").read_bytes() == contents


def test_uint8_for_floats_is_converted_with_a_warning():
    np.save("a.npy", np.uint8([1, 2, 3, 255]))
    for element, warnings in [("f32", 1), ("u32", 0)]:
        kernel(element)
        assert quire(COPY).stderr.count("warning: 'a' holds floats") == warnings
        assert np.load("b.npy").tolist() == [1, 2, 3, 255]


def test_padding_that_is_left_out_and_read_gets_a_warning():
    more = "struct P { n: u32, padding: u32 } @group(1) @binding(0) var<uniform> p: P;"
    more += "struct Cell { n: u32, paddle: u32 }"
    np.save("a.npy", np.ones(4, [("n", "u4")]))
    kernel("Cell", "b[i].n = a[i].n + p.n;", more)
    assert quire(f"{COPY} --set p.n=1").stderr == ""
    kernel("Cell", "b[i].n = a[i].paddle + p.padding;", more)
    warnings = quire(f"{COPY} --set p.n=1").stderr
    assert "paddle" in warnings
    assert "padding" in warnings
