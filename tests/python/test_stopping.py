"""Ctrl-C, fork and exit. Each gets a process, so that a hang or a crash fails one test."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import quire

SOURCE = """@group(0) @binding(0) var<storage, read_write> b: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] += 1; }"""

PRELUDE = f"""
import os, pickle, signal, sys, threading, time
import numpy as np
import quire

gpu = quire.Device()
kernel = gpu.compile({SOURCE!r})
"""


def run(script, status=0, before_import=""):
    done = subprocess.run(
        [
            sys.executable,
            "-W",
            "ignore::DeprecationWarning",
            "-c",
            textwrap.dedent(before_import) + PRELUDE + textwrap.dedent(script),
        ],
        # The validation layer hangs at exit in a forked child, and while a device is at work.
        env={
            **os.environ,
            "PYTHONPATH": str(Path(quire.__file__).parents[1]),
            "VK_INSTANCE_LAYERS": "",
        },
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == status, done.stderr
    assert status != 0 or done.stderr == ""
    return done.stdout.split()


def test_ctrl_c_stops_a_sum_of_host_data():
    assert run("""
        import mmap
        zeros = np.frombuffer(mmap.mmap(-1, 1 << 40, mmap.MAP_PRIVATE, mmap.PROT_READ), np.uint32)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 1)
        try:
            quire.sum(zeros, device=gpu)
        except KeyboardInterrupt:
            print(quire.sum(np.ones(7, np.uint32), device=gpu))
    """) == ["7"]


def test_ctrl_c_at_any_moment_stops_a_job_and_spares_other_memory():
    overwritten = run("""
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for delay in np.geomspace(1e-6, 0.2, 40):
            for passes in (1, 2**31):
                try:
                    signal.setitimer(signal.ITIMER_REAL, delay)
                    while True:
                        kernel.run({"b": np.full(1_000_000, 5, np.uint32)}, passes=passes)
                except KeyboardInterrupt:
                    other = np.zeros(1_000_000, np.uint32)
                gpu.wait()
                print(np.count_nonzero(other))
    """)
    assert overwritten == ["0"] * 80


def test_a_forked_child_is_told_what_to_do_and_the_parent_goes_on():
    words = run("""
        b = gpu.array(1, np.uint32)
        pending = kernel.run_async({"b": np.zeros(100_000, np.uint32)}, passes=50)
        if os.fork() == 0:
            for call in (lambda: kernel.run({"b": b}), b.numpy, gpu.wait):
                try:
                    call()
                except quire.Error as error:
                    print(error.kind, "spawn" in str(error))
            sys.exit()
        print(os.wait()[1])
        kernel.run({"b": b})
        print(b[0])
    """)
    assert words == ["lost", "True"] * 3 + ["0", "1"]


def test_exit_is_clean_while_daemon_threads_are_at_work():
    assert run("""
        started = threading.Barrier(5)

        def work(passes):
            kernel.run({"b": np.zeros(64, np.uint32)})
            started.wait()
            while True:
                kernel.run({"b": np.zeros(100_000, np.uint32)}, passes=passes, progress=str)

        for passes in (1, 1, 10, 2**31):
            threading.Thread(target=work, args=(passes,), daemon=True).start()
        started.wait()
        time.sleep(0.2)
        print("leaving")
    """) == ["leaving"]


@pytest.mark.parametrize("block", ["threading.Event().wait()", "while True: time.sleep(1e-4)"])
def test_exit_does_not_wait_for_a_daemon_threads_progress_callback(block):
    assert run(f"""
        told = threading.Event()

        def progress(fraction):
            told.set()
            {block}

        def work():
            kernel.run({{"b": np.zeros(64, np.uint32)}}, passes=2**31, progress=progress)

        threading.Thread(target=work, daemon=True).start()
        print(told.wait())
    """) == ["True"]


def test_an_exit_handler_can_use_a_thread_that_runs_jobs():
    handler = """
        import atexit, queue
        jobs = queue.Queue()
        atexit.register(lambda: (jobs.put(np.zeros(1, np.uint32)), jobs.join()))
    """
    worker = """
        def work():
            kernel.run({"b": (b := jobs.get())}, passes=3)
            print(b[0], flush=True)
            jobs.task_done()

        threading.Thread(target=work, daemon=True).start()
    """
    assert run(worker, before_import=handler) == ["3"]


@pytest.mark.parametrize("waiting", ["time.sleep(1000)", "asyncio.run(wait())"])
def test_ctrl_c_that_ends_the_program_stops_its_jobs(waiting):
    script = f"""
        import asyncio
        job = kernel.run_async({{"b": np.zeros(64, np.uint32)}}, passes=2**31)
        print(job.ready())

        async def wait():
            await job

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        {waiting}
    """
    assert run(script, status=-signal.SIGINT) == ["False"]


def test_exit_does_not_wait_for_results_that_stay_on_the_device():
    assert run("""
        print(kernel.run_async({"b": gpu.array(1, np.uint32)}, passes=2**31).ready())
    """) == ["False"]


def test_exit_waits_for_a_call_whose_future_was_dropped():
    run("""kernel.run_async({"b": np.memmap("b", np.uint32, "w+", shape=100_000)}, passes=500)""")
    assert (np.fromfile("b", np.uint32) == 500).all()


@pytest.mark.parametrize("waits_later", [False, True])
def test_progress_stops_a_job_on_device_arrays(waits_later):
    gpu = quire.Device()
    kernel, b, told = gpu.compile(SOURCE), gpu.array(1, np.uint32), []

    def run_job(passes, progress):
        if waits_later:
            return kernel.run_async({"b": b}, passes=passes).result(progress=progress)
        return kernel.run({"b": b}, passes=passes, progress=progress)

    def stop(fraction):
        told.append(fraction)
        raise TimeoutError

    with pytest.raises(TimeoutError):
        run_job(2**31, stop)
    assert told[0] * 2**31 <= b[0] + 0.5 < 2**31
    run_job(3, told.append)
    assert told[-1] == 1
