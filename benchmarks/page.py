"""The benchmark page and its chart, from the latest result of each area."""

import json
import os
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from benchmarks.harness import Result

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks" / "results.json"
AREAS = {
    "rules": "Rules on IMDB",
    "builtin": "Built-in model",
    "languages": "Mixed languages",
    "lexicon": "Word lists",
    "mining": "Mining",
    "kernel": "Kernel engine",
    "aspects": "Aspects",
    "reading": "Reading files",
    "report": "Report",
    "scale": "Large files",
    "spark": "Spark",
    "everyday": "Every feature, small and large",
}
_HEADER = """| Case | sentirule | Peer | Peer's figure | Ratio | Target | Note |
|---|--:|---|--:|--:|---|---|"""
_INTRODUCTION = """# Benchmarks

`make bench` runs everything and writes this page; `python -m benchmarks AREA` reruns one section.
Both need the [data sets](contributing.md#data-sets). Each ratio is the peer's figure over ours,
from one run on all cores with the compile cache warm, so above 1 we are faster or smaller.
A time is the best of up to five runs. Memory is a whole process's peak.

fastText has bigrams, 10 dimensions, a learning rate of 0.5, 10 epochs and 2 threads. In Python
cases its text is cleaned outside its timer, while sentirule starts from raw strings.

Machine: {machine}.

![Ratios for the cases that have a target](images/benchmarks.png)

## Where we lose

Most of these are fixed costs, which larger inputs repay. A command imports Numba and Arrow before
it starts, and a small fit still carries the sentence space and the built-in model, and is
calibrated on folds. Reading CSV is an exception: pandas keeps pace with Arrow's bare parser, and we
also check the quoting and the encoding. So is the largest report, which judges every clause.

{losses}
"""


def record(area: str, results: list[Result]) -> None:
    """Replace one area's results, and write the page again."""
    stored = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    stored[area] = [asdict(result) for result in results]
    RESULTS.write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n")
    areas = {name: [Result(**row) for row in stored[name]] for name in AREAS if name in stored}
    every = [result for rows in areas.values() for result in rows]
    lost = [r for r in every if r.ratio and r.ratio < min(r.target or 1, 1)]
    losses = "\n".join(f"- {result.case}: behind {result.peer_name}." for result in lost)
    sections = [
        "\n".join([f"## {AREAS[name]} (`{name}`)\n", _HEADER, *(r.table_row() for r in rows), ""])
        for name, rows in areas.items()
    ]
    introduction = _INTRODUCTION.format(machine=_machine(), losses=losses or "In none of these.")
    (ROOT / "docs" / "benchmarks.md").write_text("\n".join([introduction, *sections]))
    _draw([r for r in every if r.target and r.unit == "s" and "our " not in r.peer_name])


def _machine() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return (
        f"{os.cpu_count()} cores of {names[0] if names else platform.machine()}, "
        f"{platform.system()}, Python {platform.python_version()}, Numba {version('numba')}"
    )


def _draw(results: list[Result]) -> None:
    from matplotlib.figure import Figure

    figure = Figure((11, 1.2 + 0.3 * len(results)), layout="constrained")
    axes, places = figure.subplots(), range(len(results))
    ratios = [result.ratio or 0 for result in results]
    colours = ["#0072b2" if (r.ratio or 0) >= (r.target or 0) else "#d55e00" for r in results]
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, color=colours, height=0.6)
    axes.scatter([r.target for r in results], places, marker="|", c="black", s=160, label="Target")
    names = [f"{r.case.replace('`', '')}  vs {r.peer_name.split(' (')[0]}" for r in results]
    axes.set_yticks(places, names, fontsize=8)
    axes.set(xscale="log", xlabel="Times as fast as the peer", ylim=(len(results) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.grid(axis="x", alpha=0.3)
    axes.legend(loc="upper right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "images" / "benchmarks.png", dpi=90)
