"""Run the speed benchmarks: `python -m benchmarks [AREA ...] [--smoke]`."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*")
    parser.add_argument("--smoke", action="store_true")
    parser.add_argument("--data", type=Path, default=os.environ.get("SENTIRULE_DATA"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.data.resolve(), Path(folder), options.smoke)
        for area in options.areas:
            for result in import_module(f"benchmarks.speed.{area}").run(bench):
                print(result, result.ratio, flush=True)


if __name__ == "__main__":
    main()
