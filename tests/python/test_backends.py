"""Choosing a backend. What is loaded cannot be unloaded, so most cases get a process."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import quire

BUILD = Path(__file__).parents[2] / "build/dev"
EMPTY = "@compute @workgroup_size(1) fn main() {}"
VALIDATED = "VK_INSTANCE_LAYERS" in os.environ

with_webgpu = pytest.mark.skipif(
    VALIDATED or not (BUILD / "lib/quire/libwgpu_native.so").exists(),
    reason="wgpu-native was left out, or runs under validation, which its own shaders fail",
)
BACKENDS = ["vulkan", pytest.param("webgpu", marks=with_webgpu)]


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    variables = {"PYTHONPATH": str(BUILD / "python"), "QUIRE_BACKEND": "", **variables}
    return subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)


def opened(arguments: str = "", **variables: str) -> str:
    """The backend that a new process gets, and whether it has loaded wgpu-native."""
    script = f"""import quire
gpu = quire.Device({arguments})
print(gpu.adapter.backend, "libwgpu_native" in open("/proc/self/maps").read())"""
    done = run(sys.executable, "-c", script, **variables)
    return done.stdout.strip() or done.stderr


def test_the_default_is_vulkan_and_loads_no_wgpu() -> None:
    assert opened() == "vulkan False"


@with_webgpu
def test_the_option_comes_before_the_variable() -> None:
    assert opened(QUIRE_BACKEND="webgpu") == "webgpu True"
    assert opened("backend='vulkan'", QUIRE_BACKEND="webgpu") == "vulkan False"


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_index_is_a_place_in_adapters(backend: str) -> None:
    listed = quire.adapters()
    adapter = quire.Device(adapter=len(listed) - 1, backend=backend).adapter
    assert (adapter.name, adapter.backend) == (listed[-1].name, backend)


def test_an_unknown_backend_is_refused() -> None:
    with pytest.raises(quire.Error, match="no backend 'cuda'; there is 'vulkan' and 'webgpu'"):
        quire.Device(backend="cuda")


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_pickled_kernel_keeps_its_backend(backend: str) -> None:
    Path("kernel").write_bytes(pickle.dumps(quire.Device(backend=backend).compile(EMPTY)))
    script = "import pickle; pickle.load(open('kernel', 'rb')).run({}, groups=1)"
    done = run(sys.executable, "-c", script, QUIRE_BACKEND="none")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_command_takes_and_shows_the_backend(backend: str) -> None:
    command = BUILD / "bin/quire"
    listed = json.loads(run(command, "devices", "--json", QUIRE_BACKEND=backend).stdout)
    assert {adapter["backend"] for adapter in listed} == {backend}
    assert f" by {backend}," in run(command, "devices", QUIRE_BACKEND=backend).stdout

    Path("k.wgsl").write_text(EMPTY)
    for words in (["check"], ["run", "--groups=1"], ["explain", "--groups=1"]):
        assert "no backend 'none'" in run(command, *words, "k.wgsl", QUIRE_BACKEND="none").stderr
        done = run(command, *words, "k.wgsl", "--backend", backend, QUIRE_BACKEND="none")
        assert done.returncode == 0, done.stderr


def test_only_webgpu_misses_wgpu_native() -> None:
    shutil.copytree(BUILD / "lib", "lib", symlinks=True)
    wgpu = Path("lib/quire/libwgpu_native.so")
    wgpu.unlink(missing_ok=True)
    wgpu.write_text("not a library")
    copy = str(Path("lib/libquire.so").resolve())
    assert opened(LD_PRELOAD=copy) == "vulkan False"
    refusal = opened("backend='webgpu'", LD_PRELOAD=copy)
    assert "beside quire's library" in refusal or "-DQUIRE_WEBGPU=ON" in refusal


@pytest.mark.skipif(not VALIDATED, reason="no layer was asked for")
def test_the_validation_layer_is_loaded() -> None:
    gpu = quire.Device()
    assert gpu.adapter.backend == "vulkan"
    assert "libVkLayer_khronos_validation" in Path("/proc/self/maps").read_text()


@pytest.mark.parametrize("backend", BACKENDS)
def test_opening_a_device_leaves_the_environment_alone(backend: str) -> None:
    script = f"""import subprocess, quire
before = subprocess.check_output("env")
quire.adapters(), quire.Device(backend="{backend}")
assert subprocess.check_output("env") == before"""
    done = run(sys.executable, "-c", script)
    assert done.returncode == 0, done.stderr
