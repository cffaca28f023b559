"""The tables of the RFF-RLS paper, on SemEval-2015. One row of data is one opinion.

The paper's accuracies (Figure 2) and error measures (Figure 3) have no table of their own, so they
are tables 6 and 7 here.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sentirule.errors import InputError, import_extra
from sentirule.evaluation.metrics import measure
from sentirule.kernel.fitting import fit_kernel
from sentirule.kernel.projection import Matrix
from sentirule.kernel.weights import Features
from sentirule.papers.datasets import locate
from sentirule.papers.results import Row, mean_and_std
from sentirule.papers.rff_rls_features import (
    PaperFeatures,
    count_features,
    load_tagger,
    rff_rls_pipeline,
)
from sentirule.papers.rff_rls_output import draw_accuracies, draw_errors, write_arff
from sentirule.progress import track
from sentirule.reviews.semeval import read_semeval
from sentirule.scoring.classes import Classes
from sentirule.scoring.folds import deal_folds
from sentirule.threads import thread_count

TABLES = (1, 2, 3, 4, 5, 6, 7)
DIMENSIONS = (500, 1000, 1500, 2000)
CLASSES = ("positive", "negative", "neutral")  # the paper's classes 1, 2 and 3
BY_ROW, BY_REVIEW, OFFICIAL = "folds by row", "folds by review", "official test"
FOLDS = 10
FILES = {
    "restaurants": ("ABSA-15_Restaurants_Train_Final.xml", "ABSA15_Restaurants_Test.xml"),
    "laptops": ("ABSA-15_Laptops_Train_Data.xml", "ABSA15_Laptops_Test.xml"),
}
_SOURCE = "https://alt.qcri.org/semeval2015/task12/"

# What the paper prints.
_COUNTS = {"restaurants": (1198, 404, 53), "laptops": (1103, 765, 404)}
_SHARES = {"restaurants": (0.7238, 0.2441, 0.032), "laptops": (0.4854, 0.3367, 0.1778)}
_FEATURE_LENGTHS = {"word": 14600, "tag": 37, "entity": 3}
# For each class: TPR (which is recall), FPR, precision and ROC area, in thousandths.
_CLASSWISE = {
    "tree": ((843, 456, 710, 765), (556, 173, 631, 771), (89, 12, 412, 580)),
    "k-NN": ((833, 495, 690, 752), (505, 129, 675, 776), (177, 41, 280, 602)),
    "Naive Bayes": ((704, 343, 731, 752), (538, 191, 600, 755), (291, 127, 173, 689)),
    "random forest": ((880, 471, 712, 821), (538, 95, 750, 852), (165, 37, 289, 679)),
    "SVM": ((833, 355, 756, 743), (653, 150, 698, 772), (152, 38, 267, 660)),
}
_CLASSWISE_COLUMNS = {4: {"tpr": 0, "fpr": 1}, 5: {"precision": 2, "recall": 0, "roc_area": 3}}


class Opinions:
    """One file's opinions: the sentence, review and class number of each."""

    def __init__(self, data: Path, name: str, seed: int) -> None:
        path = locate(data, f"semeval2015/{name}", _SOURCE)
        corpus, self.seed = read_semeval(path), seed
        rows = [(at, o.polarity) for at, o in corpus.opinions() if o.polarity in CLASSES]
        if len({polarity for _, polarity in rows}) < len(CLASSES):
            raise InputError(f"{path} lacks polarities. Get the gold file from {_SOURCE}.")
        self.texts = [corpus.sentences[at].text for at, _ in rows]
        self.reviews = np.array(corpus.review_numbers())[[at for at, _ in rows]]
        self.y = np.array([CLASSES.index(polarity) for _, polarity in rows])

    @cached_property
    def counts(self) -> list[Counter[str]]:
        return count_features(self.texts)

    @cached_property
    def features(self) -> PaperFeatures:
        """As in the paper, the stop list, which uses no labels, is made before the folds."""
        return PaperFeatures().fit_counts(self.counts)

    @cached_property
    def matrix(self) -> Matrix:
        return self.features.transform_counts(self.counts)

    def folds(self, protocol: str) -> np.ndarray:
        """The fold in which each row is tested."""
        groups = self.reviews if protocol == BY_REVIEW else np.arange(len(self.y))
        return deal_folds(groups, self.y, FOLDS, self.seed)

    def cross_predict(self, classifier: BaseEstimator, protocol: str) -> np.ndarray:
        folds, found = self.folds(protocol), np.empty((len(self.y), len(CLASSES)))
        for fold in range(FOLDS):
            out = folds == fold
            fitted = clone(classifier).fit(self.matrix[~out], self.y[~out])
            found[out] = _probabilities(fitted, self.matrix[out])
        return found

    def accuracy(self, scores: np.ndarray, protocol: str) -> tuple[float, float | None, float]:
        """The accuracy, its deviation over folds, and the accuracy of the commonest class."""
        right, majority = scores.argmax(axis=1) == self.y, np.bincount(self.y).max() / len(self.y)
        if protocol == OFFICIAL:
            return float(right.mean()), None, float(majority)
        folds = self.folds(protocol)
        by_fold = np.bincount(folds, right) / np.bincount(folds)
        return float(right.mean()), mean_and_std(by_fold.tolist())[1], float(majority)


def reproduce(
    data: Path, table: str | int | None = None, *, seed: int = 0, output: Path | None = None
) -> list[Row]:
    """The rows of one table, or of all. The folder `output` gets figures and ARFF files."""
    wanted = [number for number in TABLES if table is None or str(table) == str(number)]
    if not wanted:
        raise InputError(f"rff-rls has the tables {TABLES[0]} to {TABLES[-1]}; not {table}.")
    domains = {d: [Opinions(data, name, seed) for name in names] for d, names in FILES.items()}
    if output:
        import_extra("matplotlib", "papers")
    if output or wanted[-1] > 2:
        load_tagger()
    rows: list[Row] = []
    for domain, (train, test) in domains.items():
        rows += _data_rows(domain, train, 3 in wanted)
        if domain == "laptops" and {4, 5} & set(wanted):
            rows += _classwise_rows(test)
        if 6 in wanted:
            rows += _rls_rows(domain, train, test)
        if 7 in wanted:
            rows += _comparison_rows(domain, train, test)
        if output:
            names, labels = train.features.get_feature_names_out(), np.array(CLASSES)[train.y]
            write_arff(output / f"{domain}.arff", train.matrix, names, labels)
    places = {name: at for at, name in enumerate(dict.fromkeys(row.dataset for row in rows))}
    rows = sorted(
        (r for r in rows if r.table in wanted), key=lambda r: (r.table, places[r.dataset])
    )
    if output and 6 in wanted:
        draw_accuracies([r for r in rows if r.table == 6], DIMENSIONS, output / "figure2.png")
    if output and 7 in wanted:
        draw_errors([r for r in rows if r.table == 7], output / "figure3.png")
    return rows


def _data_rows(domain: str, train: Opinions, with_features: bool) -> Iterator[Row]:
    for at, count in enumerate(np.bincount(train.y).tolist()):
        paper = _COUNTS[domain][at]
        note = "" if paper == count else "misprinted in the paper"
        yield Row(1, domain, CLASSES[at], "opinions", paper, count, note=note)
        yield Row(2, domain, CLASSES[at], "share", _SHARES[domain][at], count / len(train.y))
    if with_features:
        kinds = [name.partition("=")[0] for name in train.features.get_feature_names_out()]
        for kind, paper in _FEATURE_LENGTHS.items():
            yield Row(3, domain, kind, "features", paper, kinds.count(kind))


def _rls_rows(domain: str, train: Opinions, test: Opinions) -> Iterator[Row]:
    unseen = train.features.transform_counts(test.counts)
    settings = list(product(("linear", "rbf"), DIMENSIONS))
    for kernel, size in track(settings, f"RLS on {domain}", len(settings)):
        _, fourier, rls = rff_rls_pipeline(size, kernel, train.seed)
        mapped = fourier.fit_transform(train.matrix)
        for protocol in (BY_ROW, BY_REVIEW):
            # With the folds as groups, the engine's held-out scores are those of ten refits.
            fit = fit_kernel(
                _rls_features(kernel, mapped),
                Classes(np.array(CLASSES)).targets[train.y],
                groups=train.folds(protocol),
                penalty=rls.alpha,
                gamma=rls.gamma,
                n_components=rls.n_components,
                seed=rls.random_state,
                validation_rows=len(mapped),
            )
            reported = 0.8 if (kernel, size) == ("rbf", 1500) else 0.79
            paper = reported if protocol == BY_ROW else None
            result = train.accuracy(fit.held_out, protocol)
            yield Row(
                6, f"{domain}, {protocol}", f"RLS {kernel}, D={size}", "accuracy", paper, *result
            )
        scores = fit.model.decision(_rls_features(kernel, fourier.transform(unseen)))
        result = test.accuracy(scores, OFFICIAL)
        yield Row(6, f"{domain}, {OFFICIAL}", f"RLS {kernel}, D={size}", "accuracy", None, *result)


def _rls_features(kernel: str, rows: np.ndarray) -> Features:
    return Features(dense=rows) if kernel == "linear" else Features(mapped=rows)


def _comparisons(seed: int) -> dict[str, BaseEstimator]:
    """scikit-learn's nearest to WEKA's J48, IBk, NaiveBayes, RandomForest and SMO."""
    return {
        "tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=seed),
        "k-NN": KNeighborsClassifier(1),
        "Naive Bayes": MultinomialNB(),
        "random forest": RandomForestClassifier(
            max_features="log2", n_jobs=thread_count(), random_state=seed
        ),
        "SVM": SVC(kernel="linear"),
    }


def _probabilities(fitted: BaseEstimator, matrix: Matrix) -> np.ndarray:
    if not isinstance(fitted, SVC):
        return fitted.predict_proba(matrix)
    votes = fitted.decision_function(matrix).clip(0)  # WEKA's SMO gives shares of votes too
    return votes / votes.sum(axis=1, keepdims=True)


def _classwise_rows(test: Opinions) -> Iterator[Row]:
    """The paper's rates fit the class sizes of the laptops' test file, so folds are made of it."""
    classifiers = _comparisons(test.seed)
    for method in track(classifiers, "Tables 4 and 5", len(classifiers)):
        found = test.cross_predict(classifiers[method], BY_ROW)
        metrics = measure(test.y, found.argmax(axis=1), range(len(CLASSES)))
        alarms = (metrics.predicted - metrics.confusion.diagonal()) / (
            metrics.rows - metrics.support
        )
        for at, name in enumerate(CLASSES):
            area = roc_auc_score(test.y == at, found[:, at])
            ours = metrics.recall[at], alarms[at], metrics.precision[at], area
            for table, columns in _CLASSWISE_COLUMNS.items():
                for metric, column in columns.items():
                    paper, dataset = _CLASSWISE[method][at][column] / 1000, f"laptops test, {name}"
                    yield Row(table, dataset, method, metric, paper, float(ours[column]))


def _comparison_rows(domain: str, train: Opinions, test: Opinions) -> Iterator[Row]:
    classifiers, unseen = _comparisons(train.seed), train.features.transform_counts(test.counts)
    runs = list(product((BY_ROW, BY_REVIEW, OFFICIAL), classifiers))
    for protocol, method in track(runs, f"Other classifiers on {domain}", len(runs)):
        if protocol == OFFICIAL:
            part, found = (
                test,
                _probabilities(classifiers[method].fit(train.matrix, train.y), unseen),
            )
        else:
            part, found = train, train.cross_predict(classifiers[method], protocol)
        dataset, errors = f"{domain}, {protocol}", found - np.eye(len(CLASSES))[part.y]
        yield Row(7, dataset, method, "accuracy", None, *part.accuracy(found, protocol))
        yield Row(7, dataset, method, "mae", None, float(np.abs(errors).mean()))
        yield Row(7, dataset, method, "rmse", None, float(np.sqrt(np.square(errors).mean())))
