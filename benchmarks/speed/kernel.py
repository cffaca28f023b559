"""The kernel engine against scikit-learn: fitting time, memory, and whole documents."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.harness import Bench, Result
from sentirule import KernelClassifier, RLSClassifier

COMPONENTS, GAMMA, PENALTY = 2000, 0.5, 1.0
COLUMNS, WORDS_A_ROW = 20_000, 20


def sparse_rows(rows: int) -> tuple[scipy.sparse.csr_matrix, np.ndarray]:
    """Rows like short texts, with words drawn by Zipf's law, in three classes."""
    random = np.random.default_rng(0)
    words = (COLUMNS ** random.random(rows * WORDS_A_ROW)).astype(np.int32)
    values = np.full(len(words), WORDS_A_ROW**-0.5)
    starts = np.arange(rows + 1, dtype=np.int32) * WORDS_A_ROW
    matrix = scipy.sparse.csr_matrix((values, words, starts), (rows, COLUMNS))
    matrix.sum_duplicates()
    return matrix, (matrix @ random.normal(size=(COLUMNS, 3))).argmax(axis=1)


def peak_megabytes(estimator, matrix, labels) -> float:
    """The most memory that NumPy and Python hold during a fit, beyond the input."""
    tracemalloc.start()
    estimator.fit(matrix, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def engine(bench: Bench) -> Iterator[Result]:
    components = min(COMPONENTS, bench.size(10**6) // 2)
    ours = RLSClassifier("rbf", PENALTY, GAMMA, components)
    sampler = RBFSampler(gamma=GAMMA, n_components=components, random_state=0)
    peer = make_pipeline(sampler, RidgeClassifier(PENALTY))
    matrix, labels = sparse_rows(bench.size(100_000))
    ours.fit(matrix[:50], labels[:50])
    seconds = bench.time(partial(ours.fit, matrix, labels), warm=False)
    for dtype, target in (("float64", 4), ("float32", 1)):
        theirs = bench.time(partial(peer.fit, matrix.astype(dtype), labels), warm=False)
        name = f"RBFSampler + RidgeClassifier, {dtype}"
        yield Result("Fit 100,000 sparse rows, D = 2000", seconds, name, theirs, target)
    small = peak_megabytes(ours, matrix, labels)
    large = peak_megabytes(ours, *sparse_rows(bench.size(1_000_000)))
    case = "Memory beyond the input to fit 1,000,000 sparse rows, D = 2000"
    yield Result(case, large, "the same fit on 100,000 rows", small, 0.9, "MB")


def documents(bench: Bench) -> Iterator[Result]:
    train, test = bench.imdb("train"), bench.imdb("test")
    texts, labels, unseen = (
        train["text"].to_list(),
        train["label"].to_numpy(),
        test["text"].to_list(),
    )
    ours = KernelClassifier(prior=None).fit(texts[:100], labels[:100])
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    peer, name = make_pipeline(words, RidgeClassifier()), "TF-IDF 1–2-grams + RidgeClassifier"
    fits = [bench.time(partial(model.fit, texts, labels), 1, warm=False) for model in (ours, peer)]
    truth, scores, accuracies = test["label"].to_numpy(), [], []
    for model in (ours, peer):
        accuracies.append(model.score(unseen, truth))
        scores.append(bench.time(partial(model.predict, unseen), 1, warm=False))
    note = "accuracy {:.3f} against {:.3f}; ours includes validation, and has no prior".format(
        *accuracies
    )
    yield Result(
        "KernelClassifier: train on 25,000 IMDB reviews", fits[0], name, fits[1], note=note
    )
    yield Result("KernelClassifier: score 25,000 IMDB reviews", scores[0], name, scores[1])


def run(bench: Bench) -> Iterator[Result]:
    yield from engine(bench)
    yield from documents(bench)
