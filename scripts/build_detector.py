"""Build the table that tells languages apart: python -m scripts.build_detector

It covers every folder that has a `common-words.toml`. A language with a recipe also learns from
its sources and written files. One with only a list is a neighbour: it is there so that its texts
are not taken for ours, and it borrows words from the languages that it names as `near`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
from scipy.sparse import csr_array

from scripts.corpora import training_corpus
from sentirule.languages import default_language, language_file, languages_with, read_toml
from sentirule.lexicon.word_lists import written_entries
from sentirule.text import detector_kernels as kernels
from sentirule.text.detector import UNKNOWN, Detector
from sentirule.text.detector_kernels import NAT
from sentirule.text.stemming import fold

LIST = "common-words.toml"
TEXTS_PER_SOURCE, CHARACTERS_PER_TEXT = 6000, 400
COUNTED_WORDS = 7000  # of each language, beside those that its folder has
SLOTS, TRIGRAM_ROWS = 1 << 17, 1 << 14
MOST_COST = 8 * NAT  # of one word, so that a name or a quotation cannot decide alone
MARKUP = ("br", "quot", "amp", "nbsp", "www", "http", "https")

# The share of a text's words that the table lacks, with counted texts and with a list alone.
UNLISTED_WITH_TEXTS, UNLISTED_WITH_LIST, UNLISTED_IN_UNKNOWN = 0.1, 0.4, 0.7
# How much of each kind of evidence goes into a language's frequencies; a source weighs 1.
LIST_WEIGHT, WRITTEN_WEIGHT, OPINION_WEIGHT = 0.5, 0.7, 0.2
# Shares of words that are typed without accents, or taken from other languages.
UNACCENTED, FROM_NEAR, FROM_DEFAULT, FROM_ANY = 0.2, 0.4, 0.02, 0.003
SURELY_LISTED = 1e-3
# Trigrams overlap, so each counts for a part. A language with few words keeps to the average.
TRIGRAM_WEIGHT, TRIGRAM_SMOOTHING = 0.35, 400

Frequencies = dict[str, float]
_WORD = re.compile(r"[a-zà-öø-ɏḀ-ỿ]+")


def _words(texts: Iterable[str]) -> Counter[str]:
    found = _WORD.findall(unicodedata.normalize("NFC", " ".join(texts).lower()))
    return Counter(word[: kernels.LONGEST_WORD] for word in found)


def _mix(parts: Iterable[tuple[Frequencies | Counter[str], float]]) -> Frequencies:
    mixed: Frequencies = {}
    for counts, weight in parts:
        total = sum(counts.values())
        for word, count in counts.items():
            mixed[word] = mixed.get(word, 0) + weight * count / total
    total = sum(mixed.values())
    return {word: share / total for word, share in mixed.items()}


def frequencies(code: str, leave_out: Collection[str] = ()) -> tuple[Frequencies, bool]:
    """A language's words with their shares, and whether it has more than a list."""
    listed = _words([read_toml(code, LIST)["common"]])
    by_rank = {word: 1 / (rank + 8) for rank, word in enumerate(listed)}  # Zipf's law
    written = _words(read_toml(code, "written/texts.toml").values())
    files = (language_file(code, name) for name in ("opinions.toml", "written/words.toml"))
    opinions = _words(
        entry[0] for path in files if path.exists() for entry in written_entries(path)
    )
    sources = read_toml(code, "recipe.toml").get("sources", ())
    counted = [_words(_sample(name)) for name in sources if name not in leave_out]
    own = [(by_rank, LIST_WEIGHT), (written, WRITTEN_WEIGHT), (opinions, OPINION_WEIGHT)]
    shares = _mix([*own, *((counts, 1) for counts in counted)])
    repeated = [word for word, count in sum(counted, Counter()).items() if count > 2]
    kept = {*listed, *written, *opinions}
    kept.update(sorted(repeated, key=lambda word: (-shares[word], word))[:COUNTED_WORDS])
    shares = {word: shares[word] for word in sorted(kept)}
    unaccented = _mix(({fold(word): 1}, share) for word, share in shares.items())
    return _mix([(shares, 1 - UNACCENTED), (unaccented, UNACCENTED)]), bool(written or counted)


def _sample(source: str) -> list[str]:
    texts = training_corpus(source)["text"]
    texts = texts.gather_every(max(1, len(texts) // TEXTS_PER_SOURCE))
    return texts.str.head(CHARACTERS_PER_TEXT).to_list()


def build(leave_out: Collection[str] = ()) -> Detector:
    # The default language comes first, so that it wins a tie.
    codes = list(dict.fromkeys([default_language(), *languages_with(LIST)]))
    found, has_texts = zip(*(frequencies(code, leave_out) for code in codes), strict=True)
    words = ["", *sorted({word for shares in found for word in shares} | set(MARKUP))]
    shares = np.array([[own.get(word, 0) for own in found] for word in words])
    near = np.array([np.isin(codes, read_toml(code, LIST).get("near", [])) for code in codes])
    near = (near / np.maximum(near.sum(axis=1, keepdims=True), 1)).T

    trigrams = _trigram_counts(words)
    spelling = _spelling_ratios(trigrams.T @ (shares > 0), near)
    unlisted = np.where(has_texts, UNLISTED_WITH_TEXTS, UNLISTED_WITH_LIST)
    unlisted = np.append(unlisted, UNLISTED_IN_UNKNOWN)
    # If a neighbour had one of its kin's commonest words, its own list would hold it.
    lent = np.where(shares > SURELY_LISTED, SURELY_LISTED / 10, shares)
    listed = np.column_stack([shares + FROM_NEAR * lent @ near, shares.mean(axis=1) / 4])
    borrowed = FROM_DEFAULT * shares[:, :1] + FROM_ANY * shares.mean(axis=1, keepdims=True)
    guessed = _chance_by_length(words)[:, None] * np.exp(np.minimum(trigrams @ spelling, 3))
    costs = _as_costs(np.log((1 - unlisted) * listed + unlisted * guessed + borrowed))
    costs[np.isin(words, MARKUP)] = 0
    commonest = {
        code: np.argsort(-column, kind="stable")[: min(np.count_nonzero(column), COUNTED_WORDS)]
        for code, column in zip(codes, shares.T, strict=True)
    }
    return Detector(
        [*codes, UNKNOWN],
        _letter_table(),
        _slots(words),
        costs,
        _as_costs(spelling),
        np.frombuffer(" ".join(words).encode(), np.uint8),
        {code: rows.astype(np.int32) for code, rows in commonest.items()},
    )


def _chance_by_length(words: list[str]) -> np.ndarray:
    """How likely an unlisted word is to be one given word. Short spellings are few."""
    return np.interp([len(word) for word in words], (2, 4, 7), (3e-4, 2e-5, 2e-6))


def _as_costs(logs: np.ndarray) -> np.ndarray:
    costs = NAT * (logs.max(axis=1, keepdims=True) - logs)
    return np.minimum(costs, MOST_COST).round().astype(np.uint8)


def _trigram_counts(words: list[str]) -> csr_array:
    rows = [
        kernels.trigram_row(*map(ord, f" {word} "[at : at + 3]), TRIGRAM_ROWS)
        for word in words
        for at in range(len(word))
    ]
    edges = np.cumsum([0, *map(len, words)])
    return csr_array((np.ones(len(rows)), rows, edges), (len(words), TRIGRAM_ROWS))


def _spelling_ratios(counts: np.ndarray, near: np.ndarray) -> np.ndarray:
    """The log of how much commoner each trigram is in each language than in the average one."""
    shares = counts / counts.sum(axis=0)
    average = 0.9 * shares.mean(axis=1, keepdims=True) + 0.1 / TRIGRAM_ROWS
    expected = average + shares @ near
    # A trigram that a short list lacks says little: most of that language's are missing too.
    weights = TRIGRAM_SMOOTHING * (1 + 10 * (counts == 1).sum(axis=0) / counts.sum(axis=0))
    smoothed = counts + weights * expected / expected.sum(axis=0)
    ratios = TRIGRAM_WEIGHT * np.log(smoothed / smoothed.sum(axis=0) / average)
    return np.column_stack([ratios, np.zeros(TRIGRAM_ROWS)])


def _letter_table() -> np.ndarray:
    table = np.full(kernels.LETTER_TABLE_SIZE, kernels.BREAK, np.uint16)
    for point in range(len(table)):
        lower = chr(point).lower()[0]
        if _WORD.match(lower):
            table[point] = ord(lower)
        elif 0x300 <= point < 0x370:
            table[point] = kernels.ACCENT
        elif point >= 0x370 and lower.isalpha():
            table[point] = kernels.OTHER_SCRIPT
    return table


def _slots(words: list[str]) -> np.ndarray:
    if len(words) > 1 << kernels.ROW_BITS:
        raise SystemExit(f"{len(words):,} words are too many for a slot. Lower COUNTED_WORDS.")
    slots = np.zeros(SLOTS, np.uint32)
    for row, word in enumerate(words[1:], 1):
        value = 0
        for letter in word:
            value = kernels.extend_hash(value, ord(letter))
        slot, check = kernels.slot_and_check(value, SLOTS)
        while slots[slot]:
            slot = (slot + 1) % SLOTS
        slots[slot] = check << kernels.ROW_BITS | row
    return slots


if __name__ == "__main__":
    built = build()
    built.save()
    print(f"{len(built.codes) - 1} languages, {len(built.words):,} words")
