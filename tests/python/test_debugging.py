import re
import sys
from pathlib import Path

import numpy as np
import pytest
import quire
from kernels import kernel

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from jobs import KERNELS, jobs

Z = "w z: array<u32>"


def printed(source, bindings, device=(), **options):
    lines = []
    quire.Device(on_print=lines.append, **dict(device)).compile(source).run(bindings, **options)
    return [line.split(", invocation ")[-1] for line in lines]


def test_lines_go_to_sys_stdout(capsys):
    source = kernel('z[i] = 1; print("100% \\"{}\\" é", i);', Z, size="1")
    quire.Device().compile(source, file="k.wgsl").run({"z": np.zeros(2, np.uint32)})
    assert capsys.readouterr().out.splitlines() == [
        f'k.wgsl:5, invocation {i}: 100% "{i}" é' for i in range(2)
    ]


@pytest.mark.parametrize(
    "device", [{}, {"page_bytes": 1 << 17, "max_workgroups": 7}, {"memory_limit": 8 << 20}]
)
def test_the_first_lines_are_kept_and_the_rest_counted(device):
    z = np.arange(1 << 22 if "memory_limit" in device else 50_048, dtype=np.uint32)
    lines = printed(kernel('print("{}", z[i]); z[i] += 1;', Z), {"z": z}, device)
    assert lines[:-1] == [f"{i}: {i}" for i in range(1000)]
    assert lines[-1] == f"kernel.wgsl: {len(z) - 1000} more lines were dropped"
    assert (z == np.arange(len(z)) + 1).all()


def test_passes_print_in_turn_and_a_grid_has_three_axes():
    body = 'if id.y == 1 { for (var k = 0; k < 2; k++) { z[0] += 1; print("{}", z[0]); } }'
    lines = printed(kernel(body, Z, size="1"), {"z": np.zeros(1, np.uint32)}, over=(1, 2), passes=2)
    assert lines == [f"(0, 1, 0): {n}" for n in (1, 2, 3, 4)]


def test_floats_print_so_that_they_read_back():
    z = np.float32([0.1, -0.0, 1e30, np.inf, 2**-20])
    lines = printed(kernel('print("{}", z[i]); z[i] = 0;', "w z: array<f32>", size="1"), {"z": +z})
    assert np.float32([line.split(": ")[1] for line in lines]).tobytes() == z.tobytes()


def test_what_on_print_raises_reaches_the_caller():
    def refuse(line):
        raise KeyError(line)

    gpu = quire.Device(on_print=refuse)
    with pytest.raises(KeyError, match="hello"):
        gpu.compile(kernel('z[i] = 1; print("hello");', Z)).run({"z": np.zeros(1, np.uint32)})
    assert gpu.upload(np.uint32([7])).numpy() == [7]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('print("{} {}", i);', "2"),
        ('print("{", i);', "{"),
        ("print(i);", "a format first"),
        ('print("open);', "not closed"),
        ('print("{}", &z[0]);', "ptr"),
        ('print("{}", array<u32, 65>());', "64"),
        ('let s = "text";', "print"),
        ("assert(i);", "bool"),
    ],
)
def test_a_wrong_call_is_refused_at_its_line(body, said):
    with pytest.raises(quire.Error, match=re.escape(said)) as caught:
        quire.Device().compile(kernel(f"z[i] = 1; {body}", Z))
    assert caught.value.line == 5


@pytest.mark.parametrize("call", ['print("x");', "assert(true);"])
def test_strict_takes_neither(call):
    with pytest.raises(quire.Error):
        quire.Device().compile(kernel(f"z[i] = 1; {call}", Z), strict=True)


def test_an_assertion_on_device_arrays_fails_each_run_that_breaks_it():
    gpu = quire.Device()
    counted = gpu.compile(kernel("assert(z[i] != 1); z[i] += u32(i == 70);", Z))
    z = gpu.array(128, np.uint32)
    counted.run({"z": z})
    with pytest.raises(quire.Error, match="the assertion failed in invocation 70"):
        counted.run({"z": z})
    counted.run({"z": z})


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("var a: array<u32, 4>; a[z[i] + i / 63 * 4] = 1; z[i] = a[0];", "index 4 .* 'a'"),
        ("own[i32(i) - 1] = 1; z[i] = own[0];", "index -1 .* 'own'"),
        ("z[i] = id[i / 63 * 3];", "index 3 .* invocation 63"),
        ("z[i] = (vec2(5u) % vec2(1, i)).y;", "divided by zero in invocation 0"),
        ("z[i + 1] = 1;", "out of range"),
        ("z[i] = z[i ^ 1];", r"a race on z\[.*no storageBarrier"),
        ("z[i] = 1; workgroupBarrier(); own[0] = z[i ^ 1];", "no storageBarrier"),
        ("if i < 2 { pair[i] = 1; } z[i] = 1;", "a race on pair"),
    ],
)
def test_the_sanitizer_reports(body, said):
    source = kernel(body, Z, before="var<private> own: array<u32, 64>; var<workgroup> pair: vec2u;")
    with pytest.raises(quire.Error, match=said):
        quire.Device().compile(source).run({"z": np.zeros(64, np.uint32)}, sanitize=True)


def test_a_storage_barrier_orders_a_workgroup_and_a_pass_orders_all():
    z = np.arange(256, dtype=np.uint32)
    source = kernel("let other = z[i ^ 1]; storageBarrier(); z[i] = other + 1;", Z)
    quire.Device().compile(source).run({"z": z}, sanitize=True, passes=2)
    assert (z == np.arange(256) + 2).all()


COOPERATING = {
    job.kernel: job for job in jobs(19) if "Barrier" in (KERNELS / f"{job.kernel}.wgsl").read_text()
}


@pytest.mark.parametrize("name", COOPERATING)
def test_each_barrier_of_an_ordinary_kernel_is_missed(name):
    gpu, job, source = quire.Device(), COOPERATING[name], (KERNELS / f"{name}.wgsl").read_text()
    job = next(each for each in jobs(10) if each.kernel == name) if "matmul" in name else job

    def run(text):
        compiled = gpu.compile(text)
        arrays = {
            key: gpu.array(words.count, np.uint32).view(compiled.resource(key))
            for key, words in job.arrays.items()
        }
        compiled.run({**arrays, "p": job.parameters}, groups=1, sanitize=True)

    run(source)
    # The histogram's order atomics, which never race.
    for barrier in re.finditer(r"workgroupBarrier\(\);", source) if name != "histogram" else ():
        with pytest.raises(quire.Error, match="a race on"):
            run(source[: barrier.start()] + source[barrier.end() :])


def test_lines_that_may_have_gaps_say_so():
    body = 'if i >= 32 { for (var k = 0; k < 200; k++) { print("{}", k); } } z[i] = 1;'
    lines = printed(kernel(body, Z), {"z": np.zeros(64, np.uint32)})
    assert lines[-1].endswith("5400 more lines were dropped, some perhaps from between those above")


def test_a_job_that_is_stopped_gives_its_lines():
    lines = []

    def stop(fraction):
        if fraction > 1e-4:
            raise KeyboardInterrupt

    counted = quire.Device(on_print=lines.append).compile(
        kernel('z[i]++; print("x");', Z, size="1")
    )
    with pytest.raises(KeyboardInterrupt):
        counted.run({"z": np.zeros(1, np.uint32)}, passes=100_000, progress=stop)
    assert lines[0].endswith("invocation 0: x")


def test_a_fault_is_shown_with_the_bad_index_that_it_causes():
    source = kernel("z[i + 64 / z[i]] = 1;", Z, size="1")
    with pytest.raises(quire.Error, match=r"(?s)divided by zero.*out of range for 'z'"):
        quire.Device().compile(source).run({"z": np.zeros(1, np.uint32)}, sanitize=True)


def test_a_race_is_found_in_any_of_more_workgroups_than_have_records():
    racy = quire.Device().compile("""
    @group(0) @binding(0) var<uniform> bad: u32;
    var<workgroup> wide: array<u32, 4096>;
    @compute @workgroup_size(2) fn main(@builtin(workgroup_id) at: vec3u,
        @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread: u32) {
      wide[select(thread, 0, at.x + grid.x * (at.y + grid.y * at.z) == bad)] = thread;
    }""")
    for groups in [(4000,), (40, 100), (10, 10, 40)]:
        racy.run({"bad": 4000}, groups=groups, sanitize=True)
        for bad in (900, 1364, 1700, 3999):
            with pytest.raises(quire.Error, match="a race on wide"):
                racy.run({"bad": bad}, groups=groups, sanitize=True)


def test_too_many_subgroup_barriers_to_tell_apart_get_a_warning():
    gpu = quire.Device()
    if "subgroups" not in gpu.adapter.features:
        pytest.skip("the device has no subgroups")
    body = "for (var k = 0; k < 70; k++) { subgroupBarrier(); } z[i] = 1;"
    with pytest.warns(RuntimeWarning, match="may have missed races"):
        gpu.compile(kernel(body, Z)).run({"z": np.zeros(64, np.uint32)}, sanitize=True)
