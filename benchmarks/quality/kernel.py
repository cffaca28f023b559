"""The table of docs/kernel.md: KernelClassifier on Paper Reviews, by the first paper's protocol."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar
from unittest import mock

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import ShuffleSplit, cross_val_score

from scripts.corpora import data_folder
from sentirule import KernelClassifier
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.papers.ar_svs import HOLDOUTS
from sentirule.papers.datasets import load_paper_reviews

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CLASSES = (2, 3, 5)
ORDER = ["very negative", "negative", "neutral", "positive", "very positive"]


class RememberingEncoder(SentenceEncoder):
    """The encoder is frozen, so all holdouts can share one pass over each sentence."""

    vectors: ClassVar[dict[str, np.ndarray]] = {}

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in texts if text not in self.vectors]:
            self.vectors.update(zip(new, super().encode(new), strict=True))
        return np.array([self.vectors[text] for text in texts])


def print_row(name: str, classifier) -> None:
    cells = []
    for classes in CLASSES:
        texts, labels, _ = load_paper_reviews(data_folder(), classes)
        holdouts = ShuffleSplit(HOLDOUTS, test_size=0.3, random_state=0)
        scores = cross_val_score(classifier, texts, labels, cv=holdouts, error_score="raise")
        cells.append(f"{scores.mean():.3f} ± {scores.std():.3f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    print("| Accuracy | 2 classes | 3 classes | 5 classes |\n|---|---|---|---|")
    print_row("Commonest class of the training part", DummyClassifier())
    print_row("`KernelClassifier`", KernelClassifier(ordered=ORDER))
    with mock.patch("sentirule.classifiers.kernel.SentenceEncoder", cache(RememberingEncoder)):
        print_row("With the encoder", KernelClassifier(ENCODER, ordered=ORDER))


if __name__ == "__main__":
    main()
