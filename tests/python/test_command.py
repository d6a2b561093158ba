import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

QUIRE = Path(__file__).parents[2] / "build/dev/bin/quire"
POINTS = np.arange(30, dtype=np.float32).reshape(10, 3)


def kernel(element="vec3f", body="b[i] = a[i];", more=""):
    Path("k.wgsl").write_text(f"""{more}
@group(0) @binding(0) var<storage, read> a: array<{element}>;
@group(0) @binding(1) var<storage, read_write> b: array<{element}>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  let i = id.x; {body}
}}""")


def quire(words, status=0, **options):
    done = subprocess.run([QUIRE, *words.split()], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


COPY = "run k.wgsl --in a=a.npy --out b=b.npy"


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_as_people_save_it(version):
    kernel()
    fortran = np.asfortranarray(POINTS.reshape(2, 5, 3))
    for saved in [POINTS.astype(">f8"), POINTS.astype("i8"), fortran, POINTS.ravel()]:
        with open("a.npy", "wb") as file:
            np.lib.format.write_array(file, saved, version)
        assert quire(COPY).stderr == ""
        np.testing.assert_array_equal(np.load("b.npy"), POINTS, strict=True)


def test_records_match_by_name_and_rounding_gets_one_note():
    kernel("Body", more="struct Body { größe: f32, at: vec3f }")
    dtype = np.dtype([("at", "f8", 3), ("tag", "U3"), ("größe", "i2")], align=True)
    np.save("a.npy", np.array([([0.1, 2, 3], "x", 7)] * 2, dtype))
    assert quire(COPY).stderr.count("rounded") == 1
    assert np.load("b.npy")["größe"].tolist() == [7, 7]
    printed = quire("run k.wgsl --in a=a.npy --out b=-").stdout
    assert printed == "{größe: 7, at: [0.1, 2, 3]}\n" * 2


def test_settings_aliases_and_passes():
    more = "struct P { by: vec2u, _pad: u32 } override n: u32;"
    more += "@group(1) @binding(0) var<uniform> p: P;"
    kernel("u32", "b[i] = a[i + 1] * n + p.by.y;", more)
    np.array([1, 2, 3], "u4").tofile("a.bin")
    flags = "--alias b=a --set n=10 --set p.by=0,1 --passes 2 --page-size 8"
    quire(f"run k.wgsl --in a=a.bin --out b=a.bin {flags}")
    assert np.fromfile("a.bin", "u4").tolist() == [311, 11, 1]
    assert "'p.by'" in quire("check k.wgsl --set n=1 --set p._pad=1", 1).stderr


@pytest.mark.parametrize(
    ("saved", "flags", "words"),
    [
        (np.array([1, -5]), "", "-5 in 'a' does not fit in u32"),
        (np.array([1.5]), "", "1.5 in 'a' does not fit"),
        (np.array([None]), "", "pickled"),
        (np.array([1j]), "", "complex, so 'a' needs vec2<f32> or vec2<f64>, and it is array<u32>"),
        (np.array(["x"]), "", "'<U1'"),
        (np.arange(9), "cut", "cut off"),
        (np.arange(9), "--checked", "k.wgsl:5:"),
        (np.arange(9), "--len c=1", "it has 'a' and 'b'"),
        (np.arange(9), "--over -1", "not a whole number"),
        (np.arange(9), "--page-size 1X", "not a size"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_old_file(saved, flags, words):
    kernel("u32")
    np.save("a.npy", saved)
    if flags == "cut":
        os.truncate("a.npy", 140)
    Path("b.npy").write_text("old")
    assert words in quire(f"{COPY} {flags.removeprefix('cut')}", 1).stderr
    assert Path("b.npy").read_text() == "old"
    assert sorted(os.listdir()) == ["a.npy", "b.npy", "k.wgsl"]


def test_no_room_for_the_output():
    kernel("u32", "b[i] = i;")
    Path("b.npy").write_text("old")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 28, 1 << 28))  # noqa: E731
    done = quire("run k.wgsl --len b=100000000 --out b=b.npy", 1, preexec_fn=limit)
    assert "cannot write 'b.npy'" in done.stderr
    assert Path("b.npy").read_text() == "old"
    assert sorted(os.listdir()) == ["b.npy", "k.wgsl"]


def test_ctrl_c_leaves_no_file_and_a_terminal_sees_progress():
    kernel("u32", "b[i] += 1;")
    terminal, its_end = os.openpty()
    words = "run k.wgsl --len b=1000000 --out b=b.npy --passes 1000000 --limit memory=1M"
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([QUIRE, *words.split()], stderr=its_end, preexec_fn=default) as job:
        shown = os.read(terminal, 100)
        time.sleep(0.1)
        job.send_signal(signal.SIGINT)
    assert b"%" in shown
    assert job.returncode == -signal.SIGINT
    assert os.listdir() == ["k.wgsl"]


def test_a_killed_run_leaves_the_old_file():
    kernel("u32", "b[i] += 1;")
    Path("b.npy").write_text("old")
    terminal, its_end = os.openpty()
    words = "run k.wgsl --len b=1000000 --out b=b.npy --passes 1000000 --limit memory=1M"
    with subprocess.Popen([QUIRE, *words.split()], stderr=its_end) as job:
        assert b"%" in os.read(terminal, 100)
        job.kill()
    assert job.returncode == -signal.SIGKILL
    assert Path("b.npy").read_text() == "old"


@pytest.mark.parametrize("words", ["run k.wgsl --len b=9 --out b=-", "inspect k.wgsl"])
def test_a_full_standard_output_is_a_failure(words):
    kernel("u32", "b[i] = i;")
    with open("/dev/full", "w") as full:
        done = subprocess.run([QUIRE, *words.split()], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"quire: cannot write to standard output\n")


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (" " * (2 << 20), "limit of 1048576"),
        ("[" * 100_000, "limit of 64"),
        ("{'descr': '<u4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "2^56"),
    ],
    ids=["long", "deep", "vast"],
)
def test_the_limits_of_a_npy_header(header, words):
    kernel("u32")
    Path("a.npy").write_bytes(
        b"\x93NUMPY\2\0" + len(header).to_bytes(4, "little") + header.encode()
    )
    assert words in quire(COPY, 1).stderr


def test_the_commands_that_run_nothing():
    kernel("u32", "b[i] = a[b[i]];")
    assert quire("check k.wgsl --pages 3").stdout == "main: ok\n"
    assert json.loads(quire("inspect k.wgsl --json").stdout)["resources"][1]["array"]["stride"] == 4
    adapter = json.loads(quire("devices --json").stdout)[0]
    assert adapter["index"] == 0
    plan = quire("explain k.wgsl --len a=999 --len b=999 --out b=b.npy --page-size 1K").stdout
    if adapter["backend"] == "vulkan":
        assert "paged, through a table of pages of 1 KiB" in plan
    else:
        assert "paged, 4 pages of 256 elements: the access a[b[i]] at k.wgsl:5:" in plan
        assert "windowed, 1 of 4 pages" in plan
    assert os.listdir() == ["k.wgsl"]


def test_strict_makes_a_warning_an_error():
    Path("zero.wgsl").write_text(
        "@compute @workgroup_size(1) fn main() { var x = 1u; x /= 0u; }",
    )
    assert "warning: zero.wgsl:1:" in quire("check zero.wgsl").stderr
    assert "warning" not in quire("check zero.wgsl --strict", 1).stderr
