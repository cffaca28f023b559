"""Word spaces learned from scanned texts: PPMI, LSA and word2vec."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sentirule.compiled import kernel
from sentirule.errors import InputError, import_extra
from sentirule.text.tokens import Tokens

METHODS = ("ppmi", "lsa", "word2vec")

# These bound the memory of the counted spaces, whatever the size of the corpus.
_MAX_WORDS = 30_000
_MAX_CONTEXTS = 2_000
_MAX_DOCUMENTS = 50_000


def build_space(
    tokens: Tokens, method: str, dimensions: int, window: int, min_count: int, seed: int
) -> tuple[list[str], np.ndarray]:
    """The words, commonest first, and their vectors."""
    if method not in METHODS:
        raise InputError(f"The method is one of {', '.join(METHODS)}; not {method!r}.")
    if min(dimensions, window, min_count) < 1:
        raise InputError("dimensions, window and min_count must be 1 or more.")
    counts = np.bincount(tokens.words, minlength=len(tokens.vocabulary))
    counts[0] = 0
    ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if len(ids) < 2:
        return [], np.empty((0, dimensions), np.float32)
    if method == "word2vec":
        # One worker, since several give a different space on every run.
        trained = import_extra("gensim.models", "papers").Word2Vec(
            tokens.word_lists(),
            vector_size=dimensions,
            window=window,
            min_count=min_count,
            seed=seed,
            workers=1,
        )
        return trained.wv.index_to_key, trained.wv.vectors
    ids = ids[:_MAX_WORDS]
    ranks = np.full(len(counts), len(ids), np.int32)
    ranks[ids] = np.arange(len(ids))
    if method == "ppmi":
        matrix = _ppmi(ranks[tokens.words], tokens.offsets, len(ids), window)
    else:
        sample = tokens.take(np.arange(0, len(tokens), len(tokens) // _MAX_DOCUMENTS + 1))
        matrix = _tf_idf(ranks[sample.words], sample.offsets, len(ids))
    size = min(dimensions, *matrix.shape)
    left, strengths, _ = randomized_svd(matrix, size, n_iter=3, random_state=seed)
    words = tokens.vocabulary.words
    return [words[number] for number in ids.tolist()], normalize(left * np.sqrt(strengths))


def _tf_idf(ranks: np.ndarray, offsets: np.ndarray, n_words: int) -> csr_array:
    """Words by documents."""
    ones = np.ones(len(ranks), np.float32)
    matrix = csr_array((ones, ranks, offsets), (len(offsets) - 1, n_words + 1))[:, :n_words]
    matrix.sum_duplicates()
    idf = 1 + np.log((1 + matrix.shape[0]) / (1 + np.bincount(matrix.indices, minlength=n_words)))
    matrix.data = ((1 + np.log(matrix.data)) * idf[matrix.indices]).astype(np.float32)
    return normalize(matrix).T


def _ppmi(ranks: np.ndarray, offsets: np.ndarray, n_words: int, window: int) -> csr_array:
    """Words by the commonest words: positive pointwise mutual information within the window."""
    together = np.zeros((n_words, min(n_words, _MAX_CONTEXTS)), np.float32)
    _count_pairs(ranks, offsets, window, together)
    matrix = csr_array(together)
    # The power stops rare contexts from dominating.
    contexts = together.sum(axis=0) ** 0.75
    expected = np.repeat(together.sum(axis=1), np.diff(matrix.indptr)) * contexts[matrix.indices]
    matrix.data = np.maximum(np.log(matrix.data * contexts.sum() / expected), 0)
    matrix.eliminate_zeros()
    return matrix


@kernel
def _count_pairs(ranks: np.ndarray, offsets: np.ndarray, window: int, together: np.ndarray) -> None:
    n_words, n_contexts = together.shape
    for text in range(len(offsets) - 1):
        first, stop = offsets[text], offsets[text + 1]
        for at in range(first, stop):
            for near in range(max(first, at - window), min(stop, at + window + 1)):
                if ranks[at] < n_words and ranks[near] < n_contexts and near != at:
                    together[ranks[at], ranks[near]] += 1 / abs(near - at)
