"""The training options of `train` and `evaluate --cv`, and the estimator that they describe."""

import inspect
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sentirule.errors import InputError
from sentirule.io.names import listing
from sentirule.terminal import excerpt

if TYPE_CHECKING:
    from sentirule.scoring.classes import Label
    from sentirule.scoring.model import Trainable

_METHODS = {
    "rules": ("rule_trainer", "RuleTrainer"),
    "kernel": ("kernel", "KernelClassifier"),
    "lexicon": ("lexicon", "LexiconClassifier"),
}

Method = Annotated[
    str | None,
    Option("--method", metavar="|".join(_METHODS), help="The kind of model; rules by default."),
]
MaxRules = Annotated[
    int | None, Option("--max-rules", metavar="N", min=1, help="The most rules to keep.")
]
ClassWeight = Annotated[
    str | None,
    Option(
        "--class-weight",
        metavar="WEIGHTS",
        help="'balanced' to make rare classes count as much as common ones, or a list such as "
        "negative=3,positive=1.",
    ),
]
NoExtend = Annotated[
    bool, Option("--no-extend", help="Give no weight to words that are only close to learned ones.")
]
Prior = Annotated[
    str | None,
    Option(
        "--prior",
        metavar="auto|none|MODEL",
        help="The rule model to start from. By default the built-in one, where it helps.",
    ),
]
Ordered = Annotated[
    str | None,
    Option(
        "--ordered",
        metavar="LABELS",
        help="The labels from low to high, as in bad,fair,good.",
    ),
]


@dataclass(frozen=True)
class Recipe:
    """The options as typed. Each is None or False unless it was given."""

    method: str | None
    encoder: str | None
    max_rules: int | None
    class_weight: str | None
    no_extend: bool
    prior: str | None
    ordered: str | None

    def given(self) -> list[str]:
        return [f"--{name.replace('_', '-')}" for name, value in vars(self).items() if value]

    def build(
        self, language: str, seed: int, order: "Sequence[Label] | None", numbered: bool
    ) -> "Trainable":
        """The estimator. `order` is that of the stars, and `numbered` says labels are integers."""
        method = self.method or ("kernel" if self.encoder else "rules")
        if method not in _METHODS:
            raise InputError(f"--method is one of {', '.join(_METHODS)}, not {excerpt(method)}.")
        module, name = _METHODS[method]
        estimator = getattr(import_module(f"sentirule.classifiers.{module}"), name)
        accepted = inspect.signature(estimator).parameters
        if method == "rules" and order and "neutral" in order:
            order = None  # a plain fact is neutral without lying between praise and blame
        settings = {"language": language, "random_state": seed, "ordered": order}
        settings = {name: value for name, value in settings.items() if name in accepted}
        for name, value in self._parameters(numbered).items():
            if name not in accepted:
                option = "no-extend" if name == "extend" else name.replace("_", "-")
                raise InputError(f"--{option} does not apply to --method {method}. Leave it out.")
            settings[name] = value
        return estimator(**settings)

    def check_labels(self, labels: Collection["Label"]) -> None:
        """Refuse a misspelled label in --class-weight, which the estimator would pass over."""
        weights = self._parameters(isinstance(next(iter(labels)), int)).get("class_weight")
        if isinstance(weights, dict) and (unknown := [w for w in weights if w not in labels]):
            raise InputError(
                f"--class-weight names {excerpt(unknown[0])}, which no row has. The labels are "
                f"{listing(sorted(map(str, labels)))}."
            )

    def _parameters(self, numbered: bool) -> dict[str, object]:
        parameters: dict[str, object] = {}
        if self.encoder:
            parameters["encoder"] = self.encoder
        if self.max_rules:
            parameters["max_rules"] = self.max_rules
        if self.class_weight:
            parameters["class_weight"] = _class_weight(self.class_weight, numbered)
        if self.no_extend:
            parameters["extend"] = False
        if self.prior:
            parameters["prior"] = None if self.prior.lower() == "none" else self.prior
        if self.ordered:
            parameters["ordered"] = [_label(part, numbered) for part in self.ordered.split(",")]
        return parameters


def _label(written: str, numbered: bool) -> str | int:
    try:
        return int(written) if numbered else written.strip()
    except ValueError:
        raise InputError(f"The labels are whole numbers, and {excerpt(written)} is not.") from None


def _class_weight(written: str, numbered: bool) -> str | dict["Label", float]:
    if written == "balanced":
        return written
    try:
        pairs = (part.rsplit("=", 1) for part in written.split(","))
        weights = {label: float(weight) for label, weight in pairs}
    except ValueError:
        raise InputError(
            "--class-weight is 'balanced' or a list such as negative=3,positive=1, "
            f"not {excerpt(written)}."
        ) from None
    return {_label(label, numbered): weight for label, weight in weights.items()}
