"""Build the built-in models: python -m scripts.build_models [en] [es] [--leave-out SOURCE ...]

It prints how each subject scores when it is held out. Settings are chosen on those figures.
SENTIRULE_DATA names the data folder.
"""

import argparse
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from scripts.model_rows import LABELS, N_FOLDS, sources, training_rows
from scripts.model_rules import MIN_TEXTS, Rules, choose_rules, listed_sizes
from scripts.model_weights import Design, fit_rules, fit_scores
from sentirule.evaluation.metrics import measure
from sentirule.languages import language_file, languages_with
from sentirule.rules.matcher import Matcher
from sentirule.rules.model import RuleModel, Weighting
from sentirule.rules.patterns import Patterns
from sentirule.rules.table import BUILT_IN, RuleTable
from sentirule.scoring.classes import Classes
from sentirule.text.language import get_language
from sentirule.text.language_check import LanguageGate
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens

LANGUAGES = languages_with("recipe.toml")
WEIGHTING = Weighting(smoothing=2.0, power=0.5, concession=0.45)
MIN_LEAN = 0.3  # the class log-ratio that a mined phrase must reach
# Weights in calibration. Neutral rows are scarce, and whole reviews outnumber sentences.
NEUTRAL_SHARE, REVIEW_SHARE = 1.6, 0.08


@dataclass
class Build:
    """`held_out` has each training row's class scores from a model that had not seen its fold."""

    model: RuleModel
    rows: pl.DataFrame
    held_out: np.ndarray


def build_model(language: str, leave_out: Collection[str] = ()) -> RuleModel:
    """A built-in model that has not learned from the named sources."""
    return build(language, training_rows(language, leave_out)).model


def build(code: str, rows: pl.DataFrame) -> Build:
    language = get_language(code)
    sizes = listed_sizes(language)
    tokens = Scanner(language, " ".join(sizes).split()).scan(rows["text"])
    rules = choose_rules(tokens, rows["subject"].rank("dense").to_numpy(), language, sizes)
    targets = rows["label"].replace_strict(LABELS, (-1, 0, 1)).to_numpy()
    rules, counts = _prune(rules, tokens, targets)
    design = Design(
        _match(rules.patterns, tokens), targets, rules.patterns.lengths() == 1, rules.sizes
    )
    kinds, folds = rows["kind"].to_numpy(), rows["fold"].to_numpy()
    weights, sentences = rows["weight"].to_numpy(), kinds == "sentence"

    signs, biases = fit_rules(design, weights, sentences)
    sums = np.empty((len(rows), len(biases)))
    for fold in range(N_FOLDS):
        trial, trial_biases = fit_rules(design, weights * (folds != fold), sentences)
        sums[folds == fold] = design.matches[folds == fold] @ trial + trial_biases
    # Stars say little of a title, and three of them do not mean that a review has no opinion.
    trusted = sentences + REVIEW_SHARE * ((kinds == "review") & (targets != 0))
    balance = weights * trusted * np.where(targets, 1, NEUTRAL_SHARE)
    slopes, baseline = fit_scores(sums, targets, balance)

    table = replace(
        RuleTable.of(rules.patterns.compact(), signs @ slopes, BUILT_IN),
        counts=counts * (counts.sum(axis=1, keepdims=True) >= MIN_TEXTS),
        class_sizes=np.bincount(targets + 1),
    )
    # Strong is what nearly every plainly positive or negative word of the lists weighs.
    plain = (rules.patterns.lengths() == 1) & (rules.sizes[:, :2].sum(axis=1) == 0.5)
    strong = float(np.quantile(np.abs(table.weights[plain, 2] - table.weights[plain, 0]), 0.1))
    model = RuleModel(
        Classes(np.array(LABELS), (0, 1, 2)),
        table,
        baseline + biases @ slopes,
        replace(WEIGHTING, strong=strong),
        language,
        LanguageGate.for_language(code),
    )
    return Build(model, rows, sums @ slopes + baseline)


def _match(patterns: Patterns, tokens: Tokens) -> csr_array:
    matches = Matcher(patterns, tokens.vocabulary).match(tokens)
    matrix = matches.to_sparse(len(patterns))
    matrix.data = WEIGHTING.strengths(matches, np.float32)
    return matrix


def _prune(rules: Rules, tokens: Tokens, targets: np.ndarray) -> tuple[Rules, np.ndarray]:
    """Without the mined phrases that few texts hold, and with each rule's texts by class."""
    found = _match(rules.patterns, tokens).sign()
    counts = (found.T @ np.eye(3)[targets + 1]).astype(np.int32)
    shares = (counts + 2) / counts.sum(axis=0)
    lean = np.abs(np.log(shares[:, 2] / shares[:, 0]))
    useful = (counts.sum(axis=1) >= MIN_TEXTS) & (lean >= MIN_LEAN)
    kept = np.flatnonzero(rules.listed | useful | (rules.patterns.lengths() == 1))
    return Rules(rules.patterns.take(kept), rules.listed[kept], rules.sizes[kept]), counts[kept]


def summary(built: Build) -> pl.DataFrame:
    """Held-out figures for each subject and kind of text."""
    lines = []
    for (subject, kind), part in built.rows.with_row_index().group_by("subject", "kind"):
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
    known = sorted({name for language in LANGUAGES for name in sources(language)})
    parser.add_argument("--leave-out", nargs="+", default=[], choices=known, metavar="SOURCE")
    parser.add_argument("--output", type=Path, help="a folder; by default the package's own")
    arguments = parser.parse_args()
    if not set(arguments.languages) <= set(LANGUAGES):
        parser.error(f"the languages are {' and '.join(LANGUAGES)}")
    if arguments.leave_out and not arguments.output:
        parser.error("--leave-out needs --output, so that the shipped models stay whole")
    for language in arguments.languages or LANGUAGES:
        built = build(language, training_rows(language, arguments.leave_out))
        path = language_file(language, "model.sentirule")
        if arguments.output:
            path = arguments.output / f"{language}.sentirule"
        path.parent.mkdir(parents=True, exist_ok=True)
        built.model.save(path)
        with pl.Config(tbl_rows=-1, float_precision=3, tbl_hide_column_data_types=True):
            print(summary(built))
        print(f"{path}: {len(built.model.table):,} rules, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
