"""Opening a saved or built-in model of any kind."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sentirule.errors import InputError
from sentirule.io.model_file import NewerModelError, Parts, read_model

DATA = Path(__file__).parent / "data"
BUILT_IN = ("en", "es", "en-aspects", "es-aspects")

# Imported on demand, so that each kind of model pays only for its own code.
_KINDS = {
    "rules": ("rules.model", "RuleModel"),
    "lexicon": ("lexicon.model", "LexiconModel"),
    "kernel": ("kernel.model", "KernelModel"),
    "aspects": ("aspects.model", "AspectModel"),
}


def load(model: str | os.PathLike[str]) -> Any:
    """Open "en", "es", "en-aspects", "es-aspects" or a saved file."""
    if model in BUILT_IN:
        return _built_in(model)
    if not Path(model).exists():
        raise InputError(
            f"There is no model file at {model}. The built-in models are {', '.join(BUILT_IN)}; "
            "`sentirule train` makes others."
        )
    return read_model(model, _build)


@cache
def _built_in(name: str) -> Any:
    return read_model(DATA / f"{name}.sentirule", _build)


def _build(kind: str, parts: Parts) -> Any:
    if kind not in _KINDS:
        raise NewerModelError(f"it holds a model of the kind {kind!r}")
    module, name = _KINDS[kind]
    return getattr(import_module(f"sentirule.{module}"), name).from_parts(parts)
