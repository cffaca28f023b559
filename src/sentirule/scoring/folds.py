"""Which texts are the same, and folds that keep them together so that none is tested on itself."""

import numpy as np
from numpy.typing import ArrayLike

from sentirule.compiled import kernel
from sentirule.errors import InputError
from sentirule.text.buffers import Texts
from sentirule.text.detection import settle_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens

Seed = int | np.random.RandomState | None

FEW_DISTINCT = 30
_MIX = np.uint64(0x9E3779B97F4A7C15)
_PUNCTUATION = ("!", "?")  # the only marks that the scanner keeps as words


def as_seed(random_state: Seed) -> int:
    """One integer from any of scikit-learn's forms of `random_state`."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    if not isinstance(random_state, np.random.RandomState | None):
        raise InputError(f"random_state is a whole number or a RandomState, not {random_state!r}.")
    return int((random_state or np.random).randint(2**31 - 1))


def text_groups(texts: Texts) -> np.ndarray:
    """One number for each text, shared by texts that differ only in case or punctuation.

    `Tokens` may stand for the texts, if no word in them was left unknown.
    """
    if not isinstance(texts, Tokens):
        texts = Scanner(settle_language("auto", texts)).scan(texts)
    groups = np.empty(len(texts), np.uint64)
    skipped = texts.vocabulary.ids(_PUNCTUATION)
    _hash_texts(texts.words, texts.offsets, skipped[0], skipped[1], groups)
    return groups.view(np.int64)


@kernel
def _hash_texts(
    words: np.ndarray, offsets: np.ndarray, skipped: int, also_skipped: int, hashes: np.ndarray
) -> None:
    for text in range(len(hashes)):
        mixed = np.uint64(0)
        for at in range(offsets[text], offsets[text + 1]):
            if words[at] != skipped and words[at] != also_skipped:
                mixed = (mixed ^ mixed >> np.uint64(29) ^ np.uint64(words[at])) * _MIX
        hashes[text] = mixed


def deal_folds(groups: ArrayLike, labels: ArrayLike | None, k: int, seed: int = 0) -> np.ndarray:
    """Each row's fold, below `k`. No group is split, and each label is spread evenly.

    scikit-learn's StratifiedGroupKFold weighs every group against every fold in Python, which
    takes longer than fitting does when nearly every row is a group.
    """
    _, first, members, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    classes = 0 * first if labels is None else np.unique(labels, return_inverse=True)[1][first]
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    dealt = np.empty(len(sizes), np.int64)
    dealt[np.lexsort((shuffled, -sizes, classes))] = np.arange(len(sizes)) % k
    return dealt[members]


def tuning_folds(groups: np.ndarray, labels: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    """Folds within one fit. With few distinct texts, holding one out would hold out a class."""
    is_few = np.count_nonzero(np.diff(np.sort(groups))) + 1 < FEW_DISTINCT
    return deal_folds(np.arange(len(groups)) if is_few else groups, labels, k, seed)


def grouped_folds(
    groups: ArrayLike, labels: ArrayLike, k: int, seed: int = 0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The (train, test) row indexes of `k` folds, which suit scikit-learn's `cv=`."""
    if not 2 <= k <= (distinct := len(np.unique(groups))):
        raise InputError(
            f"Cross-validation needs 2 folds or more, and no more than there are different texts "
            f"({distinct:,}); it was asked for {k}."
        )
    folds = deal_folds(groups, labels, k, seed)
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(k)]
