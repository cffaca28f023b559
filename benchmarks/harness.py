"""What every speed benchmark shares: inputs, timers and the record of a result.

A module in `benchmarks/speed/` defines `run(bench)`, which yields `Result`s.
`python -m benchmarks AREA --smoke` runs one on tiny inputs, to check that it works.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

SENTIRULE = str(Path(sys.executable).with_name("sentirule"))


@dataclass
class Result:
    """Our figure beside a peer's, from one run. Lower is better: `unit` is "s" or "MB".

    `target` is the least acceptable ratio of the peer's figure to ours.
    """

    case: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    target: float | None = None
    unit: str = "s"
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return self.peer / self.ours if self.peer else None

    def table_row(self) -> str:
        ratio, target = self.ratio, ""
        shown = "" if ratio is None else f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.2f}×"
        if self.target and ratio:
            target = f"{self.target:,g}×, {'met' if ratio >= self.target else '**missed**'}"
        figures = _figure(self.ours, self.unit), self.peer_name, _figure(self.peer, self.unit)
        return f"| {' | '.join([self.case, *figures, shown, target, self.note])} |"


@dataclass
class Process:
    seconds: float
    peak_mb: float


@dataclass
class Bench:
    """`data` holds the public data sets; `folder` is for scratch files, and is removed after."""

    data: Path
    folder: Path
    smoke: bool = False

    def size(self, rows: int) -> int:
        """`rows`, or few enough for a smoke run."""
        return min(rows, 300) if self.smoke else rows

    def imdb(self, split: str) -> pl.DataFrame:
        return _read(self.data / "imdb" / f"{split}.parquet").head(self.size(25_000))

    def time(self, work: Callable[[], Any], repeats: int = 3, warm: bool = True) -> float:
        """The best of up to `repeats` runs, fewer if they are slow, after one to warm caches."""
        if warm:
            work()
        times: list[float] = []
        while not times or (len(times) < repeats and sum(times) < 4 and not self.smoke):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return min(times)

    def process(self, command: Sequence[Any], repeats: int = 1, **environment: str) -> Process:
        """The best time and the peak memory of a whole process."""
        runs = [self._run(command, environment) for _ in range(1 if self.smoke else repeats)]
        return Process(min(run.seconds for run in runs), max(run.peak_mb for run in runs))

    def python(self, source: str, *arguments: Any, repeats: int = 1) -> Process:
        """The same for a script."""
        return self.process([sys.executable, "-c", source, *arguments], repeats)

    def vader_seconds(self, texts: list[str]) -> float:
        """VADER's time on these texts, scaled up by characters from about 1 MB of them."""
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        vader, total = SentimentIntensityAnalyzer(), sum(map(len, texts))
        sample = texts[:: max(1, total // 1_000_000)]
        seconds = self.time(lambda: [vader.polarity_scores(text) for text in sample], 1, warm=False)
        return seconds * total / sum(map(len, sample))

    def _run(self, command: Sequence[Any], environment: dict[str, str]) -> Process:
        # A child's peak includes its parent's at the fork, so a small process launches it.
        launched = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        if launched.returncode:
            raise RuntimeError(f"{command} failed:\n{launched.stderr}")
        seconds, peak_kb = map(float, launched.stdout.split())
        return Process(seconds, peak_kb / 1024)


def measure(area: str, data: Path, smoke: bool) -> list[Result]:
    """Run one module of `benchmarks/speed/`, showing each result as it comes."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for result in import_module(f"benchmarks.speed.{area}").run(
            Bench(data, Path(folder), smoke)
        ):
            print(result.table_row(), file=sys.stderr, flush=True)
            results.append(result)
    return results


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

_read = cache(pl.read_parquet)
