"""Errors that the user can fix. The command line shows them as one message and exits with 2."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """A file, option or argument cannot be used. The message names the cause and the remedy."""


class MissingExtraError(InputError, ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, from the '{extra}' extra. "
            f'In the sentirule source folder, run: pip install ".[{extra}]"'
        ) from error
