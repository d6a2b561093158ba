"""Measures quire beside raw wgpu-native and CUDA, and prints each figure against its target."""

import argparse
import json
import math
import operator
import os
import subprocess
import sys
import time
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
    "textures",
]
OTHERS = ["ordinary", "sanitizer", "python", "tensors", "cuda"]
Figures = dict[str, dict[str, float]]
Figure = Callable[[Figures], float]
Target = tuple[str, Figure, str, float]


def value(work: str, measure: str = "quire", scale: float = 1) -> Figure:
    return lambda figures: figures[work][measure] * scale


def ratio(top: Figure, bottom: Figure) -> Figure:
    return lambda figures: top(figures) / bottom(figures)


def bytes_a_second(work: str) -> Figure:
    return ratio(value(work, "moved bytes"), value(work))


def speed(work: str, rival: str, target: float, measure: str = "quire") -> Target:
    name = work if measure == "quire" else f"{work}, {measure}"
    return (
        f"{name}: speed against {rival}",
        ratio(value(work, rival), value(work, measure)),
        ">=",
        target,
    )


def ordinary_speeds(figures: Figures, measure: str = "quire") -> dict[str, float]:
    """Against their twins. A job that quire failed counts as zero."""
    return {
        work.removeprefix("ordinary: "): times["cuda"] / times.get(measure, math.inf)
        for work, times in figures.items()
        if work.startswith("ordinary: ") and "cuda" in times
    }


def of_ordinary(summary: Callable[[list[float]], float]) -> Figure:
    def figure(figures: Figures) -> float:
        if speeds := ordinary_speeds(figures):
            return summary(list(speeds.values()))
        raise KeyError("ordinary")

    return figure


def geometric_mean(values: list[float]) -> float:
    """That of `statistics` refuses a zero before Python 3.13."""
    return math.pow(math.prod(values), 1 / len(values))


def python_overhead(work: str) -> Figure:
    return lambda figures: 1e6 * (figures[work]["python"] - figures[work]["quire"])


def slowest_flush(figures: Figures) -> float:
    return max(figures[f"flush {p}%"]["quire"] for p in (0.1, 1, 3, 5, 10, 30, 100))


def worst_limit(measure: str, scale: float = 1) -> Figure:
    def worst(figures: Figures) -> float:
        found = [each[measure] for work, each in figures.items() if work.startswith("limit: ")]
        if not found:
            raise KeyError(measure)
        return max(found) * scale

    return worst


TARGETS: list[Target] = [
    ("ordinary kernels: worst speed against cuda", of_ordinary(min), ">=", 0.9),
    ("ordinary kernels: geometric mean against cuda", of_ordinary(geometric_mean), ">=", 1.25),
    *(
        speed(f"gather over {size} GiB", "cuda", 0.9, measure)
        for size in (8, 15)
        for measure in ("quire", "grown")
    ),
    speed("add 2^28", "wgpu", 2),
    speed("add 2^28", "cuda", 0.9),
    speed("add 2^31", "cuda", 0.97),
    speed("reverse 2^31", "cuda", 0.75),
    speed("matrix product 2048^2", "wgpu", 0.95),
    speed("stencil 16384^2", "wgpu", 0.95),
    speed("blur 4096^2", "wgpu", 1),
    speed("upload 1 GiB", "wgpu", 15),
    speed("download 1 GiB", "wgpu", 12),
    speed("upload 1 GiB", "cuda", 0.85),
    speed("download 1 GiB", "cuda", 0.8),
    ("staging memory, MiB", value("staging", "bytes", 2**-20), "<=", 256),
    ("compile 1000 lines, ms", value("compile 1000 lines", scale=1e3), "<=", 10),
    ("ten times the kernel: worst time against one", worst_limit("growth"), "<=", 20),
    ("past a limit: slowest refusal, ms", worst_limit("refused", 1e3), "<=", 1000),
    ("ping-pong 64 KiB, us a step", value("ping-pong 64 KiB", scale=1e6), "<=", 2.2),
    ("small run, us", value("small run", scale=1e6), "<=", 5),
    ("small run with new uniforms, us", value("small run, new uniforms", scale=1e6), "<=", 5),
    ("small runs, bytes of growth", value("small run", "growth bytes"), "<=", 0),
    speed("round trip 64 KiB", "cuda", 2),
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
    (
        "stream 2^31: bytes a second against a pinned upload",
        ratio(value("upload 1 GiB", "cuda", 12 * 2**31 / 2**30), value("stream 2^31")),
        ">=",
        1,
    ),
    ("stream 2^31, peak MiB", value("stream 2^31", "peak bytes", 2**-20), "<=", 1024),
    (
        "stream a 3-D stencil: bytes a second against the add",
        ratio(bytes_a_second("stream a 3-D stencil"), bytes_a_second("stream 2^31")),
        ">=",
        0.9,
    ),
    (
        "stream 64 steps: speed against 64 trips",
        ratio(value("stream a 2-D stencil", scale=64), value("stream 64 steps of a 2-D stencil")),
        ">=",
        8,
    ),
    *(speed(f"sum 2^{power}", "cuda", 0.95) for power in (28, 31)),
    *(speed(f"scan 2^{power}", "cuda", 1) for power in (28, 31)),
    *(speed(f"sum 16384^2 along axis {axis}", "cuda", 0.85) for axis in (0, 1)),
    speed("argmin 2^28", "cuda", 0.85),
    speed("sort 2^28", "cuda", 0.7),
    (
        "sort 2^30: rate against 2^28",
        ratio(value("sort 2^28", scale=4), value("sort 2^30")),
        ">=",
        0.7,
    ),
    speed("numpy add 2^28", "cuda", 2),
    speed("numpy add 2^28", "wgpu-py", 10),
    ("a call from Python, us over C++", python_overhead("small run"), "<=", 5),
    ("the same with new uniforms", python_overhead("small run, new uniforms"), "<=", 5),
    *(
        (f"tensor 1 GiB, {way}, ms", value(f"tensor 1 GiB, {way}", scale=1e3), "<=", 3)
        for way in ("in place", "uploaded", "to another")
    ),
    ("browser download, KB gzipped", value("browser download", "bytes", 1e-3), "<=", 500),
    speed("browser frame", "javascript", round(1 / 1.5, 2)),
    speed("browser mirror set", "javascript", round(1 / 3, 2)),
    speed("browser add 2^24", "javascript", round(1 / 1.1, 2)),
]


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def command_for(part: str, pieces: list[str], arguments: argparse.Namespace) -> list[str]:
    """A process for each part, so that one's memory does not weigh on the next."""
    shrink, python = str(arguments.shrink), arguments.cuda_python
    if part in ("ordinary", "tensors") and not succeeds(python, "-c", "import quire"):
        print(f"{python} cannot import quire, so {sys.executable} runs the part '{part}'")
        python = sys.executable
    if part == "ordinary":
        return [python, f"{HERE}/ordinary.py", shrink, *pieces]
    if part == "tensors":
        return [python, f"{HERE}/tensors.py", shrink]
    if part == "cuda":
        return [python, f"{HERE}/cuda_baseline.py", shrink, *pieces]
    if part == "python":
        return [sys.executable, f"{HERE}/python_calls.py", shrink]
    if part == "sanitizer":
        return [sys.executable, f"{HERE}/sanitizer.py", shrink]
    if part == "browser":
        return ["node", f"{HERE.parent}/web/bench.js"]
    return [f"{arguments.build}/bin/quire_bench", shrink, part]


def collect(command: list[str], figures: Figures) -> bool:
    """Shows the figures as they come, and says whether all went well."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            if line.count("\t") == 2:
                work, measure, number = line.split("\t")
                figures.setdefault(work, {})[measure] = float(number)
    return process.returncode == 0


def print_ordinary(figures: Figures) -> None:
    if speeds := ordinary_speeds(figures):
        print("\n| Kernel | quire, ms | CUDA, ms | Speed | At first |\n|---|--:|--:|--:|--:|")
    early = ordinary_speeds(figures, "early")
    for name, share in speeds.items():
        times = figures[f"ordinary: {name}"]
        ours = f"{times['quire'] * 1e3:.3g}" if share else "failed"
        print(f"| {name} | {ours} | {times['cuda'] * 1e3:.3g} | {share:.0%} | {early[name]:.0%} |")
    for name, summary in (("The worst", min), ("Geometric mean", geometric_mean)) if speeds else ():
        late, first = (summary(list(each.values())) for each in (speeds, early))
        print(f"| **{name}** | | | {late:.0%} | {first:.0%} |")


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
    parser.add_argument(
        "parts",
        nargs="*",
        default=[*NATIVE, *OTHERS],
        help=f"of {', '.join(NATIVE + OTHERS)}, browser. Two can be narrowed: "
        "ordinary:softmax,csr to some kernels, and cuda:large,gather to the rivals of some parts",
    )
    parser.add_argument("--backend", choices=["vulkan", "webgpu"], help="sets QUIRE_BACKEND")
    parser.add_argument(
        "--shrink", type=int, help="divide sizes by 2^N (default: 0, or 8 on a CPU)"
    )
    parser.add_argument("--build", default=HERE.parent / "build/dev", help="the build folder")
    parser.add_argument("--cuda-python", default=sys.executable, help="one with PyTorch and CuPy")
    parser.add_argument("--json", type=Path, help="save the figures, for chart.py")
    arguments = parser.parse_args()
    parts = [part.partition(":") for part in arguments.parts]
    if unknown := {name for name, _, _ in parts} - {*NATIVE, *OTHERS, "browser"}:
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    if arguments.backend:
        os.environ["QUIRE_BACKEND"] = arguments.backend
    sys.path.insert(0, f"{arguments.build}/python")
    os.environ["PYTHONPATH"] = os.pathsep.join([sys.path[0], os.environ.get("PYTHONPATH", "")])
    import quire

    adapter = quire.Device().adapter
    if arguments.shrink is None:
        arguments.shrink = 8 if adapter.kind == "cpu" else 0
    heading = f"{adapter.name}, {adapter.driver}, through {adapter.backend}"
    print(f"{heading}. Times are in seconds.", flush=True)

    figures: Figures = {}
    status = 0
    for name, _, pieces in parts:
        start = time.perf_counter()
        command = command_for(name, pieces.split(",") if pieces else [], arguments)
        status |= not collect(command, figures)
        print(f"({name} took {time.perf_counter() - start:.0f} s)", flush=True)
    if arguments.json:
        saved = {"adapter": heading, "figures": figures}
        arguments.json.write_text(json.dumps(saved, indent=1) + "\n")
    if arguments.shrink:
        print(f"\nSizes were divided by 2^{arguments.shrink}, so the targets do not apply.")
    print_ordinary(figures)
    print_targets(figures)
    return status


if __name__ == "__main__":
    sys.exit(main())
