"""A BERT that was trained on reviews. The built-in models learn from it and are compared with it.

It reads English, Dutch, German, French, Spanish and Italian, at a few dozen short reviews a second
on one core. Its answers are therefore kept, by text, in the folder that SENTIRULE_CACHE names.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

NAME = "nlptown/bert-base-multilingual-uncased-sentiment"
N_STARS = 5
_BATCH_TOKENS = 1024
_SAVED_TOGETHER = 2000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n|<br ?/?>")
_CLAUSE_END = re.compile(r"[,;:()]\s+|\s-+\s")
_CLAUSE_WORDS = range(2, 19)


def star_probabilities(texts: Sequence[str]) -> np.ndarray:
    """For each text, the probabilities of one to five stars, from its first 512 tokens."""
    folder = Path(os.environ.get("SENTIRULE_CACHE") or Path.home() / ".cache" / "sentirule")
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "teacher.sqlite", timeout=120)) as saved:
        saved.execute("create table if not exists answers (text text primary key, stars blob)")
        query = "select stars from answers where text = ?"
        known = {text: row[0] for text in texts for row in saved.execute(query, (text,))}
        new = sorted(set(texts) - set(known), key=len)
        for start in range(0, len(new), _SAVED_TOGETHER):
            part = new[start : start + _SAVED_TOGETHER]
            answers = dict(zip(part, map(np.ndarray.tobytes, load_bert()(part)), strict=True))
            with saved:
                saved.executemany("insert or ignore into answers values (?, ?)", answers.items())
            known |= answers
    return np.frombuffer(b"".join(known[text] for text in texts), np.float32).reshape(-1, N_STARS)


def is_positive(texts: Sequence[str]) -> np.ndarray:
    """Whether four or five stars are more probable than one or two."""
    stars = star_probabilities(texts)
    return stars[:, 3:].sum(axis=1) > stars[:, :2].sum(axis=1)


@cache
def load_bert() -> Callable[[Sequence[str]], np.ndarray]:
    """The model itself, in bfloat16 and with nothing kept, as a function like the one above."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForSequenceClassification.from_pretrained(NAME, dtype=torch.bfloat16).eval()

    def answer(texts: Sequence[str]) -> np.ndarray:
        ids = tokenizer(list(texts), truncation=True, max_length=512)["input_ids"]
        stars = np.empty((len(texts), N_STARS), np.float32)
        for rows in _batches([len(tokens) for tokens in ids]):
            inputs = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
            with torch.inference_mode():
                stars[rows] = model(**inputs).logits.float().softmax(1).numpy()
        return stars

    return answer


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Rows of like length, which waste the least on padding."""
    rows: list[int] = []
    for row in np.argsort(lengths).tolist():
        if rows and lengths[row] * (len(rows) + 1) > _BATCH_TOKENS:
            yield rows
            rows = []
        rows.append(row)
    yield rows


def sample_clauses(texts: Sequence[str], count: int) -> list[tuple[str, int]]:
    """Up to `count` short sentences or long clauses, each with the number of its text.

    They are cut by punctuation alone and ordered by a hash, so that the teacher's kept answers
    still serve after a change of grammar or of `count`.
    """
    found: dict[str, int] = {}
    for row, text in enumerate(texts):
        for sentence in _SENTENCE_END.split(text):
            short = sentence.count(" ") < _CLAUSE_WORDS[-1]
            for clause in [sentence] if short else _CLAUSE_END.split(sentence):
                if len(clause.split()) in _CLAUSE_WORDS:
                    found.setdefault(clause.strip(), row)
    return sorted(found.items(), key=lambda item: crc32(item[0].encode()))[:count]
