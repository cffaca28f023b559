"""Cross-validation folds that keep repeated texts together, so that none is tested on itself."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from sentirule.errors import InputError

_DECORATION = re.compile(r"[\s!-/:-@\[-`{-~¡¿‘’“”…]+")


def text_groups(texts: Iterable[str]) -> np.ndarray:
    """One number for each text, shared by texts that differ only in case, spaces or punctuation."""

    def digest(text: str) -> bytes:
        folded = unicodedata.normalize("NFKC", text).casefold()
        key = (_DECORATION.sub("", folded) or folded).encode(errors="surrogatepass")
        return hashlib.blake2b(key, digest_size=8).digest()

    return np.frombuffer(b"".join(map(digest, texts)), np.int64)


def grouped_folds(
    groups: Any, labels: Any, k: int, seed: int = 0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The (train, test) row indexes of `k` stratified folds, none of which splits a group.

    The result suits scikit-learn's `cv=`. Its own StratifiedGroupKFold weighs every group against
    every fold in Python, which takes longer than fitting does when nearly every row is a group.
    """
    _, first, members, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    if not 2 <= k <= len(sizes):
        raise InputError(
            f"Cross-validation needs 2 folds or more, and no more than there are different texts "
            f"({len(sizes):,}); it was asked for {k}."
        )
    classes = np.unique(labels, return_inverse=True)[1][first]
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    dealt = np.empty(len(sizes), np.int64)
    dealt[np.lexsort((shuffled, -sizes, classes))] = np.arange(len(sizes)) % k
    folds = dealt[members]
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(k)]
