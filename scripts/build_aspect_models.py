"""Build the shipped aspect models: python -m scripts.build_aspect_models [en] [es]

SENTIRULE_DATA names the data folder. No sentence of any test split is learned from.
"""

import re
import sys
from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from random import Random

import numpy as np

from scripts.aspect_background import NAME, build_background, listed_nouns, recipe
from scripts.corpora import SOURCES, data_folder, is_held_out, text_key
from sentirule.aspects.background import Background
from sentirule.aspects.model import AspectModel
from sentirule.aspects.training import Trainer, with_corpus_words
from sentirule.languages import language_file, languages_with
from sentirule.reviews.semeval import Corpus, Opinion, Sentence, read_semeval
from sentirule.text.language_check import LanguageCheck

LAPTOPS = ("laptops-2014", "laptops-2015")

# SemEval's categories are ENTITY#ATTRIBUTE. These parts mean the same whatever is reviewed.
GENERAL_CATEGORIES = {
    "PRICE": "price",
    "PRICES": "price",
    "SERVICE": "service",
    "SUPPORT": "service",
}
# Words of the labelled domains say little about other domains, so they are held back more than
# validation within those domains would choose.
_MEMORY = 0.42
_CAUTION = 1.25  # categories are found less surely in other domains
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


def _with_word(sentence: Sentence, old: Opinion, word: str, is_target: bool) -> Sentence:
    """The sentence with another word in one target's place."""
    assert old.span
    start, end = old.span
    shift = len(word) - (end - start)
    spans = [o.span for o in sentence.opinions if o.span and o.span != old.span]
    spans = [(a, b) if b <= start else (a + shift, b + shift) for a, b in spans]
    spans += [(start, end + shift)] * is_target
    text = sentence.text[:start] + word + sentence.text[end:]
    return Sentence(text, [Opinion(text[a:b], (a, b)) for a, b in spans])


def swapped_targets(sentences: list[Sentence], background: Background) -> list[Sentence]:
    """Copies with a target replaced by a noun of another domain, or by a name, which is none."""
    random, swapped_share = Random(0), recipe(background.language.code).swapped_share
    nouns = sorted(listed_nouns(background.language.code) & set(background.words))
    pairs = zip(background.words, background.usage[:, NAME], strict=True)
    names = [word for word, level in pairs if level >= _NAME_LEVEL and word.isalpha()]
    copies = []
    for sentence in sentences:
        targets = [o for o in sentence.opinions if o.span and o.span[0] and o.target.isalpha()]
        if not targets:
            continue
        old, draw = random.choice(targets), random.random()
        if draw < swapped_share:
            copies.append(_with_word(sentence, old, random.choice(nouns), True))
        elif draw > 0.88:  # half of these names are unknown words, and a few lack their capital
            name = random.choice(names) + "qx" * (draw > 0.94)
            copies.append(_with_word(sentence, old, name if draw < 0.91 else name.title(), False))
    return copies


def with_extra_targets(sentence: Sentence, pattern: str) -> Sentence:
    found = re.finditer(pattern, sentence.text, re.IGNORECASE)
    return replace(sentence, opinions=sentence.opinions + [Opinion(m[0], m.span()) for m in found])


def plain_mentions(sentences: list[Sentence], background: Background) -> list[Sentence]:
    """In a sentence that was judged to hold no opinion, each listed noun is a neutral mention."""
    nouns, labelled = listed_nouns(background.language.code), []
    for sentence in sentences:
        if not (sentence.opinions or sentence.out_of_scope):
            tokens = background.scanner.scan([sentence.text], spans=True)
            places = zip(
                tokens.word_lists()[0], tokens.starts.tolist(), tokens.ends.tolist(), strict=True
            )
            spans = [(start, end) for word, start, end in places if word in nouns]
            opinions = [Opinion(sentence.text[a:b], (a, b), None, "neutral") for a, b in spans]
            labelled.append(replace(sentence, opinions=opinions))
    return labelled


def build_model(
    language: str, leave_out: Collection[str] = (), background: Background | None = None
) -> AspectModel:
    """`leave_out` names labelled sources. The background learns from none of the SemEval files."""
    background, plan = background or build_background(language), recipe(language)
    sources = {n: read_source(language, n) for n in plan.polarity if n not in leave_out}

    def sentences(names: Collection[str]) -> list[tuple[str, Sentence]]:
        """Sources overlap, and the first to hold a sentence keeps it."""
        owners: dict[str, str] = {}
        pairs = ((name, sentence) for name in names for sentence in sources.get(name, ()))
        return [(n, s) for n, s in pairs if owners.setdefault(text_key(s.text), n) == n]

    judged = sentences(plan.polarity)
    pairs = sentences([*plan.kept_from_targets, *plan.targets])
    tagged = without_names([s for name, s in pairs if name in plan.targets], background)
    if plan.extra_targets:
        tagged = [with_extra_targets(sentence, plan.extra_targets) for sentence in tagged]
    tagged += swapped_targets(tagged, background)
    if plan.add_plain_mentions:
        plain = plain_mentions([sentence for _, sentence in judged], background)
        judged += [(judged[0][0], sentence) for sentence in plain]
    check = LanguageCheck.for_language(language)
    texts = [sentence.text for _, sentence in judged]
    background = with_corpus_words(background, texts)
    known = background.scanner.vocabulary.ids(check.words)
    background = background.with_words(list(dict.fromkeys(compress(check.words, known == 0))))

    categorised = Corpus([sentence for _, sentence in sentences(plan.categories)])
    categories, names = Trainer(background, categorised).fit_categories()
    assert categories
    categories = replace(categories, threshold=_CAUTION * categories.threshold)
    weights = np.array([plan.polarity[name] for name, _ in judged], float)
    trainer = Trainer(background, Corpus([sentence for _, sentence in judged]))
    polarity, classes = trainer.fit_polarity(categories, names, weights, plan.polarity_penalty)
    targets = Trainer(background, Corpus(tagged)).fit_targets(memory=_MEMORY)
    return AspectModel(background, check, classes, polarity, targets, categories, names, False)


if __name__ == "__main__":
    for code in sys.argv[1:] or languages_with("aspects-recipe.toml"):
        path = language_file(code, "aspects.sentirule")
        build_model(code).save(path)
        print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")
