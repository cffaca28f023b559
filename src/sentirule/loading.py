"""Opening a saved or built-in model of any kind."""

import os
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentirule.errors import InputError
from sentirule.languages import language_file, languages_with
from sentirule.model_file import NewerModelError, Parts, read_model

if TYPE_CHECKING:
    from sentirule.multilingual import MultilingualModel
    from sentirule.rules.model import RuleModel
    from sentirule.rules.overrides import Override
    from sentirule.text.buffers import Texts

LANGUAGES = tuple(languages_with("model.sentirule"))
AUTO = "auto"
BUILT_IN = (AUTO, *LANGUAGES, *(f"{code}-aspects" for code in languages_with("aspects.sentirule")))

# Imported on demand, so that each kind of model pays only for its own code.
_KINDS = {
    "rules": ("rules.model", "RuleModel"),
    "lexicon": ("lexicon.model", "LexiconModel"),
    "kernel": ("kernel.model", "KernelModel"),
    "aspects": ("aspects.model", "AspectModel"),
}


def load(model: str | os.PathLike[str], overrides: str | os.PathLike[str] | None = None) -> Any:
    """Open a saved file, or a built-in model: a language's code, or one such as "en-aspects".

    "auto" gives each text the built-in model of its own language.
    `overrides` names a table of corrections to a rule model: phrase, class and strength.
    """
    if model == AUTO:
        return _every_language(overrides)
    if model not in BUILT_IN and not Path(model).exists():
        raise InputError(
            f"There is no model file at {model}. The built-in models are {', '.join(BUILT_IN)}; "
            "`sentirule train` makes others."
        )
    loaded = _built_in(model) if model in BUILT_IN else read_model(model, _build)
    if overrides is None:
        return loaded
    if getattr(loaded, "kind", None) != "rules":
        raise InputError(f"Overrides correct rule models, and {model} is not one. Leave them out.")
    from sentirule.rules.overrides import apply_overrides

    return apply_overrides(loaded, overrides)


def _every_language(overrides: str | os.PathLike[str] | None) -> "MultilingualModel":
    from sentirule.multilingual import MultilingualModel

    if overrides is None:
        return MultilingualModel(load)
    # Read now, so that a fault in the table shows at once, and workers need no copy of the file.
    from sentirule.rules.overrides import read_overrides

    table = read_overrides(overrides, MultilingualModel.classes)
    return MultilingualModel(partial(_corrected, table, str(overrides)))


def _corrected(overrides: "list[Override]", path: str, code: str) -> "RuleModel":
    from sentirule.rules.overrides import with_overrides

    return with_overrides(load(code), overrides, path)


def language_for(texts: "Texts", language: str = "auto") -> str:
    """The built-in model for some texts: English, if they give no sign of any language."""
    from sentirule.text.detection import settle_language
    from sentirule.text.detector import UNKNOWN

    code = settle_language(language, texts).code
    if code in LANGUAGES:
        return code
    if language != "auto":
        problem = f"There is no built-in model for the language {language!r}"
    else:
        guess = "in an unknown language" if code == UNKNOWN else f"in the language {code!r}"
        problem = f"The texts seem to be {guess}, so no built-in model fits them"
    raise InputError(
        f"{problem}. Train one on rated or labelled reviews with `sentirule train FILE -o MODEL` "
        "and pass it with -m MODEL, or choose a built-in one with --language: "
        f"{', '.join(LANGUAGES)}."
    )


@cache
def _built_in(name: str) -> Any:
    code, _, kind = name.partition("-")
    return read_model(language_file(code, f"{kind or 'model'}.sentirule"), _build)


def _build(kind: str, parts: Parts) -> Any:
    if kind not in _KINDS:
        raise NewerModelError(f"it holds a model of the kind {kind!r}")
    module, name = _KINDS[kind]
    return getattr(import_module(f"sentirule.{module}"), name).from_parts(parts)
