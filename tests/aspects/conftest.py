import random

import pytest

from sentirule import AspectAnalyzer
from sentirule.reviews.semeval import Corpus, Opinion, Sentence

THINGS = {"soup": "FOOD", "fish pie": "FOOD", "waiter": "SERVICE", "staff": "SERVICE"}
VERDICTS = {"positive": ["great", "lovely"], "negative": ["awful", "terrible"]}


def made_corpus(size, seed=0):
    """Sentences that judge two things each, and some that imply a price."""
    chance, sentences = random.Random(seed), []
    for number in range(size):
        text, opinions = "", []
        for joint, thing in zip(
            ["The ", ", and the "], chance.sample(list(THINGS), 2), strict=True
        ):
            polarity = chance.choice(list(VERDICTS))
            start = len(text + joint)
            text += f"{joint}{thing} was {chance.choice(VERDICTS[polarity])}"
            opinions.append(Opinion(thing, (start, start + len(thing)), THINGS[thing], polarity))
        if number % 5 == 0:
            text, opinions = "It is too expensive", [Opinion(None, None, "PRICE", "negative")]
        sentences.append(Sentence(f"{text}.", opinions, f"s{number}", f"r{number // 3}"))
    return Corpus(sentences)


@pytest.fixture(scope="session")
def corpus():
    return made_corpus(120)


@pytest.fixture(scope="session")
def unseen():
    return made_corpus(30, seed=1)


@pytest.fixture(scope="session")
def analyzer(corpus):
    return AspectAnalyzer().fit(corpus)
