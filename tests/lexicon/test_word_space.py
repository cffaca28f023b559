import pytest

from sentirule.lexicon.word_space import shipped_space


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
