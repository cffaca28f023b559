"""Showing users' text without letting it drive the terminal."""

import re

# C0 and C1 controls other than tab and newline, and the codes that reorder what follows them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe_for_terminal(text: str) -> str:
    """Replace each control code with one harmless character, so that offsets still hold.

    Rich reads square brackets as markup: hand it the result as `rich.text.Text`.
    """
    return _CONTROL.sub("\ufffd", text.replace("\r", " "))


def excerpt(value: object, length: int = 60) -> str:
    """A value quoted for a message: on one line, short, and with control codes spelled out."""
    text = str(value)
    return repr(text if len(text) <= length else text[:length] + "…")
