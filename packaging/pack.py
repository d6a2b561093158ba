"""Makes dist/ from the builds of `./dev package`: two C++ archives, a wheel and an npm tarball."""

import hashlib
import platform
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from pathlib import Path

import notices
from relocate import relocate

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
SYSTEM = f"{platform.system()}-{platform.machine()}"


def run(*command: str | Path, folder: Path = ROOT) -> None:
    subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)


def pack_archive(scratch: Path, name: str, component: str, compiled_in: list[str]) -> None:
    """Both archives unpack into the same folder."""
    tree = scratch / component
    run("cmake", "--install", "build/dev", "--prefix", tree, "--component", component, "--strip")
    relocate(tree.rglob("*"))
    works = notices.conda_works(compiled_in, (tree / "lib/quire").glob("*.so*"))
    notices.write(tree / "share/doc" / name, works)
    with tarfile.open(DIST / f"{name}-{VERSION}-{SYSTEM}.tar.gz", "w:gz", compresslevel=6) as tar:
        tar.add(tree, f"quire-{VERSION}-{SYSTEM}", filter=without_owner)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def pack_wheel(scratch: Path) -> None:
    options = ["-Cbuild-dir=build/wheel", "-Ccmake.args=--preset=wheel"]
    run("pip", "wheel", "--no-build-isolation", "--no-deps", "-w", scratch, *options, ".")
    built = next(scratch.glob("*.whl"))
    run("wheel", "unpack", built, "--dest", scratch)
    tree = scratch / f"quire-{VERSION}"
    relocate(tree.rglob("*"))
    compiled_in = notices.IN_LIBRARY + notices.IN_MODULE
    works = notices.conda_works(compiled_in, (tree / "quire").glob("lib*.so*"))
    notices.write(tree / f"quire-{VERSION}.dist-info/licenses", works)
    run("wheel", "pack", tree, "--dest-dir", scratch)
    # It refuses a wheel that needs more of the system than the tag allows.
    tag = f"manylinux_2_28_{platform.machine()}"
    run("auditwheel", "repair", "--plat", tag, "--only-plat", "--wheel-dir", DIST, built)


def pack_npm() -> None:
    works = notices.conda_works(notices.IN_CORE)
    notices.write(ROOT / "web/dist", works + notices.emscripten_works(ROOT / ".env/emscripten"))
    run("npm", "pack", "--silent", "--pack-destination", DIST, folder=ROOT / "web")


def write_checksums() -> None:
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(DIST.iterdir())
    ]
    (DIST / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        pack_archive(scratch, "quire", "Unspecified", notices.IN_LIBRARY + notices.IN_COMMAND)
        pack_archive(scratch, "quire-cpu-driver", "cpu_driver", [])
        pack_wheel(scratch)
    pack_npm()
    write_checksums()


if __name__ == "__main__":
    main()
