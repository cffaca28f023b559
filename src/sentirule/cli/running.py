"""What surrounds every command: messages, signals and the exit status."""

import io
import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

import typer

from sentirule.cli.bars import progress_bars
from sentirule.cli.printing import discard, write_or_drop
from sentirule.errors import InputError
from sentirule.terminal import safe_for_terminal

BAD_INPUT = 2
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run(app: typer.Typer, arguments: Sequence[str] | None) -> int:
    """Run the command that `arguments` name. A user's mistake is one message, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _messages(), _unwinding_on_signals(), progress_bars():
            typer.main.get_command(app).main(
                arguments,
                prog_name="sentirule",
                windows_expand_args=False,  # globs are ours
            )
    except SystemExit as stop:
        # Typer gives 1 for a closed pipe. Only a table that streams to one lets that error
        # through, and a reader that has had enough of it is no fault.
        return _finish(0 if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0))
    except (InputError, OSError, MemoryError) as error:
        return _finish(_report(error))
    return 0


def _report(error: Exception) -> int:
    message = str(error)
    if isinstance(error, MemoryError):
        message = "There is not enough memory. Use fewer rows, or a machine with more."
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    write_or_drop(sys.stderr, f"Error: {safe_for_terminal(message)}\n")
    return BAD_INPUT


def _finish(status: int) -> int:
    """Flush now, so that a closed pipe or a full disk cannot raise while Python shuts down."""
    try:
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        return status or (0 if isinstance(error, BrokenPipeError) else _report(error))
    return status


class _SafeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up for each line, since a progress bar stands in for stderr while it shows.
        write_or_drop(sys.stderr, safe_for_terminal(record.getMessage()) + "\n")


@contextmanager
def _messages() -> Iterator[None]:
    logger, handler = logging.getLogger("sentirule"), _SafeHandler()
    level, propagate = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Make a request to stop unwind the stack, as Ctrl-C does, so that no partial file stays."""

    def stop(number: int, frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    on_main = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as under nohup, stays ignored.
    taken = [n for n in _STOP_SIGNALS if on_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
