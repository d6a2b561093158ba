"""The last release's tests, examples and manual, run against today's packages."""

import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from amendments import LIFTED_LIMITS, WORDING
from packed import CPU_DRIVER, ENVIRONMENT, LIBRARY, ROOT, packed, pip_install, run, unpack

RELEASE = "7ade356"


@pytest.fixture(autouse=True)
def _in_the_release():
    wanted = ["README.md", "docs", "examples", "src/support", "tests", "web/test"]
    files = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, *wanted])
    with tarfile.open(fileobj=io.BytesIO(files)) as archive:
        archive.extractall(filter="tar")
    for file, pattern, replacement in LIFTED_LIMITS + WORDING:
        text, count = re.subn(pattern, replacement, Path(file).read_text(), flags=re.S)
        assert count == 1, pattern
        Path(file).write_text(text)


@pytest.fixture
def prefix():
    """Where the release's tests look for a build."""
    installed = unpack(LIBRARY, CPU_DRIVER)
    Path("build").mkdir()
    Path("build/dev").symlink_to(installed)
    Path("include").symlink_to(installed / "include")
    return installed


def test_cpp(prefix):
    # Its other tests look inside the library.
    tests = " ".join(f"tests/{name}_test.cpp" for name in ("array", "job", "job_table", "stream"))
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.25)
project(released CXX)
find_package(quire 0.1 REQUIRED)
foreach(package GTest fmt nlohmann_json)
  find_package(${{package}} REQUIRED)
endforeach()
enable_testing()
add_subdirectory(examples)
add_executable(tests {tests})
target_include_directories(tests PRIVATE src)
target_compile_definitions(tests PRIVATE QUIRE_TESTS_DIR="{Path.cwd()}/tests")
target_link_libraries(tests quire::quire GTest::gmock_main fmt::fmt nlohmann_json::nlohmann_json)
add_test(NAME tests COMMAND tests --gtest_brief=1)""")
    run("cmake", "-GNinja", "-Bbuild/cpp", "-DCMAKE_UNITY_BUILD=ON", f"-Dquire_ROOT={prefix}")
    run("cmake", "--build", "build/cpp")
    run("ctest", "--test-dir", "build/cpp", "--output-on-failure", "--timeout", "300", "-j2")


def test_python_the_command_and_the_manual(prefix):
    # These two check the manual itself.
    chosen = "not the_reference_has_all and not links_lead_somewhere"
    site = pip_install(packed("*.whl"))
    run(sys.executable, "-m", "pytest", "-q", "tests/python", "-k", chosen, PYTHONPATH=str(site))


def test_javascript():
    shutil.move(unpack("*.tgz") / "dist", "web/dist")
    Path("web/package.json").write_text('{"type": "module"}')
    Path("web/node_modules").symlink_to(ROOT / "web/node_modules")
    os.chdir("web")
    # That example is no part of the package, and test_cpp builds it.
    options = ["--test", "--test-skip-pattern=the portable C.. example"]
    run(ENVIRONMENT / "bin/node", *options, "test/package.test.js", "test/docs.test.js")
