"""Draws what `run.py --json` saved. Usage: chart.py FIGURES.json CHART.svg (needs Matplotlib)"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

saved = json.loads(Path(sys.argv[1]).read_text())
rows = {work: times for work, times in saved["figures"].items() if {"quire", "cuda"} <= set(times)}
figure, axes = plt.subplots(figsize=(8, 0.42 * len(rows) + 1.2), layout="constrained")
for name, label, shift, colour in [
    ("quire", "quire", -0.2, "#1d62c9"),
    ("wgpu", "raw wgpu-native", 0.2, "#9aa5b1"),
]:
    speeds = {i + shift: t["cuda"] / t[name] for i, t in enumerate(rows.values()) if name in t}
    bars = axes.barh(list(speeds), list(speeds.values()), 0.4, label=label, color=colour)
    axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=8)
axes.axvline(1, color="black", linewidth=0.8)
axes.set_yticks(range(len(rows)), list(rows))
axes.invert_yaxis()
axes.set(xlabel="speed against CUDA (right of the line is faster)", title=saved["adapter"])
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False)
plt.rcParams["svg.fonttype"] = "none"
figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})
