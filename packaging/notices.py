"""The licences of what a package bundles, as the conda packages that it came from give them."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# Headers whose code is compiled in.
IN_CORE = ["fmt", "utfcpp"]
IN_LIBRARY = [
    *IN_CORE,
    "libvulkan-headers",
    "spirv-headers",
    "taskflow",
    "vulkan-memory-allocator",
    "webgpu-headers",
]
IN_COMMAND = ["cli11", "nlohmann_json"]
IN_MODULE = ["nanobind", "libstdcxx-devel_linux-64"]


@dataclass(frozen=True)
class Work:
    title: str
    texts: tuple[Path, ...]

    def notice(self) -> str:
        texts = [text.read_text(errors="replace") for text in self.texts]
        return "\n".join(["=" * 80, self.title, "=" * 80, "", *texts])


def conda_works(names: Iterable[str], bundled: Iterable[Path] = ()) -> list[Work]:
    """The packages of these names, and those that the bundled libraries are from."""
    unclaimed = {*names, *(f"lib/{file.name}" for file in bundled)}
    works = []
    for record in sorted(Path(sys.prefix, "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if claimed := unclaimed & {package["name"], *package["files"]}:
            unclaimed -= claimed
            info = Path(package["extracted_package_dir"], "info")
            if not info.is_dir():
                sys.exit(f"{info} has been cleaned away; remove .env/native to fetch it again")
            texts = sorted(path for path in (info / "licenses").rglob("*") if path.is_file())
            title = f"{package['name']} {package['version']}: {package['license']}"
            works.append(Work(title, tuple(texts)))
    if unclaimed:
        sys.exit(f"no licence is known for {', '.join(sorted(unclaimed))}")
    return works


def emscripten_works(environment: Path) -> list[Work]:
    """Its runtime, and the C and C++ libraries that it links into the wasm."""
    home = next(environment.glob("lib/emscripten-*"))
    files = {
        "Emscripten": "LICENSE",
        "musl": "system/lib/libc/musl/COPYRIGHT",
        "libc++, libc++abi, libunwind and compiler-rt": "system/lib/libcxx/LICENSE.TXT",
    }
    return [Work(title, (home / file,)) for title, file in files.items()]


def write(folder: Path, works: Iterable[Work]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "THIRD-PARTY-NOTICES").write_text("\n".join(work.notice() for work in works))
