"""The `[model]` part of a language's recipe.toml. The English one describes the fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sentirule.languages import read_toml


@dataclass(frozen=True)
class Recipe:
    min_subjects: int
    mined_rules: int = 25_000
    sentences: Sequence[str] = ()
    exhaustive: Sequence[str] = ()
    poles_only: Sequence[str] = ()
    even_start: bool = False
    compounds: bool = False
    borrow: str = ""
    lends: Sequence[str] = ()
    label_noise: float = 1.0
    neutral_share: float = 0.8
    taught: Mapping[str, int] = field(default_factory=dict)
    subjects: Mapping[str, str] = field(default_factory=dict)
    weights: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


def recipe(code: str) -> Recipe:
    return Recipe(**read_toml(code, "recipe.toml")["model"])
