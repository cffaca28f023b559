"""The sentence space with polarity added, for comparing single words."""

from functools import cache

import numpy as np

from sentirule.lexicon.word_lists import WordLists, shipped_word_lists
from sentirule.vectors.sentences import sentence_space, unit_rows
from sentirule.vectors.space import WordVectors

_POLARITY_WEIGHT = 1.5  # beside the meaning, whose length is 1


@cache
def shipped_space(code: str) -> WordVectors | None:
    """A language's words, from common to rare, with vectors of length 1.

    Column 0 is a word's polarity in the word lists, because the sentence space alone puts
    opposites side by side. The other columns follow in order of importance.
    """
    if (space := sentence_space(code)) is None:
        return None
    listed = (shipped_word_lists(code) or WordLists()).polarities
    polarities = np.array([listed.get(word, 0) for word in space.words], np.float32)
    vectors = np.column_stack([_POLARITY_WEIGHT * polarities, unit_rows(space.vectors)])
    return WordVectors(space.words, unit_rows(vectors))
