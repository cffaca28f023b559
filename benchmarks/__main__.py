"""Run the speed benchmarks, and write docs/benchmarks.md from their results."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import page
from benchmarks.harness import measure


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(page.AREAS)}; all by default")
    parser.add_argument("--smoke", action="store_true", help="tiny inputs, and no page")
    parser.add_argument("--data", type=Path, default=os.environ.get("SENTIRULE_DATA"))
    options = parser.parse_args()
    if options.data is None:
        parser.error("name the folder of data sets with --data or SENTIRULE_DATA")
    os.environ["SENTIRULE_DATA"] = str(data := options.data.resolve())
    for area in options.areas or page.AREAS:
        # A process for each area, so that one peer's threads and memory do not slow the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results = pool.submit(measure, area, data, options.smoke).result()
        if not options.smoke:
            page.record(area, results)


if __name__ == "__main__":
    main()
