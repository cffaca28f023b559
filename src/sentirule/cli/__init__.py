"""The command line: arguments in, results out.

Command modules import the library inside their functions, so that `--help` loads nothing heavy and
`--threads` is set before any pool starts.
"""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    from sentirule.cli.app import app
    from sentirule.cli.running import run

    return run(app, arguments)
