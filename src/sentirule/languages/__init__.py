"""One folder for each language, named by its code, with all that is known of it."""

from pathlib import Path

FOLDER = Path(__file__).parent


def language_file(code: str, name: str) -> Path:
    """Where a language keeps one of its files. Few languages have every file."""
    return FOLDER / code / name


def languages_with(name: str) -> list[str]:
    """The codes of the languages that have this file, in alphabetical order."""
    return sorted(path.parent.name for path in FOLDER.glob(f"*/{name}"))
