"""Takes the checkout's path out of binaries: as a script, of those in CMake's manifest."""

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path


def relocate(files: Iterable[Path]) -> None:
    for file in files:
        if file.is_file() and not file.is_symlink() and is_elf(file):
            keep_relative_search_paths(file)
            forget_environment(file)


def is_elf(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"\x7fELF"


def keep_relative_search_paths(file: Path) -> None:
    """conda's compiler adds its own environment to all that it links."""
    paths = subprocess.check_output(["patchelf", "--print-rpath", file], text=True).split(":")
    kept = [path.strip() for path in paths if path.startswith("$ORIGIN")]
    if any(path.startswith("/") for path in paths):
        command = ["patchelf", "--force-rpath", "--set-rpath", ":".join(kept), str(file)]
        subprocess.run(command, check=True)


def forget_environment(file: Path) -> None:
    """conda writes the environment's path into libraries that look for settings under it."""
    prefix, contents = sys.prefix.encode(), file.read_bytes()
    if prefix in contents:
        file.write_bytes(contents.replace(prefix, b"/usr".rjust(len(prefix), b"/")))


if __name__ == "__main__":
    relocate(map(Path, Path(sys.argv[1]).read_text().splitlines()))
