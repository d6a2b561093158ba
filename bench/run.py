"""Measures quire beside raw wgpu-native and CUDA, and prints each figure against its target."""

import argparse
import json
import operator
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
NATIVE = [
    "front-end",
    "limits",
    "large",
    "one-page",
    "small",
    "transfers",
    "streaming",
    "growth",
    "copies",
    "sparse",
    "primitives",
    "gather",
]
Figures = dict[str, dict[str, float]]
Figure = Callable[[Figures], float]


def value(work: str, measure: str = "quire", scale: float = 1) -> Figure:
    return lambda figures: figures[work][measure] * scale


def ratio(top: Figure, bottom: Figure) -> Figure:
    return lambda figures: top(figures) / bottom(figures)


def speed(work: str, rival: str, target: float) -> tuple[str, Figure, str, float]:
    return f"{work}: speed against {rival}", ratio(value(work, rival), value(work)), ">=", target


def slowest_flush(figures: Figures) -> float:
    return max(figures[f"flush {p}%"]["quire"] for p in (0.1, 1, 3, 5, 10, 30, 100))


def worst_limit(measure: str, scale: float = 1) -> Figure:
    def worst(figures: Figures) -> float:
        found = [each[measure] for work, each in figures.items() if work.startswith("limit: ")]
        if not found:
            raise KeyError(measure)
        return max(found) * scale

    return worst


TARGETS: list[tuple[str, Figure, str, float]] = [
    speed("add 2^28", "wgpu", 2),
    speed("add 2^28", "cuda", 0.9),
    speed("add 2^31", "cuda", 0.95),
    speed("reverse 2^31", "cuda", 0.75),
    speed("matrix product 2048^2", "wgpu", 0.95),
    speed("stencil 16384^2", "wgpu", 0.95),
    speed("upload 1 GiB", "wgpu", 15),
    speed("download 1 GiB", "wgpu", 12),
    speed("upload 1 GiB", "cuda", 0.65),
    speed("download 1 GiB", "cuda", 0.6),
    ("staging memory, MiB", value("staging", "bytes", 2**-20), "<=", 256),
    ("compile 1000 lines, ms", value("compile 1000 lines", scale=1e3), "<=", 10),
    ("ten times the kernel: worst time against one", worst_limit("growth"), "<=", 20),
    ("past a limit: slowest refusal, ms", worst_limit("refused", 1e3), "<=", 1000),
    ("ping-pong 64 KiB, us a step", value("ping-pong 64 KiB", scale=1e6), "<=", 3),
    ("small run, us", value("small run", scale=1e6), "<=", 5),
    ("small runs, bytes of growth", value("small run", "growth bytes"), "<=", 0),
    speed("round trip 64 KiB", "cuda", 1),
    ("grow to 16 GiB, pages copied", value("grow to 16 GiB", "pages copied"), "<=", 1),
    ("grow to 16 GiB, peak pages over", value("grow to 16 GiB", "peak pages over"), "<=", 2),
    (
        "copy ten times the pages: time against one",
        ratio(value("copy 20000 pages"), value("copy 2000 pages")),
        "<=",
        15,
    ),
    (
        "flush 0.1%: speed against a full upload",
        ratio(value("full upload"), value("flush 0.1%")),
        ">=",
        10,
    ),
    speed("flush 0.1%", "wgpu", 20),
    (
        "slowest flush: time against a full upload",
        ratio(slowest_flush, value("full upload")),
        "<=",
        1.25,
    ),
    ("stream 2^31, GB/s", ratio(lambda _: 12e-9 * 2**31, value("stream 2^31")), ">=", 25),
    ("stream 2^31, peak MiB", value("stream 2^31", "peak bytes", 2**-20), "<=", 1024),
    *(speed(f"{work} 2^{power}", "cuda", 0.9) for work in ("sum", "scan") for power in (28, 31)),
    speed("sort 2^28", "cuda", 0.5),
    (
        "sort 2^30: rate against 2^28",
        ratio(value("sort 2^28", scale=4), value("sort 2^30")),
        ">=",
        0.7,
    ),
    speed("numpy add 2^28", "cuda", 2),
    speed("numpy add 2^28", "wgpu-py", 10),
    (
        "a call from Python, us over C++",
        lambda f: 1e6 * (f["small run"]["python"] - f["small run"]["quire"]),
        "<=",
        10,
    ),
    ("browser download, KB gzipped", value("browser download", "bytes", 1e-3), "<=", 500),
    speed("browser add 2^24", "javascript", round(1 / 1.1, 2)),
]


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def commands(arguments: argparse.Namespace) -> list[list[str]]:
    parts = arguments.parts or [*NATIVE, "python", "cuda"]
    shrink = str(arguments.shrink)
    # A process for each part, so that one's memory does not weigh on the next.
    found = [[f"{arguments.build}/bin/quire_bench", shrink, p] for p in parts if p in NATIVE]
    if "python" in parts:
        found.append([sys.executable, f"{HERE}/python_calls.py", shrink])
    if "browser" in parts:
        found.append(["node", f"{HERE.parent}/web/bench.js"])
    if "cuda" in parts:
        if succeeds(arguments.cuda_python, "-c", "import cupy, torch; torch.cuda.init()"):
            found.append([arguments.cuda_python, f"{HERE}/cuda_baseline.py", shrink])
        else:
            print(f"CUDA is skipped: {arguments.cuda_python} lacks PyTorch, CuPy or a GPU")
    return found


def print_targets(figures: Figures) -> None:
    print("\n| Figure | Measured | Target | |\n|---|--:|--:|---|")
    for name, figure, relation, target in TARGETS:
        try:
            measured = figure(figures)
        except KeyError:
            continue
        met = {">=": operator.ge, "<=": operator.le}[relation](measured, target)
        print(f"| {name} | {measured:.3g} | {relation} {target} | {'' if met else 'missed'} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(NATIVE)}, python, cuda, browser")
    parser.add_argument(
        "--shrink", type=int, help="divide sizes by 2^N (default: 0, or 8 on a CPU)"
    )
    parser.add_argument("--build", default=HERE.parent / "build/dev", help="the build folder")
    parser.add_argument("--cuda-python", default=sys.executable, help="one with PyTorch and CuPy")
    parser.add_argument("--json", type=Path, help="save the figures, for chart.py")
    arguments = parser.parse_args()
    sys.path.insert(0, f"{arguments.build}/python")
    import quire

    adapter = quire.Device().adapter
    if arguments.shrink is None:
        arguments.shrink = 8 if adapter.kind == "cpu" else 0
    print(f"{adapter.name}, {adapter.driver}. Times are in seconds.")

    figures: Figures = {}
    status = 0
    for command in commands(arguments):
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([sys.path[0], os.environ.get("PYTHONPATH", "")]),
        }
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment)
        status |= done.returncode != 0
        print(done.stdout, end="", flush=True)
        for line in done.stdout.splitlines():
            work, measure, number = line.split("\t")
            figures.setdefault(work, {})[measure] = float(number)
    if arguments.json:
        saved = {"adapter": f"{adapter.name}, {adapter.driver}", "figures": figures}
        arguments.json.write_text(json.dumps(saved, indent=1) + "\n")
    if arguments.shrink:
        print(f"\nSizes were divided by 2^{arguments.shrink}, so the targets do not apply.")
    print_targets(figures)
    return status


if __name__ == "__main__":
    sys.exit(main())
