"""A user's corrections to a rule model, applied without retraining.

An override wins by leaving nothing to compete with: its phrase is read as one word, so that no
rule matches a part of it, and the rules that hold that word are dropped.
"""

import os
from dataclasses import dataclass, replace

import numpy as np

from sentirule.errors import InputError
from sentirule.io.names import find_column
from sentirule.io.tables import read_table
from sentirule.rules.model import RuleModel
from sentirule.rules.patterns import NEGATION_MARK, Patterns
from sentirule.rules.table import USER, RuleTable
from sentirule.scoring.classes import Classes
from sentirule.terminal import excerpt
from sentirule.text.language import Language
from sentirule.text.rewrites import REWRITE_WIDTH
from sentirule.text.scanner import Scanner

IGNORE = "ignore"
STRENGTHS = {"weak": 1.0, "medium": 2.0, "strong": 3.0}
MAX_STRENGTH = 100
MAX_OVERRIDES = 20_000
_NEGATED_SHARE = 0.75  # "not sick" counts for the other pole, but less


@dataclass(frozen=True)
class Override:
    """`label` is a class index, or None to ignore the phrase."""

    phrase: str
    label: int | None
    strength: float


def apply_overrides(model: RuleModel, path: str | os.PathLike[str]) -> RuleModel:
    """A copy of the model that follows a table with the columns phrase, class and strength."""
    return with_overrides(model, read_overrides(path, model.classes), path)


def with_overrides(
    model: RuleModel, overrides: list[Override], path: str | os.PathLike[str]
) -> RuleModel:
    """The same, for a table that has been read from `path`."""
    try:
        language, words = _as_single_words(model.language, [o.phrase for o in overrides])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    negators = set(language.roles.get("negators", ()))
    unit = _strongest(model) / STRENGTHS["medium"]
    rules = {}
    # Where two rows mean the same phrase, the later wins.
    for word, override in dict(zip(words, overrides, strict=True)).items():
        if override.label is not None:
            weights = _favouring(override.label, model.classes) * override.strength * unit
            rules[word] = weights
            if negators.intersection(word.split("_")):
                rules[NEGATION_MARK + word] = weights
            elif negators:
                rules[NEGATION_MARK + word] = _negated(weights, override.label, model.classes)
    table = model.table.take(_rules_without(model.table.patterns, set(words)))
    if rules:
        patterns = Patterns.of_terms([term] for term in rules)
        own = RuleTable.of(patterns, np.array(list(rules.values())), USER)
        table = RuleTable.concatenate([own, table])
    check = replace(
        model.language_check, foreign=sorted(set(model.language_check.foreign) - set(words))
    )
    return replace(model, table=table, language=language, language_check=check)


def read_overrides(path: str | os.PathLike[str], classes: Classes) -> list[Override]:
    table = read_table(path, ("phrase", "class", "label", "strength"))
    phrases = find_column(table.column_names, "phrase", "word", "rule", "term", "text", "pattern")
    labels = find_column(table.column_names, "class", "label", "sentiment")
    strengths = find_column(table.column_names, "strength", "weight")
    if phrases is None or labels is None:
        raise InputError(
            f"{path} needs a header with the columns phrase, class and, if you like, strength."
        )
    if len(table) > MAX_OVERRIDES:
        raise InputError(f"{path} has over {MAX_OVERRIDES:,} overrides. Train a model instead.")
    names = [str(label) for label in classes.labels.tolist()]
    indexes = {name.casefold(): at for at, name in enumerate(names)}
    indexes |= {name: at for at, name in enumerate(names)}
    overrides = []
    for row in table.to_pylist():
        phrase, label = row[phrases].strip(), row[labels].strip()
        strength = row[strengths].strip().lower() if strengths else ""
        if not (phrase or label or strength):
            continue
        where = f"{path}, at {excerpt(phrase)}"
        index = indexes.get(label, indexes.get(label.casefold()))
        if strength == IGNORE or (index is None and label.lower() == IGNORE):
            overrides.append(Override(phrase, None, 0.0))
        elif index is None:
            raise InputError(
                f"{where}: the class is {excerpt(label)}. Use {', '.join(names)} or {IGNORE}."
            )
        else:
            overrides.append(Override(phrase, index, _strength(strength or "medium", where)))
    return overrides


def _strength(cell: str, where: str) -> float:
    try:
        strength = STRENGTHS.get(cell) or float(cell.replace(",", "."))
    except ValueError:
        strength = 0.0
    if not 0 < strength <= MAX_STRENGTH:
        raise InputError(
            f"{where}: the strength is {excerpt(cell)}. Use {', '.join(STRENGTHS)}, or a number "
            f"above 0 and up to {MAX_STRENGTH}."
        )
    return strength


def _as_single_words(language: Language, phrases: list[str]) -> tuple[Language, list[str]]:
    """A language that reads each phrase as one word, and those words."""

    def spell(language: Language) -> list[list[str]]:
        return Scanner(language.without_constructions()).scan(phrases).word_lists()

    _refuse_unread_symbols(language, phrases)
    lengths = [len(words) for words in spell(language)]
    # Shorter phrases first, since they change how the longer ones that hold them are read.
    for length in range(2, min(max(lengths, default=0), REWRITE_WIDTH) + 1):
        rewrites, roles = dict(language.rewrites), dict(language.roles)
        endings: dict[str, list[str]] = {}
        for before, after in rewrites.items():
            endings.setdefault(after, []).append(before)
        for words, size in zip(spell(language), lengths, strict=True):
            if size == length and len(words) > 1:
                rewrites |= dict.fromkeys(_spellings(words, endings), "_".join(words))
                # "would not" still negates what follows it, and "good but" still concedes.
                for role in {"negators", "adversatives"} & roles.keys():
                    if words[-1] in roles[role]:
                        roles[role] = [*roles[role], "_".join(words)]
        language = replace(language, rewrites=rewrites, roles=roles)
    spelled = spell(language)
    for phrase, words in zip(phrases, spelled, strict=True):
        if len(words) != 1:
            raise InputError(
                f"{excerpt(phrase)} is not a phrase. Give from one to {REWRITE_WIDTH} words or "
                "emoji, with no punctuation between them."
            )
    return language, [word for (word,) in spelled]


def _refuse_unread_symbols(language: Language, phrases: list[str]) -> None:
    """An override of "A+" would otherwise be one of every "a"."""
    tokens = Scanner(language.without_constructions()).scan(phrases, spans=True)
    for row, (phrase, words) in enumerate(zip(phrases, tokens.word_lists(), strict=True)):
        unread = list(phrase)
        for at in range(tokens.offsets[row], tokens.offsets[row + 1]):
            start, end = tokens.starts[at], tokens.ends[at]
            unread[start:end] = " " * (end - start)
        if words and (symbols := "".join(unread).strip(" \t\u00a0'’-/_.,;\"")):
            raise InputError(
                f"{excerpt(phrase)} would match every {excerpt(' '.join(words))}, since models do "
                f"not read {excerpt(symbols[0])}. Override words or emoji only."
            )


def _spellings(words: list[str], endings: dict[str, list[str]]) -> list[str]:
    """A word completes only one rewrite, so a phrase that ends in one must take its place."""
    found = [" ".join(words)]
    for cut in range(len(words)):
        found += [" ".join([*words[:cut], end]) for end in endings.get(" ".join(words[cut:]), ())]
    return [spelling for spelling in found if len(spelling.split()) <= REWRITE_WIDTH]


def _rules_without(patterns: Patterns, words: set[str]) -> np.ndarray:
    banned = np.array([word in words for word in patterns.words])[patterns.codes >> 1]
    return np.flatnonzero(np.diff(np.append(0, banned.cumsum())[patterns.offsets]) == 0)


def _strongest(model: RuleModel) -> float:
    """The weight of the model's strongest rule, or enough for a weak one to beat the baseline."""
    damping = (1 + model.weighting.smoothing) ** model.weighting.power
    gaps = np.ptp(model.table.weights, axis=1)
    return float(max(gaps.max(initial=1.0), 3 * damping * np.ptp(model.baseline)))


def _favouring(label: int, classes: Classes) -> np.ndarray:
    return np.eye(len(classes))[label] - 1 / len(classes)


def _negated(weights: np.ndarray, label: int, classes: Classes) -> np.ndarray:
    """On a scale, negation mirrors the class. Otherwise it changes nothing."""
    scale = classes.order or classes.poles or ()
    if label not in scale:
        return weights
    mirrored = scale[-1 - scale.index(label)]
    return _favouring(mirrored, classes) * np.ptp(weights) * _NEGATED_SHARE
