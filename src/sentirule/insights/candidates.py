"""Mining the phrases that have the shape of a concrete complaint, or of concrete praise."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sentirule.insights.nouns import Nouns, Sample, subject_similarity
from sentirule.insights.topics import PRAISE, PROBLEM
from sentirule.insights.wording import View, entries
from sentirule.lexicon.word_lists import shipped_word_lists
from sentirule.rules.counting import frequent_phrases
from sentirule.rules.patterns import token_codes
from sentirule.text.flags import NEGATED

SIGNS = {PROBLEM: -1, PRAISE: 1}
# Standard errors by which a phrase must be tied to the ratings. The less its shape says, the more.
SHAPED, LOOSE = 2.0, 4.0
_MOST_PHRASES = 200_000
_SAME_WORD = 0.8


@dataclass
class WordClasses:
    """Arrays over the reader's stems. `spellings` has the id of each one's commonest word."""

    counts: np.ndarray
    spellings: np.ndarray
    polarity: np.ndarray
    content: np.ndarray  # no stop word, name, verdict or vague word
    noun: np.ndarray
    subject: np.ndarray  # the head of an aspect term
    link: np.ndarray  # a stop word


@dataclass
class Candidate:
    """Phrases that say one thing. `subject` is the stem of the aspect that they judge, or 0."""

    phrases: list[tuple[int, ...]]
    least_z: float
    subject: int


def classify_words(sample: Sample, nouns: Nouns) -> WordClasses:
    reader, wording = sample.reader, sample.reader.wording
    general = reader.stems_in("vague", "verdicts")
    terms = reader.spell(nouns.terms)
    words, stem_ids, size = reader.vocabulary.words, reader.stem_ids, len(reader.stems)
    counts = np.bincount(sample.tokens.words, minlength=len(words))
    totals = np.bincount(stem_ids, counts, size)

    def mostly(values: np.ndarray) -> np.ndarray:
        return np.bincount(stem_ids, counts * values, size) / np.maximum(totals, 1)

    def by_singular(mask: np.ndarray) -> np.ndarray:
        return mostly(np.append(mask, False)[np.minimum(reader.singular_ids, len(mask))]) > 0.5

    sizes = shipped_word_lists(wording.language).sizes
    link = mostly(np.array([word in wording.stop_words for word in words])) > 0.5
    plain = np.array([len(word) > 2 and word.isalpha() for word in words])
    plain &= wording.scanner.roles_of(np.arange(len(words))) == 0
    content = (mostly(plain) > 0.5) & ~link & ~by_singular(nouns.is_name)
    content[general] = False
    noun, subject = by_singular(nouns.is_noun), np.zeros(size, np.bool_)
    subject[terms.words] = True
    spellings = np.zeros(size, np.int64)
    by_count = np.argsort(counts, kind="stable")
    spellings[stem_ids[by_count]] = by_count
    polarity = mostly(np.array([sizes.get(word, 0.0) for word in words]))
    return WordClasses(totals, spellings, polarity, content, noun, subject & noun & content, link)


def mine_phrases(view: View, min_count: int) -> np.ndarray:
    """Rows of three codes. None begins inside a negation."""
    tokens = view.tokens
    phrases = frequent_phrases(lambda: [tokens], len(tokens.words), min_count, _MOST_PHRASES)
    return phrases[phrases[:, 0] & NEGATED == 0]


def shaped_candidates(
    sample: Sample, classes: WordClasses, phrases: np.ndarray, kind: str
) -> list[Candidate]:
    """Frames ("too small"), judged aspects ("poor sound") and other statements ("hinge sags")."""
    reader, sign = sample.reader, SIGNS[kind]
    frames = reader.spell(entries(reader.wording.data["frames"][kind]))
    words = phrases >> 1
    is_pair = words[:, 2] == 0
    first, middle, last = words[:, 0], words[:, 1], np.where(is_pair, words[:, 1], words[:, 2])
    content, leaning = classes.content, sign * classes.polarity
    found: dict[tuple[int, ...], Candidate] = {}

    def add(rows: np.ndarray, keys: tuple[np.ndarray, ...], z: float, subjects: np.ndarray) -> None:
        for row in np.flatnonzero(rows).tolist():
            key = tuple(sorted(int(part[row]) for part in keys))
            candidate = found.setdefault(key, Candidate([], z, int(subjects[row])))
            candidate.phrases.append(tuple(code for code in phrases[row].tolist() if code))

    nothing, codes = np.zeros_like(first), token_codes(frames)
    for start, stop in zip(frames.offsets[:-1], frames.offsets[1:], strict=True):
        size = stop - start
        fits = (phrases[:, :size] == codes[start:stop]).all(axis=1) & (is_pair == (size == 1))
        fits &= content[last] & (size < 3)
        denies = fits & (phrases[:, 1] & NEGATED > 0)
        # "not good" is a verdict, and "not noisy" no complaint.
        add(denies & (np.abs(leaning[last]) < 0.2), (first, last), LOOSE - 1, nothing)
        add(fits & ~denies, (first, last), SHAPED + 0.5, nothing)

    plain = (phrases & NEGATED == 0).all(axis=1)
    verdict = reader.stems_in("verdicts")[0 if kind == PROBLEM else 1]
    opinion = content & ~classes.noun & (leaning > 0.2) & (leaning < 0.75)
    opinion[verdict] = True
    for subject, word in ((first, last), (last, first)):
        judged = plain & is_pair & classes.subject[subject] & opinion[word]
        add(judged, (subject, word), SHAPED, subject)
    stated = plain & content[first] & content[last] & (is_pair | classes.link[middle])
    stated &= ~(classes.noun[first] & classes.noun[last]) & (first != last)
    stated &= (np.minimum(leaning[first], leaning[last]) > -0.2) & (kind == PROBLEM)
    stated &= np.maximum(leaning[first], leaning[last]) < 0.75
    stated &= ~(is_pair & (classes.subject[first] & opinion[last]))
    stated &= ~(is_pair & (classes.subject[last] & opinion[first]))
    add(stated, (first, last), LOOSE, np.where(is_pair & classes.subject[first], first, 0))
    return list(found.values())


def rare_variants(
    sample: Sample, classes: WordClasses, groups: dict[str, list[str]], kind: str
) -> dict[str, list[str]]:
    """For each group of terms, the sample's polar words that the word space puts beside one."""
    reader = sample.reader
    polar = np.flatnonzero(classes.content & (SIGNS[kind] * classes.polarity > 0.2))
    words = [reader.vocabulary.words[word] for word in classes.spellings[polar].tolist()]
    anchors = [(name, t) for name, terms in groups.items() for t in terms if t.isalpha()]
    similarity = subject_similarity(reader.wording.language, words, [term for _, term in anchors])
    variants = defaultdict(list)
    for word, row in zip(words, similarity, strict=True):
        if row.max() >= _SAME_WORD:
            variants[anchors[row.argmax()][0]].append(word)
    return variants
