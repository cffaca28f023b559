"""The transformer that the built-in English model is compared with."""

from collections.abc import Callable

import numpy as np

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_BATCH = 8


def load_distilbert() -> Callable[[list[str]], np.ndarray]:
    """A function that says whether each text is positive, from its first 512 tokens."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForSequenceClassification.from_pretrained(NAME).eval()

    def is_positive(texts: list[str]) -> np.ndarray:
        # Batches of like length waste the least on padding.
        order, positive = np.argsort([len(text) for text in texts]), np.empty(len(texts), bool)
        for rows in np.split(order, range(_BATCH, len(texts), _BATCH)):
            batch = [texts[row] for row in rows]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                positive[rows] = model(**inputs).logits.argmax(1).numpy() == 1
        return positive

    return is_positive
