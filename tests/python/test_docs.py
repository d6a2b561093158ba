"""Runs the code in the docs: a page's blocks in one language make one program.

JavaScript is run by web/test/docs.test.js, and the README's programs by tests/packages.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import quire

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build/dev"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


def shell(script):
    variables = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pages_with("cpp")
def test_cpp(page):
    headers = "".join(f"#include <{name}>\n" for name in ("cassert", "cstdio", "quire/quire.hpp"))
    Path("page.cpp").write_text(f"{headers}int main() {{\n{''.join(blocks(page, 'cpp'))}}}\n")
    library = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib,-rpath-link,{sys.prefix}/lib", "-lquire"]
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", f"-I{ROOT}/include"]
    subprocess.run([*compiler, "page.cpp", *library], check=True)
    shell("./a.out")


@pages_with("python")
def test_python(page):
    exec("".join(blocks(page, "python")), {})


@pages_with("sh")
def test_shell(page):
    for kernel in blocks(page, "wgsl"):
        Path(kernel.split()[1]).write_text(kernel)
    shell("".join(blocks(page, "sh")))


def test_the_readmes_command():
    readme = ROOT / "README.md"
    Path("add.wgsl").write_text(re.search(r'R"\((.*?)\)"', blocks(readme, "cpp")[0], re.S)[1])
    np.save("x.npy", np.float32([1, 2]))
    np.save("y.npy", np.float32([3, 4]))
    shell(blocks(readme, "sh")[-1])
    assert np.load("z.npy").tolist() == [4, 6]


def test_the_reference_has_all_that_python_has_and_no_more():
    rows = [line.split("|") for line in (ROOT / "docs/reference.md").read_text().splitlines()]
    calls = [row[2] for row in rows if len(row) == 6 and "--" not in row[2]]
    listed = set(re.findall(r"`(\w+)`", "".join(calls)))
    classes = [quire.Device, quire.Kernel, quire.Sequence, quire.Array, quire.Mirror, quire.Texture]
    public = {name for owner in classes for name in dir(owner) if name[0] != "_"}
    public |= {name for name in quire.__all__ if name.islower()} | {"Device", "Sequence"}
    assert listed == public - {"out", "dtype", "run_async", "numpy_async", "prepare_async"}


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *PAGES]:
        for path, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text(), re.M)
                assert anchor in [text.lower().replace(" ", "-") for text in headings], page
