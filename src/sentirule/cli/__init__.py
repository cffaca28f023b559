"""The command line: arguments in, results out.

Command modules import the library inside their functions, so that `--help` loads nothing heavy and
`--threads` is set before any pool starts.
"""

import atexit
import gc
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:  # the process is ours
        # Imports make many objects and no garbage. Searching them, while they load and again at
        # exit, would take a fifth of a short command's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)

    from sentirule.cli.app import app
    from sentirule.cli.running import run

    return run(app, arguments)
