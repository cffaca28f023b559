"""Progress bars on standard error, for work that turns out to be slow."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sentirule.progress import watching

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 0.5  # seconds before a bar appears, so that quick commands never load Rich


class _Bars:
    @cached_property
    def display(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        return progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    def track(self, items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        if total is None and isinstance(items, Sized):
            total = len(items)
        start, task = time.monotonic(), None
        try:
            for done, item in enumerate(items, 1):
                yield item
                if task is None and time.monotonic() - start >= PATIENCE:
                    task = self.display.add_task(description, total=total)
                    self.display.start()
                if task is not None:
                    self.display.update(task, completed=done)
        finally:
            if task is not None:
                self.display.remove_task(task)
                if not self.display.tasks:
                    self.display.stop()


@contextmanager
def progress_bars() -> Iterator[None]:
    """Draw the progress of work inside the block, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    bars = _Bars()
    try:
        with watching(bars.track):
            yield
    finally:
        if "display" in vars(bars):
            bars.display.stop()
