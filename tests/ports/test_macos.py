"""What can be read from the files that `./dev test ports` has built for macOS."""

import struct
from pathlib import Path

BUILD = Path(__file__).parents[2] / "build/macos"
ARM64 = 0x0100000C
NAMING_COMMANDS = {0xC: "needs", 0xD: "name", 0x8000001C: "looks in"}


def names_in(file):
    """The load commands of a Mach-O file that hold a path."""
    data = (BUILD / file).read_bytes()
    magic, processor, count = struct.unpack_from("<II8xI", data)
    assert (magic, processor) == (0xFEEDFACF, ARM64)
    names, at = {kind: [] for kind in NAMING_COMMANDS.values()}, 32
    for _ in range(count):
        command, size, offset = struct.unpack_from("<III", data, at)
        if command in NAMING_COMMANDS:
            path = data[at + offset : at + size].rstrip(b"\0").decode()
            names[NAMING_COMMANDS[command]].append(path)
        at += size
    return names


def test_the_library_can_be_moved():
    library = names_in("lib/libquire.dylib")
    assert library["name"] == ["@rpath/libquire.0.2.dylib"]
    assert library["looks in"] == ["@loader_path/quire"]
    assert all(path.startswith("/usr/lib/") for path in library["needs"])


def test_the_command_finds_it_from_its_own_place():
    command = names_in("bin/quire")
    assert "@rpath/libquire.0.2.dylib" in command["needs"]
    assert command["looks in"][0] == "@loader_path/../lib"
