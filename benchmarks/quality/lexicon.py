"""The tables of docs/lexicon.md: the Scoring Algorithm's accuracy, and antonyms in the spaces."""

import numpy as np
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from scripts.corpora import HELD_OUT_DOMAINS, data_folder, read_split
from sentirule import LexiconClassifier
from sentirule.lexicon.word_lists import shipped_word_lists
from sentirule.lexicon.word_space import shipped_space

# Language, training file and test file.
DATA_SETS = {
    "IMDB": ("en", "imdb/train.parquet", "imdb/test.parquet"),
    **{
        f"Amazon {name}": ("en", *(f"amazon-domains/{name}.{s}.csv" for s in ("train", "test")))
        for name in HELD_OUT_DOMAINS
    },
    "Spanish restaurants": ("es", "semeval2016-es/train.xml", "semeval2016-es/test.xml"),
}
NEIGHBOURS = 5


def polar_rows(file: str) -> tuple[list[str], np.ndarray]:
    frame = read_split(file).filter(pl.col("label").is_in(["negative", "positive"]))
    return frame["text"].to_list(), frame["label"].to_numpy()


def accuracy_row(language: str, train_file: str, test_file: str) -> list[str]:
    texts, labels = polar_rows(test_file)
    positive = labels == "positive"
    vader, analyzer = "", SentimentIntensityAnalyzer()
    if language == "en":
        called = np.array([analyzer.polarity_scores(text)["compound"] > 0 for text in texts])
        vader = f"{np.mean(called == positive):.3f}"
    senticon = data_folder() / f"lexicons/ml-senticon/senticon.{language}.xml"
    classifiers = [
        LexiconClassifier(language, classes=2, lexicon=senticon),
        LexiconClassifier(language, classes=2, negation="sentence"),
        LexiconClassifier(language, classes=2),
        LexiconClassifier(language).fit(*polar_rows(train_file)),
    ]
    majority = max(positive.mean(), 1 - positive.mean())
    return [f"{majority:.3f}", vader, *(f"{c.score(texts, labels):.3f}" for c in classifiers)]


def opposed_share(vectors: np.ndarray, signs: np.ndarray) -> float:
    """How many of a polar word's nearest polar words have the opposite sign."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argsort(-unit @ unit.T, axis=1)[:, 1 : NEIGHBOURS + 1]
    return float(np.mean(signs[nearest] != signs[:, None]))


def main() -> None:
    print(
        '| Test set | Majority | VADER | ML-SentiCon | `negation="sentence"` | Default | Fitted |'
    )
    print("|---" * 7 + "|")
    for name, files in DATA_SETS.items():
        print("|", " | ".join([name, *accuracy_row(*files)]), "|")
    print("\n| Space | Words | Dimensions | Opposed, encoder alone | Opposed, as shipped |")
    print("|---" * 5 + "|")
    for language in ("en", "es"):
        space, listed = shipped_space(language), shipped_word_lists(language).polarities
        signs = np.sign([listed.get(word, 0) for word in space.words])
        polar, signs = space.vectors[signs != 0], signs[signs != 0]
        print(
            f"| `{language}` | {len(space):,} | {polar.shape[1]} "
            f"| {opposed_share(polar[:, 1:], signs):.1%} | {opposed_share(polar, signs):.1%} |"
        )


if __name__ == "__main__":
    main()
