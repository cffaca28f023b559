"""The clauses and words that a language's sentence space is fitted on."""

import zlib
from collections import Counter

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from sentirule.languages import language_file, read_toml
from sentirule.lexicon.word_lists import written_entries
from sentirule.text.scanner import Scanner
from sentirule.text.stemming import fold
from sentirule.text.tokens import readable
from sentirule.vectors.spelling import STRETCHED, Speller

_CLAUSE_END = r"[.!?;:,()\n…]+(?:\s|$)|\s[-–—]+\s|\n|<br\s*/?>"
_FEWEST_WORDS, _MOST_WORDS = 2, 24
_COMPLAINT_WEIGHT = 3  # themes are mostly complaints, so negative reviews are sampled more
_WORD = r"\p{L}+|\b\d{1,2}\b"
_FEWEST_REVIEWS = 2
_CAPITALISED_WEIGHT = 0.2
_RARE_SPELLING, _FAR_COMMONER = 15, 40


def sample_clauses(corpus: pl.DataFrame, limit: int) -> list[str]:
    """Distinct clauses of a corpus. Each is chosen by its own hash, so samples are stable."""
    clauses = (
        corpus.select("label", pl.col("text").str.replace_all(_CLAUSE_END, "\0").str.split("\0"))
        .explode("text")
        .with_columns(pl.col("text").str.strip_chars())
        .filter(pl.col("text").str.count_matches(r"\S+").is_between(_FEWEST_WORDS, _MOST_WORDS))
        .unique("text", keep="first", maintain_order=True)
    )
    ranks = {
        text: zlib.crc32(text.encode()) / (_COMPLAINT_WEIGHT if label == "negative" else 1)
        for label, text in clauses.rows()
    }
    return sorted(ranks, key=ranks.__getitem__)[:limit]


def written_clauses(code: str) -> list[str]:
    """The clauses of the language's model-written training texts."""
    blocks = [
        block for block in read_toml(code, "written/texts.toml").values() if type(block) is str
    ]
    texts = pl.DataFrame({"text": blocks, "label": "written"})
    return sample_clauses(texts, sum(map(len, blocks)))


def choose_words(
    code: str, corpora: list[pl.DataFrame], extra: list[str], limit: int
) -> dict[str, str]:
    """The commonest words as the scanner spells them, each with its usual written form.

    Every source counts alike, so that a large one on films does not crowd out the rest. `extra`
    words follow those that the sources use.
    """
    shares: Counter[str] = Counter()
    reviews: Counter[str] = Counter()
    for corpus in corpora:
        words = corpus["text"].str.extract_all(_WORD).list.unique().explode().drop_nulls()
        for word, count in words.value_counts().rows():
            shares[word.lower()] += count / len(words)
            # A rare word that is always capitalised is somebody's name.
            reviews[word.lower()] += count if word.islower() else count * _CAPITALISED_WEIGHT
    own = _words_in_folder(code)
    vouched = own.union(extra)
    used = [word for word in shares if reviews[word] >= _FEWEST_REVIEWS or word in vouched]
    used.sort(key=lambda word: (-shares[word], word))
    misspelt = _misspellings(used, reviews) - vouched
    used = [word for word in used if word not in misspelt and not STRETCHED.search(word)]
    written = list(
        dict.fromkeys([*used, *sorted(own), *_likeliest_first(extra, [*used, *own])[:limit]])
    )
    usual: dict[str, str] = {}
    for word, parts in zip(written, Scanner(code).scan(written).word_lists(), strict=True):
        pieces = [piece for part in parts for piece in part.split("_")]
        is_itself = [fold(piece) for piece in pieces] == [fold(word)]  # and not a rewrite
        for piece in pieces:
            usual.setdefault(piece, word if is_itself else readable(piece))
    # The language's own lists are never cut.
    spare = [word for word in usual if usual[word] not in own][max(limit - len(own), 0) :]
    for word in spare:
        del usual[word]
    return usual


def _misspellings(words: list[str], counts: Counter[str]) -> set[str]:
    """Rare words one letter from a far commoner one. An encoder reads them worse than a speller."""
    common = [word for word in words if counts[word] >= _RARE_SPELLING]
    rare = [word for word in words if counts[word] < _RARE_SPELLING]
    return {
        word
        for word, row in zip(rare, Speller(common).one_letter_off(rare), strict=True)
        if row >= 0 and counts[common[row]] >= _FAR_COMMONER * counts[word]
    }


def _likeliest_first(words: list[str], examples: list[str]) -> list[str]:
    """An encoder's words of many languages, in order of how much they look like the examples."""
    runs = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit_transform(words + examples)
    model = MultinomialNB(alpha=0.3).fit(runs, np.arange(runs.shape[0]) >= len(words))
    odds = np.diff(model.predict_joint_log_proba(runs[: len(words)]))[:, 0]
    return [words[at] for at in np.argsort(-odds, kind="stable")]


def _words_in_folder(code: str) -> set[str]:
    """Every word of the language's lists and written texts."""
    paths = [*language_file(code, "").rglob("*.toml"), *language_file(code, "").rglob("*.txt")]
    lines = [
        line.lower()
        for path in paths
        if not path.name.endswith("recipe.toml")
        for line in path.read_text(encoding="utf-8").splitlines()
        if not line.startswith("#")
    ]
    lines += [entry for entry, _, _ in written_entries(language_file(code, "opinions.toml"))]
    return set(pl.Series(lines).str.extract_all(_WORD).explode().drop_nulls())


def count_words(code: str, clauses: list[str], words: list[str]) -> sparse.csr_array:
    """Clauses by words. An unknown word counts as its stand-ins, as it will in use."""
    tokens = Scanner(code).scan(clauses)
    stand_ins = Speller(words).stand_in_matrix(tokens.vocabulary.words)
    counts = np.ones(len(tokens.words), np.float32), tokens.words, tokens.offsets
    return sparse.csr_array(counts, (len(clauses), len(tokens.vocabulary))) @ stand_ins
