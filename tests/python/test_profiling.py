import json
import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import quire
from kernels import DOUBLE, kernel

ROOT = Path(__file__).parents[2]
QUIRE = ROOT / "build/dev/bin/quire"
COUNT = kernel("z[i] += 1;", "w z: array<u32>")
RUN = "run k.wgsl --len z=3"


def test_time_steps_runs_each_step_once_and_gives_it_a_time():
    gpu, steps = quire.Device(), quire.Sequence()
    count, z = gpu.compile(COUNT), gpu.array(5000, np.uint32)
    # More steps than there are buffers to read back through.
    for passes in range(1, 10):
        steps.add(count, {"z": z}, passes=passes)
    times = steps.time_steps()
    assert [type(time) for time in times] == [float] * 9
    assert min(times) >= 0
    assert sum(times) > 0
    assert set(z.numpy()) == {45}


def test_a_sequence_explains_each_step_and_runs_none():
    gpu, steps = quire.Device(), quire.Sequence()
    count = gpu.compile(COUNT)
    arrays = [gpu.array(length, np.uint32) for length in (64, 6400)]
    for z in arrays:
        steps.add(count, {"z": z})
    parts = re.split(r"\n?=== Step (\d) of the sequence ===\n", steps.explain())
    first, second = (count.explain({"z": z}) for z in arrays)
    assert parts == ["", "0", first, "1", second]
    assert not arrays[0].numpy().any()


@pytest.mark.parametrize("call", [quire.Sequence.time_steps, quire.Sequence.explain])
def test_a_sequence_that_cannot_run_is_refused(call):
    gpu, steps = quire.Device(), quire.Sequence()
    with pytest.raises(quire.Error, match="no steps"):
        call(steps)
    z = gpu.array(64, np.uint32)
    steps.add(gpu.compile(COUNT), {"z": z})
    steps.add(gpu.compile(DOUBLE), {"z": gpu.array(64, np.float32)})
    with pytest.raises(quire.Error, match="'x'"):
        call(steps)
    assert not z.numpy().any()


def test_explain_names_the_section_that_has_its_words():
    x = np.zeros(100_000_001, np.float32)
    plan = quire.Device(memory_limit=400 << 20).compile(DOUBLE).explain([x, np.zeros(len(x), "f4")])
    page, heading = re.search(r'(docs/\w+\.md), under "(.*)"', plan).groups()
    section = (ROOT / page).read_text().split(f"## {heading}\n")[1].lower()
    for word in ["streamed", "windowed", "merged", "block", "interior", "bounds checks"]:
        assert word in plan
        assert word in section


def tracks_of(path):
    """Each track's events in order of time, by its name."""
    events = json.loads(Path(path).read_text())["traceEvents"]
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    tracks = {name: [] for name in names.values()}
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["ts"]):
        tracks[names[event["tid"]]].append(event)
    return tracks


def on(tracks, prefix):
    events = [e for name, track in tracks.items() if name.startswith(prefix) for e in track]
    return sorted(events, key=lambda e: e["ts"])


def named(events, name):
    return [event for event in events if event["name"] == name]


def end_of(event):
    return event["ts"] + event["dur"]


def traced(script):
    start = f"import os, sys, numpy as np, quire\nCOUNT = {COUNT!r}\n"
    done = subprocess.run(
        [sys.executable, "-c", start + script],
        env={**os.environ, "QUIRE_TRACE": "t.json", "PYTHONPATH": str(ROOT / "build/dev/python")},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_trace_of_two_devices_that_are_never_closed():
    Path("t.json").write_text("an older and longer file" * 100_000)
    shown = traced("""
devices = [quire.Device(), quire.Device()]
for passes, gpu in enumerate(devices, 2):
    z = gpu.upload(np.arange(1 << 18, dtype=np.uint32))
    print(gpu.compile(COUNT).time({"z": z}, passes=passes), flush=True)
    assert (z.numpy() == np.arange(1 << 18) + passes).all()
os._exit(0)
""")
    tracks = tracks_of("t.json")
    host = on(tracks, "host")
    assert {"compile", "plan main", "write shader main", "allocate"} <= {e["name"] for e in host}
    assert sum(e["args"]["bytes"] for e in named(host, "upload")) == 2 << 20
    rounding = 0.01
    for number, seconds in enumerate(map(float, shown.split()), 1):
        device = on(tracks, f"device {number}:")
        assert all(end_of(a) <= b["ts"] + rounding for a, b in pairwise(device))
        dispatches = named(device, "dispatch main")
        assert len(dispatches) >= number + 1
        # The trace and `time` share the device's one clock.
        assert 0 < sum(e["dur"] for e in dispatches) <= 1e6 * seconds + 1

        # Each effect comes after its cause, though they are on different clocks.
        def whole(events, name):
            return [e for e in named(events, name) if e["args"]["bytes"] == 1 << 20]

        chain = [
            whole(host, "upload")[number - 1],
            *whole(device, "upload"),
            *dispatches,
            *whole(device, "download"),
            whole(host, "download")[number - 1],
        ]
        assert len(chain) == len(dispatches) + 4
        assert all(end_of(a) <= b["ts"] + rounding for a, b in pairwise(chain))
        built = named(on(tracks, "compiler"), "build pipeline main")
        assert end_of(built[0]) <= dispatches[0]["ts"]


def test_a_child_process_writes_a_trace_of_its_own():
    child = traced("""
import subprocess
gpu = quire.Device()
child = subprocess.Popen([sys.executable, "-c", "import quire; quire.Device()"])
assert child.wait() == 0
print(child.pid)
gpu.compile(COUNT).run({"z": np.zeros(4, np.uint32)})
""")
    assert named(on(tracks_of("t.json"), "device"), "dispatch main")
    assert any(name.startswith("device 1") for name in tracks_of(f"t.{int(child)}.json"))


def command(words, status=0):
    done = subprocess.run([QUIRE, *words.split()], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def test_the_command_traces_a_job_that_streams():
    Path("k.wgsl").write_text(DOUBLE)
    x = np.arange(1_000_000, dtype=np.float32)
    np.save("x.npy", x)
    command("run k.wgsl --in x=x.npy --out z=z.npy --limit memory=4M --trace t.json")
    np.testing.assert_array_equal(np.load("z.npy"), 2 * x)
    device = on(tracks_of("t.json"), "device")
    assert len(named(device, "dispatch main")) > 1
    assert sum(e["args"]["bytes"] for e in named(device, "download")) >= x.nbytes


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("missing/t.json", "cannot write the trace to 'missing/t.json': No such file"),
        ("/dev/full", "cannot write the trace to '/dev/full': No space"),
        ("-", "--trace takes a file"),
        ("./k.wgsl", "the job already uses that file"),
        ("z.npy", "the job already uses that file"),
    ],
)
def test_a_trace_that_cannot_be_written_is_refused(file, message):
    Path("k.wgsl").write_text(COUNT)
    assert message in command(f"{RUN} --out z=z.npy --trace {file}", 1).stderr
    assert Path("k.wgsl").read_text() == COUNT


def test_printed_lines_keep_out_of_a_printed_output():
    Path("k.wgsl").write_text(kernel('z[i] = 7; if i == 0 { print("hello"); }', "w z: array<u32>"))
    to_file, printed = command(f"{RUN} --out z=z.npy"), command(f"{RUN} --out z=-")
    assert (to_file.stdout, to_file.stderr) == ("k.wgsl:5, invocation 0: hello\n", "")
    assert printed.stderr == to_file.stdout
    assert "hello" not in printed.stdout
    assert printed.stdout.count("7") == 3
