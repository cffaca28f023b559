"""Compiling the scoring kernels on two cores, the first time that a command needs them.

Numba compiles one function at a time in a process. The scanner's is nearly half of the work, so a
second process compiles it into the cache on disk. If that one fails, this one does it later.
"""

import gc
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np

from sentirule.compiled import awaits_compiling
from sentirule.languages import default_language
from sentirule.loading import load
from sentirule.text import scan_kernels
from sentirule.text.detection import detect_language
from sentirule.text.flags import NEW_SENTENCE
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import NO_SPANS, Tokens
from sentirule.threads import thread_count


def compile_scoring(for_report: bool = False) -> None:
    """A report also judges aspects, so the second process then takes the language detector too."""
    if thread_count() < 2 or not awaits_compiling(scan_kernels.scan):
        return
    # It imports from where this process does, and never from the working folder unasked.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", __name__, *["detector"] * for_report]
    quiet = subprocess.DEVNULL
    with (
        suppress(OSError),
        subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment
        ) as other,
    ):
        try:
            gc.disable()  # compiling makes many objects, and little garbage
            _first_share(for_report)
            other.wait()
        finally:
            gc.enable()
            other.kill()


def _first_share(for_report: bool) -> None:
    """An empty text goes through every kernel but the scanner's."""
    load(default_language()).judge([""])
    if not for_report:
        detect_language([""])
        return
    aspects = load(f"{default_language()}-aspects")
    word = np.zeros(1, np.int32), np.full(1, NEW_SENTENCE, np.uint8), np.arange(2)
    aspects.judge_spans(Tokens(aspects.scanner.vocabulary, *word, NO_SPANS, NO_SPANS), [0], [1])


if __name__ == "__main__":
    gc.disable()
    Scanner().scan(["a"], spans=True)
    if "detector" in sys.argv:
        detect_language([""])
    os._exit(0)  # freeing the compiler's objects would keep the first process waiting
