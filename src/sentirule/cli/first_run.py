"""Compiling the scoring kernels on two cores, the first time that a command needs them.

Numba compiles one function at a time in a process. The scanner's is nearly half of the work, so a
second process compiles it into the cache on disk. If that one fails, this one does it later.
"""

import os
import subprocess
import sys
from contextlib import suppress

from sentirule.compiled import awaits_compiling
from sentirule.loading import AUTO, load
from sentirule.text import scan_kernels
from sentirule.text.scanner import Scanner
from sentirule.threads import thread_count

_SCAN = "from sentirule.text.scanner import Scanner; Scanner().scan(['a'], spans=True)"


def compile_scoring() -> None:
    if thread_count() < 2 or not awaits_compiling(scan_kernels.scan):
        return
    # It imports from where this process does, and never from the working folder unasked.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-c", _SCAN]
    with (
        suppress(OSError),
        subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment
        ) as other,
    ):
        try:
            Scanner().scan([""])  # an empty text goes through every kernel but the scanner's
            load(AUTO).judge([""])
            other.wait()
        finally:
            other.kill()
