"""Build the shipped aspect models: python -m scripts.build_aspect_models [en] [es]

SENTIRULE_DATA names the data folder. No sentence of any test split is learned from.
"""

import sys
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from scripts.aspect_background import NAME, build_background
from scripts.corpora import SOURCES, data_folder, is_held_out, text_key
from sentirule.aspects.background import Background
from sentirule.aspects.model import AspectModel
from sentirule.aspects.training import Trainer, with_corpus_words
from sentirule.builtin.loading import DATA
from sentirule.io.semeval import Corpus, Opinion, Sentence, read_semeval
from sentirule.text.detection import LanguageGate

_SPANISH = ("restaurants-es", "restaurants-es-dev")
TARGETS = {"en": ("restaurants-2014", "laptops-2014", "mams-terms"), "es": _SPANISH}
CATEGORIES = {"en": ("restaurants-2015", "laptops-2015"), "es": _SPANISH}
# Each source's weight. MAMS chose its sentences for being hard, and nearly half is neutral.
POLARITY = {
    "en": {
        "restaurants-2015": 1,
        "laptops-2015": 1,
        "restaurants-2014": 1,
        "laptops-2014": 1,
        "mams-terms": 0.5,
    },
    "es": dict.fromkeys(_SPANISH, 1),
}
LAPTOPS = ("laptops-2014", "laptops-2015")

# SemEval's categories are ENTITY#ATTRIBUTE. These parts mean the same whatever is reviewed.
GENERAL_CATEGORIES = {
    "PRICE": "price",
    "PRICES": "price",
    "SERVICE": "service",
    "SUPPORT": "service",
}
_MEMORY = 0.5  # words of the labelled domains say little about other domains
_NAME_LEVEL = 38  # the usage of a word that has a capital half of the time


def read_source(language: str, name: str) -> list[Sentence]:
    """A source without held-out sentences, and with only the general categories."""

    def general(opinion: Opinion) -> Opinion:
        parts = (opinion.category or "").split("#")[::-1]
        return replace(
            opinion, category=next(filter(None, map(GENERAL_CATEGORIES.get, parts)), None)
        )

    return [
        replace(
            sentence,
            opinions=[
                general(opinion)
                for opinion in sentence.opinions
                if opinion.span or "#" in (opinion.category or "")
            ],
            review=sentence.review and f"{name}/{sentence.review}",
        )
        for sentence in read_semeval(data_folder() / SOURCES[language][name]).sentences
        if not is_held_out(sentence.text)
    ]


def without_names(sentences: list[Sentence], background: Background) -> list[Sentence]:
    """SemEval counts some brands, products and places as targets. A built-in model should not."""
    levels = dict(zip(background.words, background.usage[:, NAME].tolist(), strict=True))

    def is_name(sentence: Sentence, opinion: Opinion) -> bool:
        written = (opinion.target or "").split()
        if not written or not all(word[0].isupper() or word[0].isdigit() for word in written):
            return False
        words = background.scanner.scan([opinion.target]).word_lists()[0]
        return all(levels.get(word, 127) >= _NAME_LEVEL or word.isdigit() for word in words)

    return [replace(s, opinions=[o for o in s.opinions if not is_name(s, o)]) for s in sentences]


def build_model(
    language: str, leave_out: Collection[str] = (), background: Background | None = None
) -> AspectModel:
    """`leave_out` names labelled sources. The background learns from none of the SemEval files."""
    background = background or build_background(language)
    sources = {n: read_source(language, n) for n in POLARITY[language] if n not in leave_out}

    def sentences(names: Collection[str]) -> list[tuple[str, Sentence]]:
        """Sources overlap, and the first to hold a sentence keeps it."""
        owners: dict[str, str] = {}
        pairs = ((name, sentence) for name in names for sentence in sources.get(name, ()))
        return [(n, s) for n, s in pairs if owners.setdefault(text_key(s.text), n) == n]

    judged = sentences(POLARITY[language])
    tagged = without_names([s for _, s in sentences(TARGETS[language])], background)
    gate = LanguageGate.for_language(language)
    texts = [sentence.text for _, sentence in judged] + 2 * [*gate.native, *gate.foreign]
    background = with_corpus_words(background, texts)

    categorised = Corpus([sentence for _, sentence in sentences(CATEGORIES[language])])
    categories, names = Trainer(background, categorised).fit_categories()
    weights = np.array([POLARITY[language][name] for name, _ in judged], float)
    trainer = Trainer(background, Corpus([sentence for _, sentence in judged]))
    polarity, classes = trainer.fit_polarity(categories, names, weights)
    targets = Trainer(background, Corpus(tagged)).fit_targets(memory=_MEMORY)
    return AspectModel(background, gate, classes, polarity, targets, categories, names, False)


if __name__ == "__main__":
    for code in sys.argv[1:] or POLARITY:
        path = DATA / f"{code}-aspects.sentirule"
        build_model(code).save(path)
        print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")
