"""Draws what `run.py --json` saved. Usage: chart.py FIGURES.json CHART.svg (needs Matplotlib)"""

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from run import geometric_mean, ordinary_speeds

MEASURES = {"quire": "", "grown": ", grown", "wgpu": ", raw wgpu-native"}


def draw(axes: Any, title: str, speeds: dict[str, float]) -> None:
    colours = ["#9aa5b1" if name.endswith(MEASURES["wgpu"]) else "#1d62c9" for name in speeds]
    bars = axes.barh(list(speeds), list(speeds.values()), 0.7, color=colours)
    axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8, zorder=0)
    axes.set(title=title, ylim=(len(speeds) - 0.4, -0.6))
    axes.set_xlabel("speed against CUDA (right of the line is faster)")
    axes.spines[["top", "right"]].set_visible(False)


saved = json.loads(Path(sys.argv[1]).read_text())
panels = {}
if ordinary := ordinary_speeds(saved["figures"]):
    mean = geometric_mean(list(ordinary.values()))
    ranked = sorted(ordinary.items(), key=lambda row: -row[1])
    panels[f"Ordinary kernels: geometric mean {mean:.2f}"] = dict(ranked)
if others := {
    work + suffix: times["cuda"] / times[measure]
    for work, times in saved["figures"].items()
    for measure, suffix in MEASURES.items()
    if {"cuda", measure} <= set(times) and not work.startswith("ordinary: ")
}:
    panels["Arrays, transfers and primitives"] = others
if not panels:
    sys.exit(f"{sys.argv[1]} has no work that both quire and CUDA did")

plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
size = (5.5 * len(panels), 0.22 * max(map(len, panels.values())) + 1.4)
figure, grid = plt.subplots(1, len(panels), figsize=size, layout="constrained", squeeze=False)
for axes, (title, speeds) in zip(grid[0], panels.items(), strict=True):
    draw(axes, title, speeds)
figure.suptitle(saved["adapter"])
figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})
