"""Choosing the model that a command scores with."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from sentirule.cli.printing import announce
from sentirule.errors import InputError

if TYPE_CHECKING:
    from sentirule.scoring.model import ScoringModel
    from sentirule.text.buffers import Texts


def open_model(name: str, overrides: Path | None = None) -> "ScoringModel":
    """A saved or built-in model of whole texts."""
    from sentirule.cli.first_run import compile_scoring
    from sentirule.loading import load
    from sentirule.scoring.model import ScoringModel

    model = load(name, overrides=overrides) if overrides else load(name)
    if not isinstance(model, ScoringModel):
        raise InputError(f"{name} is a model of aspects. Use it with `sentirule aspects predict`.")
    compile_scoring()
    return model


def model_for(
    texts: "Texts", model: str | None, language: str, overrides: Path | None
) -> "ScoringModel":
    """The model that was named, or else the built-in ones, for a file that has these texts."""
    from dataclasses import replace

    from sentirule.loading import AUTO, language_for
    from sentirule.multilingual import MultilingualModel

    scorer = open_model(model or AUTO, overrides)
    if not isinstance(scorer, MultilingualModel):
        return scorer
    if language != AUTO:
        return replace(scorer, only=language_for(texts, language))
    scorer = scorer.for_texts(texts)
    if not model and scorer.mix and scorer.mix.lacks_models:
        language_for(texts)  # says what to do
    return scorer


def announce_languages(counts: Counter[str]) -> None:
    """Say which built-in models scored how many rows."""
    if counts:
        listed = ", ".join(f"{rows:,} {code}" for code, rows in counts.most_common())
        announce(f"Languages: {listed} (set one with --language or --model).")


def built_in_for(texts: "Texts", language: str, suffix: str) -> str:
    """The name of the one built-in model of a kind for some texts."""
    from sentirule.loading import BUILT_IN, language_for

    name = language_for(texts, language) + suffix
    if name not in BUILT_IN:
        others = ", ".join(other for other in BUILT_IN if other.endswith(suffix))
        raise InputError(
            f"There is no built-in model {name}, only {others}. Train one with "
            "`sentirule aspects train`, or find topics in any language with `sentirule report`."
        )
    if language == "auto":
        announce(f"Model: built-in {name} (set it with --language or --model).")
    return name
