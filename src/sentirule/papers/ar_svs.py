"""The tables of the AR-SVS paper, under its protocol: ten random holdouts of 70 to 30."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.model_selection import ShuffleSplit

from sentirule.classifiers.lexicon import LexiconClassifier
from sentirule.classifiers.rule import RuleClassifier
from sentirule.errors import InputError, import_extra
from sentirule.evaluation.metrics import Metrics, measure
from sentirule.mining.class_rules import mine_rules
from sentirule.papers import ar_svs_figures as figures
from sentirule.papers.datasets import (
    ORIENTATIONS,
    Dataset,
    MissingDataError,
    load_amazon_domain,
    load_paper_reviews,
)
from sentirule.papers.graph import rule_graph, save_graph
from sentirule.papers.hybrid import HybridClassifier
from sentirule.papers.presets import LsaFeatures, top_classifier
from sentirule.papers.rbs import RuleBasedScoring
from sentirule.papers.results import Row, mean_and_std
from sentirule.progress import track
from sentirule.rules.extension import extend_rules
from sentirule.text.stemming import ContentWords
from sentirule.vectors.space import WordVectors

TABLES = (2, 3, 4, 5, 6, 8, 9)
DEFAULT_MODEL = "sentirule default"
HOLDOUTS = 10

_log = logging.getLogger("sentirule")


def reproduce(
    data: Path, table: str | int | None = None, *, seed: int = 0, output: Path | None = None
) -> list[Row]:
    """The rows of one table, or of all. Table 8 also draws Figure 3 in the folder `output`."""
    wanted = [number for number in TABLES if table is None or str(table) == str(number)]
    if not wanted:
        raise InputError(f"ar-svs has the tables {', '.join(map(str, TABLES))}; not {table}.")
    # Everything that can be missing is looked for before any work.
    if set(wanted) - {4, 5, 6}:
        import_extra("gensim", "papers")
    reviews = {n: load_paper_reviews(data, n) for n in (2, 3, 5) if wanted != [9]}
    domains = _load_domains(data) if 9 in wanted else {}
    experiments = {n: Experiment(reviews[n], "es", figures.thresholds(n), seed) for n in reviews}
    rows: list[Row] = []
    for number in wanted:
        if number == 8:
            rows += _example_rules(reviews[2], seed, output)
        elif number == 9:
            for name, dataset in domains.items():
                experiment = Experiment(dataset, "en", figures.thresholds(name), seed)
                reported = zip(figures.DOMAIN_METHODS, figures.DOMAINS[name], strict=True)
                rows += experiment.rows(9, name, {m: (value,) for m, value in reported}, 1)
        else:
            classes = figures.CLASSES[number]
            rows += experiments[classes].rows(
                number, "paper-reviews", figures.PAPER_REVIEWS[number]
            )
    return rows


def _load_domains(data: Path) -> dict[str, Dataset]:
    domains, missing = {}, []
    for name in figures.DOMAINS:
        try:
            domains[name] = load_amazon_domain(data, name)
        except MissingDataError as error:
            missing.append(error)
    if not domains:
        raise missing[0]
    for problem in missing:
        _log.warning("Table 9 leaves out a domain. %s", problem)
    return domains


class Experiment:
    """The holdouts of one data set. Each method is run once, however many tables show it."""

    def __init__(
        self, dataset: Dataset, language: str, thresholds: dict[str, Any], seed: int
    ) -> None:
        self.dataset, self.language, self.thresholds, self.seed = (
            dataset,
            language,
            thresholds,
            seed,
        )
        splits = ShuffleSplit(HOLDOUTS, test_size=0.3, random_state=seed).split(dataset.labels)
        self.holdouts = [Holdout(self, train, test) for train, test in splits]

    def run(self, methods: Iterable[str], title: str = "Holdouts") -> dict[str, list[Metrics]]:
        methods = list(methods)
        for holdout in track(self.holdouts, title, len(self.holdouts)):
            for method in methods:
                if method not in holdout.results:
                    holdout.results[method] = measure(holdout.truth, holdout.predict(method))
        return {
            method: [holdout.results[method] for holdout in self.holdouts] for method in methods
        }

    def rows(
        self, table: int, name: str, reported: dict[str, tuple[float, ...]], n_metrics: int = 4
    ) -> Iterator[Row]:
        results = self.run([*reported, DEFAULT_MODEL], f"Table {table}, {name}")
        for method, runs in results.items():
            for at, metric in enumerate(figures.METRICS[:n_metrics]):
                paper = reported[method][at] if reported.get(method) else None
                ours, std = mean_and_std([_weighted(run, metric) for run in runs])
                majority, _ = mean_and_std([_weighted(run.majority, metric) for run in runs])
                yield Row(
                    table, name, method, metric, paper, ours, std, majority, self.dataset.note
                )


def _weighted(metrics: Metrics, name: str) -> float:
    """Classes count by their size: the paper's recall equals its accuracy, as it does then."""
    if name == "accuracy":
        return metrics.accuracy
    return float(np.average(getattr(metrics, name), weights=metrics.support))


class Holdout:
    """One split. Everything, word2vec included, is fitted on its training part alone."""

    def __init__(self, experiment: Experiment, train: np.ndarray, test: np.ndarray) -> None:
        texts, labels, _ = experiment.dataset
        self.texts, self.labels = texts[train].tolist(), labels[train]
        self.unseen, self.truth = texts[test].tolist(), labels[test]
        self.language, self.thresholds = experiment.language, experiment.thresholds
        self.common: dict[str, Any] = {"language": self.language, "random_state": experiment.seed}
        self.results: dict[str, Metrics] = {}
        self._features: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def predict(self, method: str) -> np.ndarray:
        model: BaseEstimator
        if method == DEFAULT_MODEL:
            order = [label for label in ORIENTATIONS if label in self.labels]
            model = RuleClassifier(ordered=order if len(order) > 2 else None, **self.common)
        elif method == "Score":
            model = LexiconClassifier(self.language, negation="sentence")
        elif method in ("HS-SVM", "EHS-SVM"):
            features = self._rbs("B") if method == "EHS-SVM" else None
            model = HybridClassifier(method.lower(), features=features, **self.common)
        else:
            representation, top = method.split()
            seen, unseen = self.features(representation)
            model = top_classifier(top.lower(), self.common["random_state"])
            return model.fit(seen, self.labels).predict(unseen)
        return model.fit(self.texts, self.labels).predict(self.unseen)

    def features(self, representation: str) -> tuple[np.ndarray, np.ndarray]:
        if representation not in self._features:
            variant = representation.removeprefix("RBS-")
            step = LsaFeatures(**self.common) if variant == representation else self._rbs(variant)
            seen = step.fit_transform(self.texts, self.labels)
            self._features[representation] = seen, step.transform(self.unseen)
        return self._features[representation]

    def _rbs(self, variant: str) -> RuleBasedScoring:
        vectors = self.vectors if "X" in variant else "word2vec"
        return RuleBasedScoring(variant, vectors=vectors, **self.thresholds, **self.common)

    @cached_property
    def vectors(self) -> WordVectors:
        words = ContentWords(self.language, stem=True, negation=False)
        tokens = words.scan(self.texts, remember=True)
        return WordVectors.from_tokens(tokens, "word2vec", random_state=self.common["random_state"])


def _example_rules(dataset: Dataset, seed: int, output: Path | None) -> Iterator[Row]:
    """The support that we find for each of the paper's four rules, and the rules it extends to."""
    words = ContentWords("es", stem=True, negation=False)
    tokens = words.scan(dataset.texts, remember=True)
    vectors = WordVectors.from_tokens(tokens, "word2vec", random_state=seed)
    mined = mine_rules(tokens, dataset.labels, 0.2, min_adsup=0.05, max_length=None)
    documents = list(map(set, tokens.word_lists()))
    examples = []
    for written, label in figures.EXAMPLE_RULES:
        left = sorted(words.scan([written]).word_lists()[0])
        holds = np.array([document.issuperset(left) for document in documents])
        support = float(holds[dataset.labels == label].mean())
        examples.append({"antecedent": left, "consequent": label, "support": support})
        found = (left, label) in mined.select("antecedent", "consequent").rows()
        extended = extend_rules(examples[-1:], vectors)["antecedent"].list.first()
        note = f"{'mined' if found else 'below the thresholds'}; extends to {', '.join(extended)}"
        rule = f"{' + '.join(written.split())} → {label}"
        yield Row(8, "paper-reviews", rule, "support", None, support, note=note)
    if output:
        graph = rule_graph(pl.DataFrame(examples), vectors)
        for suffix in ("png", "graphml"):
            save_graph(graph, output / f"ar-svs-figure3.{suffix}")
