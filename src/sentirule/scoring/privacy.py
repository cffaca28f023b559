"""What a saved model may hold of its training texts.

A word that only one text has may be a name or a login, and a run of digits a card or a phone
number. So a model keeps a word only if two texts have it or the package ships it anyway.
"""

import re
from functools import cache

import numpy as np

from sentirule.languages import read_toml
from sentirule.scoring.folds import FEW_DISTINCT, text_groups
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary
from sentirule.vectors.sentences import sentence_space

LEAST_TEXTS = 2
MOST_DIGITS = 4  # in a word or a phrase, which leaves room for "10 out of 10"
_STOCK_COPIES = 5
_DIGIT = re.compile(r"\d")


def separate_texts(groups: np.ndarray) -> np.ndarray:
    """Which rows count as texts of their own. Copies of a text do not, as a rule.

    The exception is a corpus of a few stock answers, each given many times.
    """
    _, firsts, members, copies = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    separate = (copies >= _STOCK_COPIES)[members] & (len(firsts) < FEW_DISTINCT)
    separate[firsts] = True
    return separate


def digit_counts(vocabulary: Vocabulary) -> np.ndarray:
    """How many digits each word has, in any script."""
    counts = np.zeros(len(vocabulary), np.int32)
    suspects = vocabulary.unlike_plain_words()
    counts[suspects] = [len(_DIGIT.findall(word)) for word in vocabulary.spell(suspects)]
    return counts


@cache
def shipped_vocabulary(code: str) -> Vocabulary:
    """The words that the package itself lists for a language."""
    space, common = sentence_space(code), read_toml(code, "common-words.toml").get("common", "")
    # In the order of a trainer's vocabulary, which makes the two quick to compare.
    return Scanner(code, [*(space.words if space else ()), *common.split()]).vocabulary


def shareable_words(tokens: Tokens, code: str) -> np.ndarray:
    """For each word of the tokens' vocabulary, whether a saved model may hold it."""
    from scipy.sparse import csr_array

    separate = tokens.take(np.flatnonzero(separate_texts(text_groups(tokens))))
    shape = len(separate), len(tokens.vocabulary)
    held = csr_array((np.ones(len(separate.words), bool), separate.words, separate.offsets), shape)
    held.sum_duplicates()
    shareable = np.bincount(held.indices, minlength=shape[1]) >= LEAST_TEXTS
    shareable |= shipped_vocabulary(code).ids(tokens.vocabulary) > 0
    return shareable & (digit_counts(tokens.vocabulary) <= MOST_DIGITS)
