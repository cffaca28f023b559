"""Build the wheel, install it alone in a new environment, and use it outside the checkout.

Run `python -m scripts.check_wheel [PYTHON] [--git]`. With `--git` it installs from a git URL.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", nargs="?", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tools = folder / "venv" / "bin"

        def run(*command: object) -> None:
            subprocess.run(list(map(str, command)), cwd=folder, check=True)

        run(options.python, "-m", "venv", "venv")
        if not options.git:
            run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT)
        source = f"git+{ROOT.as_uri()}" if options.git else next(folder.glob("*.whl"))
        run(tools / "pip", "install", "--quiet", source)
        shutil.copy(ROOT / "examples" / "reviews.csv", folder)
        run(tools / "sentirule", "report", "reviews.csv", "-o", "report.html")
        run(tools / "sentirule", "train", "reviews.csv", "-o", "model.sentirule")
        run(tools / "sentirule", "explain", "The lid leaks.", "-m", "model.sentirule")
        run(tools / "sentirule", "explain", "La comida estaba deliciosa.")
        without_extra = subprocess.run(
            [
                tools / "sentirule",
                "train",
                "reviews.csv",
                "-o",
                "x",
                "--method",
                "kernel",
                "--encoder",
                "any",
            ],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        if without_extra.returncode != 2 or "[encoder]" not in without_extra.stderr:
            sys.exit(
                f"A missing extra should be named, but the message was:\n{without_extra.stderr}"
            )
    print("The installed package works.")


if __name__ == "__main__":
    main()
