"""What `./dev package` left in dist/, and ways to use it outside the checkout."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
ENVIRONMENT = Path(sys.prefix)
LIBRARY, CPU_DRIVER = "quire-[0-9]*.tar.gz", "quire-cpu-driver-*.tar.gz"


def run(*command, **variables):
    subprocess.run(command, check=True, env={**os.environ, **variables})


def packed(pattern):
    (file,) = (ROOT / "dist").glob(pattern)
    return file


def unpack(*patterns):
    """Gives the folder that they share."""
    for pattern in patterns:
        with tarfile.open(packed(pattern)) as archive:
            archive.extractall(filter="tar")
            folder = archive.getnames()[0].partition("/")[0]
    return Path.cwd() / folder


def pip_install(wanted, *options):
    run("pip", "install", "-q", "--no-deps", "--no-build-isolation", *options, "-t", "site", wanted)
    return Path.cwd() / "site"
