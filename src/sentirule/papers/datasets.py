"""The papers' data sets, read in the formats that their makers published."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sentirule.errors import InputError

Folder = str | os.PathLike[str]

_PAPER_REVIEWS = "https://archive.ics.uci.edu/ml/datasets/Paper+Reviews"
_BLITZER = "unprocessed.tar.gz at https://www.cs.jhu.edu/~mdredze/datasets/sentiment/"

ORIENTATIONS = ["very negative", "negative", "neutral", "positive", "very positive"]


class Dataset(NamedTuple):
    """`note` says how the texts differ from those of the paper, if they do."""

    texts: np.ndarray
    labels: np.ndarray
    note: str = ""


class MissingDataError(InputError):
    """A data set is not where it should be."""


def locate(data: Folder, name: str, source: str) -> Path:
    """The file `name` in the folder `data`, or an error that says to fetch it from `source`."""
    path = Path(data, name)
    if not path.is_file():
        raise MissingDataError(
            f"{Path(name).name} is missing. Get it from {source} and put it at {path}, "
            "or give the folder that has it with --data."
        )
    return path


def load_paper_reviews(data: Folder, classes: int = 2) -> Dataset:
    """The Spanish reviews of Paper Reviews, by `orientation`. Two classes leave out the neutral."""
    if classes not in (2, 3, 5):
        raise InputError(f"classes is 2, 3 or 5, not {classes!r}.")
    path = locate(data, "paper-reviews/reviews.json", _PAPER_REVIEWS)
    try:
        reviews = [
            review
            for paper in json.loads(path.read_bytes())["paper"]
            for review in paper["review"]
            if review["lan"] == "es" and review["text"].strip()
        ]
        texts = np.array([f"{r['text']}\n{r['remarks'] or ''}".strip() for r in reviews], object)
        scores = np.array([int(review["orientation"]) for review in reviews])
        labels = np.array(ORIENTATIONS)[2 + (scores if classes == 5 else np.sign(scores))]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged. Get it again from {_PAPER_REVIEWS}.") from error
    kept = (scores != 0) | (classes > 2)
    return Dataset(texts[kept], labels[kept])


def load_amazon_domain(data: Folder, domain: str) -> Dataset:
    """One domain of Blitzer et al., such as "automotive". Four or five stars are positive.

    It reads blitzer/DOMAIN/all.review, or else the near-balanced subset of FDU-MTL, as
    amazon-domains/DOMAIN.train.csv and DOMAIN.test.csv with the columns text and label.
    """
    name = f"blitzer/{domain}/all.review"
    subset = [Path(data, f"amazon-domains/{domain}.{part}.csv") for part in ("train", "test")]
    if not Path(data, name).is_file() and all(path.is_file() for path in subset):
        from sentirule.reviews.source import read_reviews

        parts = [read_reviews(path, text="text", label="label") for path in subset]
        texts, labels = (
            np.concatenate([p[c].to_numpy() for p in parts]) for c in ("text", "label")
        )
        return Dataset(
            texts, labels.astype(str), "a near-balanced subset; not comparable with the paper"
        )
    path = locate(data, name, _BLITZER)
    # The file only looks like XML: nothing is escaped, and it is not valid UTF-8.
    reviews = path.read_text(encoding="latin-1").split("<review>")[1:]
    try:
        stars = np.array([float(_field(review, "rating")) for review in reviews])
        texts = np.array([_field(review, "review_text") for review in reviews], object)
        if not reviews:
            raise ValueError("no reviews")
    except ValueError as error:
        raise InputError(f"{path} is damaged. Get it again from {_BLITZER}.") from error
    return Dataset(texts, np.where(stars > 3, "positive", "negative"))


def _field(review: str, tag: str) -> str:
    _, content = review.split(f"<{tag}>", 1)
    return content[: content.index(f"</{tag}>")].strip()
