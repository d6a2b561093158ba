"""Large arrays that are not in the WGSL layout are converted as they are moved."""

import os
import subprocess

import numpy as np
import pytest
import quire
from numpy.testing import assert_array_equal
from test_command import QUIRE
from test_package import a_to_b

N = 600_011
BODY = "struct Body { mass: u32, at: vec3u, pad: u32, spin: array<vec3u, 2> }"
FIELDS = [("spin", "<u4", (2, 3)), ("tag", "u1"), ("at", ">u4", 3), ("mass", "<u4")]


@pytest.fixture(scope="module", params=[6 << 20, 1 << 30], ids=["streamed", "resident"])
def gpu(request):
    return quire.Device(memory_limit=request.param)


def points(rows=N):
    return np.arange(3 * rows, dtype=np.uint32).reshape(rows, 3)


def run(kernel, bindings, whole=(), **options):
    steps = kernel.explain(bindings, **options)
    assert {name for name in bindings if f"pack {name}\n" in steps} == set(whole)
    kernel.run(bindings, **options)


def test_rows_of_three_in_any_order(gpu):
    kernel = gpu.compile(a_to_b("b[i] += a[i - 1] + 2 * a[i + 1].zyx;", "vec3u"))
    padded = np.pad(points(), [(1, 1), (0, 0)])
    added = padded[:-2] + 2 * padded[2:, ::-1]
    for a in [points(), np.asfortranarray(points()), points()[::-1].copy()[::-1]]:
        b = np.ones((N, 5), np.uint32)
        run(kernel, {"a": a, "b": b[:, 1:4]})
        assert_array_equal(b, np.pad(added, [(0, 0), (1, 1)]) + 1)
    b = points()
    run(kernel, {"a": points(), "b": quire.out(b)}, over=64_000)
    assert_array_equal(b[:64_000], added[:64_000])
    assert not b[64_000:].any()


def test_passes_ping_pong_and_an_alias(gpu):
    kernel = gpu.compile(a_to_b("b[i] = a[i + 1].yzx;", "vec3u"))
    expected = np.pad(np.roll(points(), -4, axis=1)[4:], [(0, 4), (0, 0)])
    a, b = points(), np.zeros_like(points())
    run(kernel, {"a": a, "b": b}, passes=4, ping_pong=("a", "b"))
    assert_array_equal(a, points())
    assert_array_equal(b, expected)
    run(kernel, {"a": a, "b": a}, passes=4)
    assert_array_equal(a, expected)


@pytest.mark.parametrize("has_pad", [True, False])
@pytest.mark.filterwarnings("ignore:.*taken for padding")
def test_records_keep_what_the_kernel_writes_to_padding(gpu, has_pad):
    body = "b[i].pad += a[i].at.y; b[i].mass += b[i].pad; b[i].spin[1] = a[i].spin[0];"
    kernel = gpu.compile(a_to_b(body, "Body", BODY))
    a = np.zeros(N // 4, FIELDS)
    a["at"] = a["spin"][:, 0] = points(N // 4)
    b = np.zeros(N // 4, FIELDS + [("pad", "u4")] * has_pad)
    b["tag"] = 7
    run(kernel, {"a": a, "b": b}, [] if has_pad else ["b"], passes=3)
    assert_array_equal(b["mass"], 6 * a["at"][:, 1])
    assert_array_equal(b["spin"][:, 1], a["at"])
    assert (b["tag"] == 7).all()


def test_an_overlap_in_two_layouts_reads_what_was_there(gpu):
    x = points()
    run(gpu.compile(a_to_b("b[i] = a[i];", "vec3u")), {"a": x[::-1], "b": x}, ["a", "b"])
    assert_array_equal(x, points()[::-1])


def test_indices_that_are_data_may_be_strided(gpu):
    a = np.arange(6 * N, dtype=np.uint32)[::2]
    a //= 2
    b = np.zeros(3 * N, np.uint32)
    run(gpu.compile(a_to_b("b[i] = a[a[i] + 5];", "u32")), {"a": a, "b": b})
    assert_array_equal(b, np.pad(a[5:], (0, 5)))


def test_the_command_takes_no_copy_of_a_file(tmp_path):
    (tmp_path / "k.wgsl").write_text(a_to_b("b[i] += a[i].zxy;", "vec3f"))
    values = points().astype("f8") + 0.1
    np.save(tmp_path / "a.npy", values)
    words = [
        "k.wgsl",
        "--in",
        "a=a.npy",
        "--in",
        "b=a.npy",
        "--out",
        "b=b.npy",
        "--limit",
        "memory=6M",
    ]
    done = [
        subprocess.run([QUIRE, verb, *words], cwd=tmp_path, capture_output=True, text=True)
        for verb in ["explain", "run"]
    ]
    assert "converting it" in done[0].stdout
    assert "pack " not in done[0].stdout
    assert "rounded" in done[1].stderr
    narrow = values.astype("f4")
    assert_array_equal(np.load(tmp_path / "b.npy"), narrow + narrow[:, [2, 0, 1]], strict=True)
    assert_array_equal(np.load(tmp_path / "a.npy"), values)
    assert sorted(os.listdir(tmp_path)) == ["a.npy", "b.npy", "k.wgsl"]
