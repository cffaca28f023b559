"""SemEval's official measures, with intervals from resampling whole reviews."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.stats import bootstrap

from sentirule.aspects.labelling import label_corpus, with_opinions
from sentirule.aspects.mentions import CONFLICT
from sentirule.aspects.model import AspectModel
from sentirule.errors import InputError
from sentirule.evaluation.metrics import measure
from sentirule.io.names import listing
from sentirule.reviews.semeval import Corpus, Opinion

_RESAMPLES, _BATCH = 1000, 50

Measure = dict[str, float]


def evaluate(model: AspectModel, gold: Corpus) -> dict[str, Measure]:
    """Run a model on labelled sentences. See `compare`.

    Targets and categories are measured only if the model looks for those of the file.
    """
    classes = model.classes_.tolist()
    polarities = {o.polarity for _, o in gold.opinions() if o.polarity} - {CONFLICT}
    if polarities and polarities.isdisjoint(classes):
        raise InputError(
            f"The file's polarities are {listing(sorted(polarities))}, and the model's are "
            f"{listing(classes)}. Write them as the model does."
        )
    categories = {o.category for _, o in gold.opinions() if o.category}
    has_categories = categories & set(model.category_names)
    for kind, own, known in (
        ("polarities", polarities, classes),
        ("categories", categories if has_categories else set(), model.category_names),
    ):
        if lacking := sorted(own.difference(known)):
            logging.getLogger("sentirule").info(
                f"The model lacks these {kind}, which count as misses: {listing(lacking)}."
            )
    both = label_corpus(model, gold, given=[True, False])
    results = compare(gold, *(with_opinions(gold, columns) for columns in both))
    unknown = ["target_f1"] * (not model.targets) + ["category_f1"] * (not has_categories)
    if not (model.targets and model.paired and has_categories):
        unknown.append("pair_f1")
    results = {name: result for name, result in results.items() if name not in unknown}
    if not results:
        raise InputError("There is nothing to measure. Give a file whose opinions have polarities.")
    return results


def compare(gold: Corpus, judged: Corpus, found: Corpus) -> dict[str, Measure]:
    """Each measure that `gold` allows, as its `value` and the `low` and `high` of a 95% interval.

    `judged` has gold's opinions with predicted polarities, and `found` has opinions found from the
    text alone. Out-of-scope sentences are skipped. F1 is micro-averaged over each sentence's
    distinct categories, exact target offsets (NULL targets aside) or pairs of both.
    """
    sentences = [replace(s, opinions=[]) if s.out_of_scope else s for s in gold.sentences]
    gold, reviews = Corpus(sentences, gold.dialect), np.array(gold.review_numbers())
    opinions = [opinion for _, opinion in gold.opinions()]

    def accuracy(wanted: set[Opinion]) -> Measure | None:
        rows = [
            (at, true.polarity, guess.polarity)
            for at, (sentence, other) in enumerate(zip(sentences, judged.sentences, strict=True))
            for true, guess in zip(sentence.opinions, other.opinions, strict=False)
            if true.polarity and true in wanted
        ]
        if not rows:
            return None
        places, truth, guesses = map(np.array, zip(*rows, strict=True))
        metrics = measure(truth, guesses)
        return _interval(reviews[places], truth == guesses, np.ones(len(rows))) | {
            "count": len(rows),
            "macro_f1": metrics.macro_f1,
            "majority": metrics.majority.accuracy,
        }

    def f1(key: Callable[[Opinion], object]) -> Measure | None:
        counts = np.zeros((len(sentences), 3))
        for row, sentence, other in zip(counts, sentences, found.sentences, strict=True):
            if not sentence.out_of_scope:
                true, guessed = (set(map(key, s.opinions)) - {None} for s in (sentence, other))
                row[:] = len(true & guessed), len(true), len(guessed)
        right, true, guessed = counts.sum(axis=0).tolist()
        if not true:
            return None
        return _interval(reviews, 2 * counts[:, 0], counts[:, 1:].sum(axis=1)) | {
            "count": int(true),
            "precision": right / max(guessed, 1),
            "recall": right / true,
        }

    # SemEval-2014 lists terms and categories apart, and scores each list on its own.
    has_pairs = any(o.span and o.category for o in opinions)
    lists = {"polarity_accuracy": set(opinions)}
    if not has_pairs and any(o.category for o in opinions) and any(o.span for o in opinions):
        lists = {
            "polarity_accuracy": {o for o in opinions if o.span},
            "category_polarity_accuracy": {o for o in opinions if not o.span},
        }
    results = {}
    for name, listed in lists.items():
        results[name] = accuracy(decided := {o for o in listed if o.polarity != CONFLICT})
        if decided != listed:
            results[f"{name}_with_conflict"] = accuracy(listed)
    results["category_f1"] = f1(lambda o: o.category)
    results["target_f1"] = f1(lambda o: o.span)
    if has_pairs:
        results["pair_f1"] = f1(lambda o: o.category and (o.category, o.span))
    return {name: result for name, result in results.items() if result}


def _interval(reviews: np.ndarray, above: np.ndarray, below: np.ndarray) -> Measure:
    """The ratio of two sums, and its range over resampled reviews."""
    members = np.unique(reviews, return_inverse=True)[1]
    sums = [np.bincount(members, part) for part in (above, below)]

    def ratio(above: np.ndarray, below: np.ndarray, axis: int = -1) -> np.ndarray:
        return above.sum(axis) / np.maximum(below.sum(axis), 1)

    low = high = value = float(ratio(sums[0], sums[1]))
    if len(sums[0]) > 1:
        options = {"n_resamples": _RESAMPLES, "batch": _BATCH, "method": "percentile", "rng": 0}
        low, high = map(float, bootstrap(sums, ratio, paired=True, **options).confidence_interval)
    return {"value": value, "low": low, "high": high}
