"""Mining the phrases that have the shape of a concrete complaint, or of concrete praise."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sentirule.insights.nouns import Nouns, Sample, subject_similarity
from sentirule.insights.topics import PRAISE, PROBLEM
from sentirule.insights.wording import DOUBTFUL, View, entries
from sentirule.rules.counting import frequent_phrases
from sentirule.rules.patterns import token_codes
from sentirule.text.flags import NEGATED

SIGNS = {PROBLEM: -1, PRAISE: 1}
_MOST_PHRASES = 200_000
_SAME_WORD = 0.85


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
    """Phrases that say one thing with the same two `stems`.

    They are `evident` if their shape alone shows an opinion. `subject` is the stem of the aspect
    that they are about, or 0.
    """

    phrases: list[tuple[int, ...]]
    stems: tuple[int, ...]
    evident: bool
    subject: int


def classify_words(sample: Sample, nouns: Nouns) -> WordClasses:
    reader, wording = sample.reader, sample.reader.wording
    general = reader.stems_in("vague", "verdicts")
    terms, broad = reader.spell(nouns.terms), reader.stems_in("broad")
    words, stem_ids, size = reader.vocabulary.words, reader.stem_ids, len(reader.stems)
    counts = np.bincount(sample.tokens.words, minlength=len(words))
    totals = np.bincount(stem_ids, counts, size)

    def mostly(values: np.ndarray) -> np.ndarray:
        return np.bincount(stem_ids, counts * values, size) / np.maximum(totals, 1)

    def by_singular(mask: np.ndarray) -> np.ndarray:
        return mostly(np.append(mask, False)[np.minimum(reader.singular_ids, len(mask))]) > 0.5

    sizes = wording.sizes
    link = mostly(np.array([word in wording.stop_words for word in words])) > 0.5
    plain = np.array([len(word) > 2 and word.isalpha() for word in words])
    plain &= wording.scanner.roles_of(np.arange(len(words))) == 0
    content = (mostly(plain) > 0.5) & ~link & ~by_singular(nouns.is_name)
    content[general] = False
    noun, subject = by_singular(nouns.is_noun), np.zeros(size, np.bool_)
    subject[terms.words] = True
    subject[broad] = False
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
    openings = entries(reader.wording.data["frames"][kind])
    frames = reader.spell(openings)
    words = phrases >> 1
    is_pair = words[:, 2] == 0
    first, middle, last = words[:, 0], words[:, 1], np.where(is_pair, words[:, 1], words[:, 2])
    content, leaning = classes.content, sign * classes.polarity
    found: dict[tuple[int, ...], Candidate] = {}
    unused = np.ones(len(phrases), np.bool_)

    def add(rows: np.ndarray, evident: bool, subjects: np.ndarray) -> None:
        for row in np.flatnonzero(rows & unused).tolist():
            key = tuple(sorted([int(first[row]), int(last[row])]))
            candidate = found.setdefault(key, Candidate([], key, evident, int(subjects[row])))
            candidate.phrases.append(tuple(code for code in phrases[row].tolist() if code))
        unused[rows] = False

    nothing, codes = np.zeros_like(first), token_codes(frames)
    for opening, (start, stop) in zip(openings, pairwise(frames.offsets), strict=True):
        size = stop - start
        fits = (phrases[:, :size] == codes[start:stop]).all(axis=1) & (is_pair == (size == 1))
        fits &= content[last] & (size < 3)
        # "not superb" is a verdict, and "not noisy" no complaint.
        fits &= (phrases[:, 1] & NEGATED == 0) | ((leaning[last] > -0.6) & (leaning[last] < 0.2))
        add(fits, not opening.startswith(DOUBTFUL), nothing)

    plain = (phrases & NEGATED == 0).all(axis=1)
    verdict = reader.stems_in("verdicts")[0 if kind == PROBLEM else 1]
    opinion = content & ~classes.noun & (leaning > 0.2) & (leaning < 0.75)
    opinion[verdict] = True
    for subject, word in ((first, last), (last, first)):
        judged = plain & is_pair & classes.subject[subject] & opinion[word]
        add(judged, True, subject)
    stated = plain & content[first] & content[last] & (is_pair | classes.link[middle])
    stated &= ~(classes.noun[first] & classes.noun[last]) & (first != last)
    # Before a noun, a neutral word only names a thing: "high school", unlike "lost luggage".
    stated &= ~(is_pair & classes.noun[last] & (leaning[first] <= 0.2))
    stated &= np.minimum(leaning[first], leaning[last]) > -0.2
    stated &= np.maximum(leaning[first], leaning[last]) < 0.75
    add(stated, False, np.where(is_pair & classes.subject[first], first, 0))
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
