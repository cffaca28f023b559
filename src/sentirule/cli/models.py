"""Choosing the model that a command scores with."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentirule.cli.printing import announce
from sentirule.errors import InputError

if TYPE_CHECKING:
    from sentirule.scoring.model import ScoringModel


def open_model(name: str, overrides: Path | None = None) -> "ScoringModel":
    """A saved or built-in model of whole texts."""
    from sentirule.loading import load
    from sentirule.scoring.model import ScoringModel

    model = load(name, overrides=overrides) if overrides else load(name)
    if not isinstance(model, ScoringModel):
        raise InputError(f"{name} is a model of aspects. Use it with `sentirule aspects predict`.")
    return model


def built_in_for(texts: Any, language: str, suffix: str = "") -> str:
    """The name of the built-in model for some texts."""
    from sentirule.loading import language_for

    name = language_for(texts, language) + suffix
    if language == "auto":
        announce(f"Model: built-in {name} (set it with --language or --model).")
    return name
