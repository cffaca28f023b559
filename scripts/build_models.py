"""Build the built-in models: python -m scripts.build_models [CODE ...] [--leave-out SOURCE ...]

Each language's recipe.toml says what from. It prints how each subject scores when it is held out;
settings are chosen on those figures. SENTIRULE_DATA names the data folder.
"""

import argparse
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from scripts.model_borrowing import add_borrowed, borrowed_direction
from scripts.model_extension import extend
from scripts.model_lists import listed_rules, word_classes
from scripts.model_recipe import recipe
from scripts.model_rows import IS_TEXT, LABELS, sources, training_rows
from scripts.model_rules import MIN_TEXTS, Rules, choose_rules, survey_words
from scripts.model_space import WordVectors, single_words
from scripts.model_weights import Problem, fit_weights, log_ratios
from sentirule.evaluation.metrics import measure
from sentirule.languages import language_file, languages_with
from sentirule.rules.matcher import Matcher
from sentirule.rules.model import RuleModel, Weighting
from sentirule.rules.patterns import Patterns
from sentirule.rules.table import BUILT_IN, RuleTable
from sentirule.scoring.classes import Classes
from sentirule.text.language import get_language
from sentirule.text.language_check import LanguageCheck
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.vectors.sentences import SentenceSpace, sentence_space

LANGUAGES = languages_with("recipe.toml")
WEIGHTING = Weighting(smoothing=6.0, power=0.5, concession=0.5)
PLAIN_OPINION = 0.5  # the strength of "nice" or "slow" in the word lists


@dataclass
class Build:
    """`held_out` has each training row's class scores from a model that had not seen its fold."""

    model: RuleModel
    rows: pl.DataFrame
    held_out: np.ndarray


def build_model(
    code: str, leave_out: Collection[str] = (), space: SentenceSpace | None = None
) -> RuleModel:
    """A built-in model that has not learned from the named sources, unless through its space."""
    return build(code, training_rows(code, leave_out), space).model


def build(code: str, rows: pl.DataFrame, space: SentenceSpace | None = None) -> Build:
    language, settings = get_language(code), recipe(code)
    vocabulary = Scanner(language).vocabulary
    listed = listed_rules(Scanner(language), vocabulary)
    tokens = Scanner(language, vocabulary.words).scan(rows["text"])
    use = survey_words(tokens, rows, language, listed)
    rules = choose_rules(tokens, use.usable, listed)
    rules, counts = _prune(rules, tokens, rows, settings.mined_rules)
    opinions = rules.senses.any(axis=1)
    vectors = WordVectors(space or sentence_space(code), rules.patterns, opinions)
    singles, words, _ = single_words(rules.patterns)
    # Markers of constructions and emoji are the listed words that have no letter to begin with.
    fixed = singles[rules.listed[singles] & [not word[0].isalnum() for word in words]]
    problem = Problem(rows, rules, _match(rules.patterns, tokens), vectors, fixed, settings)
    weights, baseline, held_out = fit_weights(problem)

    table = replace(
        RuleTable.of(rules.patterns, weights, BUILT_IN),
        counts=counts * (counts.sum(axis=1, keepdims=True) >= MIN_TEXTS),
        class_sizes=np.array([len(rows.filter(IS_TEXT, label=label)) for label in LABELS]),
    )
    check, classes = LanguageCheck.for_language(code), word_classes(language)
    barred = classes["topics"] | classes["people"] | set(check.foreign)
    table = extend(table, vectors, use, settings, barred)
    # Strong is what nearly every plainly positive or negative word of the lists weighs.
    plain = (rules.patterns.lengths() == 1) & (rules.senses[:, :2].sum(axis=1) == PLAIN_OPINION)
    strong = float(np.quantile(np.abs(weights[plain, -1] - weights[plain, 0]), 0.1))
    if settings.borrow:
        unit = strong / PLAIN_OPINION * np.array([-0.5, 0, 0.5])
        topical = {
            word for word, flag in zip(rules.patterns.words, use.topical, strict=True) if flag
        }
        table = add_borrowed(
            table,
            vectors.space,
            borrowed_direction(settings.borrow),
            unit,
            barred | topical,
            classes["people"],
        )
    model = RuleModel(
        Classes(np.array(LABELS), (0, 1, 2)),
        replace(table, patterns=table.patterns.compact()),
        baseline,
        replace(WEIGHTING, strong=strong),
        language,
        check,
    )
    return Build(model, rows, held_out)


def _match(patterns: Patterns, tokens: Tokens) -> csr_array:
    matches = Matcher(patterns, tokens.vocabulary).match(tokens)
    matrix = matches.to_sparse(len(patterns))
    matrix.data = WEIGHTING.strengths(matches, np.float32)
    return matrix


def _prune(rules: Rules, tokens: Tokens, rows: pl.DataFrame, most: int) -> tuple[Rules, np.ndarray]:
    """The listed rules and the `most` mined ones that say most, and their texts by class."""
    found = _match(rules.patterns, tokens).sign()
    is_whole = rows.select(IS_TEXT).to_series().to_numpy()
    by_class = np.column_stack([(rows["label"] == label).to_numpy() & is_whole for label in LABELS])
    counts = (found.T @ by_class.astype(np.float32)).astype(np.int32)
    texts, signs = counts.sum(axis=1), rows["polarity"].to_numpy()
    polar, _ = log_ratios(found, rows["weight"].to_numpy(), signs)
    neutral, _ = log_ratios(found, rows["weight"].to_numpy(), np.where(signs, -1, 1))
    worth = np.hypot(polar, neutral / 2) * texts**0.25 * (texts >= MIN_TEXTS)
    worth[rules.patterns.lengths() == 1] = np.inf
    worth[rules.listed] = 0
    best = np.argsort(-worth, kind="stable")[:most]
    kept = np.union1d(np.flatnonzero(rules.listed), best[worth[best] > 0])
    return rules.take(kept), counts[kept]


def summary(built: Build) -> pl.DataFrame:
    """Held-out figures for each subject and kind of text that people labelled or rated."""
    lines, rows = [], built.rows.with_row_index().filter(IS_TEXT)
    for (subject, kind), part in rows.group_by("subject", "kind"):
        scores, truth = built.held_out[part["index"]], part["label"].to_numpy()
        polar, three = truth != "neutral", np.array(LABELS)[scores.argmax(axis=1)]
        two = np.where(scores[:, 2] > scores[:, 0], "positive", "negative")
        lines.append(
            {
                "subject": subject,
                "kind": kind,
                "rows": len(part),
                "balanced accuracy": measure(truth[polar], two[polar]).balanced_accuracy,
                "three-class F1": None if polar.all() else measure(truth, three).macro_f1,
                "called neutral": np.mean(three == "neutral"),
            }
        )
    return pl.DataFrame(lines).sort("kind", "subject")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", help=" or ".join(LANGUAGES))
    known = sorted({name for code in LANGUAGES for name in sources(code)})
    parser.add_argument("--leave-out", nargs="+", default=[], choices=known, metavar="SOURCE")
    parser.add_argument("--space", type=Path, help="a sentence space, in place of the shipped one")
    parser.add_argument("--output", type=Path, help="a folder; by default the package's own")
    arguments = parser.parse_args()
    if not set(arguments.languages) <= set(LANGUAGES):
        parser.error(f"the languages are {', '.join(LANGUAGES)}")
    if (arguments.leave_out or arguments.space) and not arguments.output:
        parser.error("a trial needs --output, so that the shipped models stay whole")
    space = arguments.space and SentenceSpace.from_file(arguments.space)
    for code in arguments.languages or LANGUAGES:
        built = build(code, training_rows(code, arguments.leave_out), space)
        path = language_file(code, "model.sentirule")
        if arguments.output:
            path = arguments.output / f"{code}.sentirule"
        path.parent.mkdir(parents=True, exist_ok=True)
        built.model.save(path)
        with pl.Config(tbl_rows=-1, float_precision=3, tbl_hide_column_data_types=True):
            print(summary(built))
        print(f"{path}: {len(built.model.table):,} rules, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
