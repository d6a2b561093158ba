"""The README's programs, run outside the checkout against what `./dev package` left in dist/."""

import hashlib
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packed import CPU_DRIVER, ENVIRONMENT, LIBRARY, ROOT, packed, pip_install, run, unpack

FIND = "find_package(quire 0.2 REQUIRED)"
BACKENDS = ["vulkan", "webgpu"]


def loaded_by(*command, **variables):
    """Runs it, and gives the path of each library that it loaded."""
    variables = {**os.environ, "LD_DEBUG": "libs", **variables}
    log = subprocess.run(command, check=True, env=variables, capture_output=True, text=True).stderr
    paths = [Path(path).resolve() for path in re.findall("calling init: (.+)", log)]
    return {path.name.split(".")[0]: path for path in paths}


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)[1]


def readme(language):
    return block("README.md", language)


def with_source(language, quote):
    wgsl = re.search(r'R"\((.*?)\)"', readme("cpp"), re.S)[1]
    return f"{'const ' * (language == 'js')}source = {quote}{wgsl}{quote}\n{readme(language)}"


def build_first(find_quire, *options):
    Path("first.cpp").write_text(readme("cpp") + "#include <thread>\nstd::jthread idle([] {});")
    Path("CMakeLists.txt").write_text(block("docs/cpp.md", "cmake").replace(FIND, find_quire))
    run("cmake", "-GNinja", "-Bbuild", *options)
    run("cmake", "--build", "build")


def test_find_package_in_the_unpacked_archive(monkeypatch):
    prefix = unpack(LIBRARY, CPU_DRIVER)
    monkeypatch.delenv("VK_ADD_DRIVER_FILES")
    build_first(FIND, f"-DCMAKE_PREFIX_PATH={prefix}")
    for backend in BACKENDS:
        loaded = loaded_by("build/first", QUIRE_BACKEND=backend)
        wanted = {"libvulkan"} if backend == "vulkan" else {"libvulkan", "libwgpu_native"}
        assert {"libvulkan", "libwgpu_native"} & loaded.keys() == wanted
        assert all(loaded[name].is_relative_to(prefix) for name in {*wanted, "libvulkan_lvp"})
    run(prefix / "bin/quire", "devices")
    edges = [ROOT / "examples/edges.wgsl", "--len", "src=4,4", "--len", "dst=4,4"]
    loaded = loaded_by(prefix / "bin/quire", "run", *edges, "--out", "dst=edges.png")
    assert all(loaded[name].is_relative_to(prefix) for name in ("libpng16", "libz", "libminiz"))
    assert Path("edges.png").read_bytes().startswith(b"\x89PNG")


def test_fetch_content_with_a_release_archive_of_wgpu(capfd):
    with zipfile.ZipFile("wgpu.zip", "w") as archive:
        archive.write(ENVIRONMENT / "lib/libwgpu_native.so", "lib/libwgpu_native.so")
        for header in ("wgpu.h", "webgpu.h"):
            archive.write(ENVIRONMENT / "include" / header, f"include/webgpu/{header}")
    commit = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    fetch = f"""include(FetchContent)
FetchContent_Declare(quire GIT_REPOSITORY file://{ROOT} GIT_TAG {commit})
FetchContent_MakeAvailable(quire)"""
    options = ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]
    options += ["-DQUIRE_WGPU_LIBRARY=OFF", f"-DQUIRE_WGPU_URL=file://{Path.cwd()}/wgpu.zip"]
    with pytest.raises(subprocess.CalledProcessError):
        build_first(fetch, *options, f"-DQUIRE_WGPU_SHA256={'0' * 64}")
    assert "does not match expected value" in capfd.readouterr().err
    checksum = hashlib.sha256(Path("wgpu.zip").read_bytes()).hexdigest()
    build_first(fetch, *options, f"-DQUIRE_WGPU_SHA256={checksum}")
    for backend in BACKENDS:
        run("build/first", QUIRE_BACKEND=backend)
    assert Path("build/_deps/wgpu_native-src").exists()
    assert not list(Path("build").glob("**/bin/quire*"))


def test_the_wheel_brings_all_but_a_driver():
    site = pip_install(packed("*.whl"))
    for backend in BACKENDS:
        script = with_source("python", '"""')
        loaded = loaded_by(sys.executable, "-c", script, PYTHONPATH="site", QUIRE_BACKEND=backend)
        assert loaded["libvulkan"].is_relative_to(site)


def test_pip_from_git():
    options = ["-Ccmake.build-type=Debug", "-Ccmake.define.QUIRE_WEBGPU=OFF"]
    site = pip_install(f"git+file://{ROOT}", *options)
    assert not (site / "quire/libwgpu_native.so").exists()
    run(sys.executable, "-c", with_source("python", '"""'), PYTHONPATH="site")


def test_npm_in_node():
    modules = ROOT / "web/node_modules"
    Path("package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--silent", packed("*.tgz"))
    Path("node.js").write_text(f"""
import {{ create }} from "{modules}/webgpu/index.js";
const dawn = create([]);
{with_source("js", "`").replace("open()", "open({ gpu: dawn })")}
process.exit(z[2] === 9 ? 0 : 1);
""")
    drivers = unpack(LIBRARY, CPU_DRIVER) / "lib/quire"
    run("node", "node.js", LD_LIBRARY_PATH=str(drivers), VK_DRIVER_FILES=f"{drivers}/lavapipe.json")
