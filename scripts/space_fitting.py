"""Word vectors whose sums point where an encoder's clause vectors do."""

import numpy as np
from scipy import sparse
from scipy.linalg import sqrtm

from sentirule.vectors.sentences import unit_rows

_RARITY = 0.001  # a word with this share of all tokens starts at half length
_STIFFNESS = 0.5  # how firmly a word is held to where it starts
_ROUNDS, _STEPS = 3, 12
_COMMON_WORDS = slice(150, 4000)  # without the commonest, which are grammar
_WELL_SEEN = 12  # clauses


def fit_table(
    counts: sparse.csr_array,
    targets: np.ndarray,
    alone: np.ndarray,
    lesson: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """`counts` is clauses by words, `targets` the clauses' vectors, and `alone` the words' own.

    What the fit does to well-seen words says where the rest should start. `lesson` holds the same
    from another language, as vectors alone and fitted, for one that has few clauses of its own.
    """
    seen = counts.sum(axis=0)
    damping = (_RARITY / (_RARITY + (seen - 1).clip(min=0) / seen.sum())).astype(np.float32)[
        :, None
    ]
    known = (seen >= _WELL_SEEN) & (damping[:, 0] > 0.5)
    table = start = (linear_map(*lesson, alone) if len(lesson[0]) else unit_rows(alone)) * damping
    scales = 1 / np.sqrt(counts.sum(axis=1).clip(min=1))
    for _ in range(_ROUNDS):
        scaled = sparse.csr_array(counts * scales[:, None], dtype=np.float32)
        table = start + _ridge(scaled, targets - scaled @ start, table - start, _STIFFNESS)
        # Only a sum's direction matters, so the next round takes each at its present length.
        scales = 1 / np.linalg.norm(counts @ table, axis=1).clip(min=0.3)
        inputs = np.concatenate([lesson[0], alone[known]])
        outputs = np.concatenate([lesson[1], table[known] / damping[known]])
        start = linear_map(inputs, outputs, alone) * damping
    return table


def spread_like(table: np.ndarray, model: np.ndarray) -> np.ndarray:
    """The least change that spreads a table's common words as widely as another's, and as long.

    A mapped encoder crowds words into half the directions, so that "room" would lie near "bed".
    """
    own, wanted = (unit_rows(each[_COMMON_WORDS]).astype(float) for each in (table, model))
    root = sqrtm(own.T @ own).real
    inverse = np.linalg.inv(root)
    spread = table @ (inverse @ sqrtm(root @ wanted.T @ wanted @ root).real @ inverse)
    lengths = [np.linalg.norm(each[_COMMON_WORDS], axis=1).mean() for each in (model, spread)]
    return (spread * lengths[0] / lengths[1]).astype(np.float32)


def linear_map(inputs: np.ndarray, outputs: np.ndarray, new: np.ndarray) -> np.ndarray:
    """What `new` becomes under the linear map that best turns `inputs` into `outputs`."""
    from sklearn.linear_model import Ridge

    return Ridge(alpha=0.1).fit(inputs, outputs).predict(new).astype(np.float32)


def _ridge(
    inputs: sparse.csr_array, targets: np.ndarray, guess: np.ndarray, penalty: float
) -> np.ndarray:
    """Conjugate gradients on all columns at once, since SciPy's takes one at a time."""
    transposed = sparse.csr_array(inputs.T)
    diagonal = ((transposed * transposed).sum(axis=1) + penalty)[:, None]
    residual = transposed @ (targets - inputs @ guess) - penalty * guess
    direction = residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in range(_STEPS):
        effect = transposed @ (inputs @ direction) + penalty * direction
        step = size / (direction * effect).sum(axis=0)
        guess, residual = guess + step * direction, residual - step * effect
        size, previous = (residual * residual / diagonal).sum(axis=0), size
        direction = residual / diagonal + size / previous * direction
    return guess
