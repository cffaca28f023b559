"""Progress of long work. The library reports it; only the command line draws it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Tracker = Callable[[Iterable[Any], str, int | None], Iterator[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Iterate over `items`, showing progress if someone is watching."""
    tracker = _tracker.get()
    return tracker(items, description, total) if tracker else iter(items)


@contextmanager
def watching(tracker: Tracker) -> Iterator[None]:
    """Send the progress of work inside the block to `tracker`."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)
