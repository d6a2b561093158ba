"""The packages are fit to publish."""

import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packed import CPU_DRIVER, LIBRARY, ROOT, packed, pip_install, unpack


@pytest.mark.parametrize(
    ("pattern", "credited"),
    [
        (LIBRARY, ["wgpu-native", "libvulkan-loader", "libpng", "miniz", "fmt", "cli11"]),
        (CPU_DRIVER, ["mesa-lavapipe", "libllvm"]),
        ("*.whl", ["wgpu-native", "libvulkan-loader", "nanobind", "taskflow"]),
        ("*.tgz", ["Emscripten", "musl", "fmt"]),
    ],
)
def test_each_has_its_licences_and_no_path_of_the_build(pattern, credited):
    zipfile.ZipFile(packed(pattern)).extractall() if pattern == "*.whl" else unpack(pattern)
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert [file for file in files if bytes(ROOT) in file.read_bytes()] == []
    (notices,) = [file.read_text() for file in files if file.name == "THIRD-PARTY-NOTICES"]
    assert [name for name in credited if f"=\n{name}" not in notices] == []
    assert "Permission is hereby granted" in notices


def test_the_checksums_hold():
    listed = [line.split() for line in packed("SHA256SUMS").read_text().splitlines()]
    assert len(listed) == 4
    for checksum, name in listed:
        assert hashlib.sha256(packed(name).read_bytes()).hexdigest() == checksum


def test_one_wheel_serves_many_pythons_and_systems():
    assert "-cp312-abi3-manylinux_2_28_" in packed("*.whl").name
    assert "quire/_core.abi3.so" in zipfile.ZipFile(packed("*.whl")).namelist()


def test_without_a_driver_the_error_says_what_to_install():
    variables = {**os.environ, "VK_DRIVER_FILES": "none.json"}
    variables["PYTHONPATH"] = str(pip_install(packed("*.whl")))
    prefix = unpack(LIBRARY)
    assert not list(prefix.rglob("*lvp*"))
    for command in (
        [sys.executable, "-c", "import quire; quire.Device()"],
        [prefix / "bin/quire", "devices"],
    ):
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert "Install your GPU's Vulkan driver" in done.stderr
