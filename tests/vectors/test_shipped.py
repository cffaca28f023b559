import numpy as np
import pytest

from sentirule.languages import language_file
from sentirule.lexicon.word_lists import spell
from sentirule.vectors.shipped import shipped_space


@pytest.mark.parametrize(("language", "megabytes"), [("en", 3.5), ("es", 2)])
def test_spaces_are_small_and_spelled_as_the_scanner_spells(language, megabytes):
    space = shipped_space(language)
    assert language_file(language, "space.safetensors").stat().st_size <= megabytes * 1e6
    # A word that the scanner rewrites is never looked up, so it only wastes its row.
    assert len(set(space.words) - set(spell(space.words, language))) < 30
    assert np.allclose(np.linalg.norm(space.vectors, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("language", "word", "synonym", "antonym"),
    [
        ("en", "dreadful", "terrible", "wonderful"),
        ("en", "comfortable", "cozy", "uncomfortable"),
        ("en", "useless", "worthless", "useful"),
        ("es", "agradable", "acogedor", "desagradable"),
    ],
)
def test_antonyms_lie_far_apart(language, word, synonym, antonym):
    space = shipped_space(language)
    own, near, far = (space.vectors[space.words.index(w)] for w in (word, synonym, antonym))
    assert own @ near > own @ far + 0.5


def test_other_languages_have_none():
    assert shipped_space("fi") is None
