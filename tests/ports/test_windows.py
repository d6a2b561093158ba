"""The command and the Python package that `./dev test windows` has built, under Wine."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread, imsave

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build/windows"
FOLDER = Path("données 数据 δεδομένα")
DOUBLE = """
@group(0) @binding(0) var<storage, read> größe: array<f32>;
@group(0) @binding(1) var<storage, read_write> z: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { z[id.x] = 2 * größe[id.x]; }"""
# Wine reads its arguments by the locale, and its Python wants pipes.
WINE = {
    "env": {**os.environ, "LC_ALL": "C.UTF-8", "PYTHONPATH": str(BUILD / "python")},
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.PIPE,
    "encoding": "utf-8",
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


@pytest.fixture(autouse=True)
def _with_files():
    FOLDER.mkdir()
    (FOLDER / "ядро.wgsl").write_text(DOUBLE.replace("\n", "\r\n"))
    np.save(FOLDER / "入力.npy", np.arange(1000, dtype=np.float32))


def command(*words):
    return ["wine", BUILD / "bin/quire.exe", *words]


def doubling(*flags):
    return command("run", f"{FOLDER}\\ядро.wgsl", "--in", f"größe={FOLDER}/入力.npy", *flags)


def python(script):
    return ["wine", ROOT / ".env/windows/python.exe", "-X", "utf8", "-c", script]


def run(words, status=0):
    done = subprocess.run(words, timeout=120, **WINE)
    assert done.returncode == status, done.stderr
    return done


def test_paths_and_names_in_any_script():
    run(doubling("--out", f"z={FOLDER}/結果.npy", "--trace", f"{FOLDER}/след.json"))
    assert (np.load(FOLDER / "結果.npy") == 2 * np.arange(1000)).all()
    events = json.loads((FOLDER / "след.json").read_text())["traceEvents"]
    assert "dispatch main" in {event["name"] for event in events}


def test_an_output_replaces_its_input():
    run(doubling("--out", f"z={FOLDER}/入力.npy"))
    assert (np.load(FOLDER / "入力.npy") == 2 * np.arange(1000)).all()
    assert len(list(FOLDER.iterdir())) == 2


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--out", "z=нет/z.npy"], "cannot write 'нет/z.npy': No such file or directory"),
        (["--in", f"z={FOLDER}"], "it is not a regular file"),
        (["--in", "z=нет.npy"], "cannot read 'нет.npy': No such file or directory"),
        (["--out", "z=z.npy", "--over", "2000", "--checked"], "is out of range for"),
    ],
)
def test_a_failure_says_why_and_leaves_no_file(flags, said):
    assert said in run(doubling(*flags), 1).stderr
    assert list(Path().iterdir()) == [FOLDER]


def test_ctrl_c_leaves_the_old_file_and_no_other():
    Path("z.npy").write_text("old")
    with subprocess.Popen(doubling("--out", "z=z.npy", "--passes", "2000000000"), **WINE) as job:
        while job.poll() is None and not list(Path().glob(".quire-*")):
            time.sleep(0.05)
        job.send_signal(signal.SIGINT)
        job.wait(60)
    deadline = time.monotonic() + 30
    while list(Path().glob(".quire-*")) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert set(Path().iterdir()) == {FOLDER, Path("z.npy")}
    assert Path("z.npy").read_text() == "old"


def test_pictures():
    imsave("a.png", np.tile([0, 0, 1, 1], (4, 1)), cmap="gray")
    run(command("run", ROOT / "examples/edges.wgsl", "--in", "src=a.png", "--out", "dst=b.png"))
    assert (imread("b.png")[1, :, 0] > 0.5).tolist() == [False, True, True, False]


def test_the_library_exports_its_interface_alone():
    objdump = ROOT / ".env/mingw/bin/x86_64-w64-mingw32-objdump"
    listing = subprocess.check_output([objdump, "-p", BUILD / "bin/libquire.dll"], text=True)
    exports = listing.partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
    assert "5quire8adapters" in exports
    assert not any(name in exports for name in ("vma", "5quire2ir", "5quire2os"))


def test_python():
    script = f"""
import asyncio, pickle, numpy as np, quire
lines = []
gpu = quire.Device(on_print=lines.append, page_bytes=4096)
double = gpu.compile({DOUBLE!r})
x, z = np.arange(5000, dtype=np.float32), np.zeros(5000, np.float32)
pickle.loads(pickle.dumps(double)).run([x, z])
assert (z == 2 * x).all()
async def later(): await double.run_async([z, x])
asyncio.run(later())
assert quire.argmax(gpu.upload(x)) == 4999 and x[1] == 4
gpu.compile('@compute @workgroup_size(1) fn main() {{ print("é"); }}').run([], over=1)
try:
    gpu.compile("fn (")
except quire.Error as error:
    print(error.kind, lines)
"""
    assert run(python(script)).stdout == "source ['kernel.wgsl:1, invocation 0: é']\n"


def test_ctrl_c_stops_a_call_in_python():
    script = f"""
import signal, threading, quire
gpu = quire.Device()
double, arrays = gpu.compile({DOUBLE!r}), [gpu.array(64), gpu.array(64)]
double.run(arrays)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try:
    double.run(arrays, passes=2 * 10**9)
except KeyboardInterrupt:
    print("stopped", arrays[1][0])
"""
    assert run(python(script)).stdout == "stopped 0.0\n"
