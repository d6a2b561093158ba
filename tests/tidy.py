"""Runs clang-tidy on every C++ source, a target at a time so that headers are parsed once."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SCRATCH = ROOT / "build/tidy"


def flags_of(command):
    words = shlex.split(command)[1:]
    kept = [w for w in words if w.startswith(("-I", "-D", "-std="))]
    return kept + [f"-isystem{words[i + 1]}" for i, w in enumerate(words) if w == "-isystem"]


def native_jobs():
    compiler = os.environ["CXX"]
    ask = lambda flag: subprocess.check_output([compiler, flag], text=True).strip()  # noqa: E731
    gcc = Path(ask("-print-libgcc-file-name")).parent
    toolchain = [f"--sysroot={ask('-print-sysroot')}", f"-isystem{gcc}/include/c++"]
    toolchain += [f"-isystem{gcc}/include/c++/{ask('-dumpmachine')}", f"-idirafter{gcc}/include"]
    for entry in json.loads((ROOT / "build/dev/compile_commands.json").read_text()):
        if "nanobind-static" not in entry["output"]:
            yield [entry["file"]], [*flags_of(entry["command"]), *toolchain]


def web_jobs():
    sysroot = Path(subprocess.check_output(["em-config", "CACHE"], text=True).strip()) / "sysroot"
    flags = ["--target=wasm32-unknown-emscripten", f"--sysroot={sysroot}", "-std=c++20"]
    flags += [f"-isystem{sysroot}/include/compat", f"-I{ROOT}/include", f"-I{ROOT}/src"]
    flags += [f"-idirafter{sys.prefix}/include", "-fwasm-exceptions"]
    yield sorted({*ROOT.glob("src/**/*web.cpp"), *ROOT.glob("src/backend/web/*.cpp")}), flags
    yield [ROOT / "web/src/bindings.cpp"], flags


def windows_jobs():
    """Once `./dev test windows` has made their compiler."""
    mingw = ROOT / ".env/mingw"
    for gcc in mingw.glob("lib/gcc/*/*/include/c++"):
        flags = ["--target=x86_64-w64-mingw32", "-std=c++20", "-DNOMINMAX", "-DQUIRE_API="]
        # windows.h would include intrinsics, whose headers here are another Clang's.
        flags += ["-D__X86INTRIN_H", "-D__EMMINTRIN_H"]
        flags += [f"-isystem{gcc}", f"-isystem{gcc}/x86_64-w64-mingw32"]
        flags += [f"-idirafter{folder}" for folder in mingw.glob("*/sysroot/usr/include")]
        flags += [f"-I{ROOT}/include", f"-I{ROOT}/src", f"-idirafter{sys.prefix}/include"]
        yield [*sorted(ROOT.glob("src/os/windows/*.cpp")), ROOT / "cli/zip_absent.cpp"], flags


def resource_flags():
    return [f"-resource-dir={next((ROOT / '.env/emscripten/lib/clang').iterdir())}"]


def tidy(number, job):
    files, flags = job
    unit = SCRATCH / f"{number}.cpp"
    unit.write_text("".join(f'#include "{file}"\n' for file in files))
    command = ["clang-tidy", "--quiet", unit, "--", *flags, *resource_flags(), "-w"]
    done = subprocess.run(command, capture_output=True, text=True)
    print(done.stdout, end="", flush=True)
    return done.returncode


if __name__ == "__main__":
    SCRATCH.mkdir(exist_ok=True)
    jobs = [*native_jobs(), *web_jobs(), *windows_jobs()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(max(pool.map(tidy, range(len(jobs)), jobs)))
