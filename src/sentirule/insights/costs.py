"""Stars lost: a regression of the rating on all problems at once, within groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import stdtrit

MIN_GROUP = 5
_LEAST_RATED = 20
_FLOOR_STARS = 2.0
_BLOCK_ROWS = 20_000


@dataclass
class Effects:
    """The difference in stars that goes with each topic, and half of its 95% interval.

    Both are NaN if there are too few reviews, or if the groups alone foretell the topic. Topics
    that always come together share their effect evenly.
    """

    sizes: np.ndarray
    margins: np.ndarray


def is_rated(stars: pl.Series) -> bool:
    """Whether there are enough ratings, and different ones, to learn from."""
    return stars.count() >= _LEAST_RATED and stars.drop_nulls().n_unique() > 1


def pool_small(groups: np.ndarray) -> np.ndarray:
    """Group numbers from 0, with the groups too small to stand alone as one."""
    large = np.bincount(groups)[groups] >= MIN_GROUP
    return np.unique(np.where(large, groups, -1), return_inverse=True)[1]


def pool_floored(groups: np.ndarray, stars: np.ndarray, complaining: np.ndarray) -> np.ndarray:
    """Group numbers, with the complaints of groups near one star moved to the largest other group.

    Where everyone gives one star, no problem could lower a rating, however much it is to blame.
    """
    groups = pool_small(groups)
    sizes = np.bincount(groups)
    floored = np.bincount(groups, stars) < _FLOOR_STARS * sizes
    if floored.all():
        return groups
    return np.where(floored[groups] & complaining, (sizes * ~floored).argmax(), groups)


def within(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Values less their group's mean."""
    return values - (np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups]


def estimate_effects(
    mentioned: Any, stars: np.ndarray, groups: np.ndarray, lengths: np.ndarray
) -> Effects:
    """`mentioned` is a sparse 0/1 matrix of reviews by topics.

    Long reviews mention more of everything, so length is held equal too. Errors are HC3, which
    stays honest for rare topics and for ratings that bunch at the ends of the scale.
    """
    groups = pool_small(groups)
    size, n_topics = mentioned.shape
    design = sparse.hstack([mentioned, np.log1p(lengths)[:, None]], format="csr", dtype=float)
    members = np.bincount(groups)
    averaging = sparse.csr_array((1 / members[groups], (groups, np.arange(size))))
    means = (averaging @ design).toarray()
    gram = (design.T @ design).toarray() - means.T @ (means * members[:, None])
    inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True)
    centred = within(stars, groups)
    sizes = inverse @ (design.T @ centred)
    freedom = size - len(members) - n_topics - 1

    variances, squares = np.zeros(n_topics + 1), 0.0
    for start in range(0, size, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = design[rows].toarray() - means[groups[rows]]
        influence = block @ inverse
        leverage = np.einsum("ij,ij->i", influence, block) + 1 / members[groups[rows]]
        residuals = centred[rows] - block @ sizes
        variances += (residuals / np.maximum(1 - leverage, 0.05)) ** 2 @ influence**2
        squares += residuals @ residuals

    # A handful of reviews that happen to agree must not pass for certainty.
    counts = np.append(mentioned.sum(axis=0), size)
    pooled = np.maximum(inverse.diagonal(), 0) * squares / max(freedom, 1)
    variances = np.maximum(variances, (counts * variances + 10 * pooled) / (counts + 10))
    margins = stdtrit(np.clip(counts + 9, 1, max(freedom, 1)), 0.975) * np.sqrt(variances)
    known = (gram.diagonal() > 1e-6) & (freedom >= 5)
    return Effects(*(np.where(known, values, np.nan)[:-1] for values in (sizes, margins)))
