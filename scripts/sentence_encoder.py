"""The encoders that the sentence space is fitted to. Their output is cached, since it is slow."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from sentirule.errors import import_extra

_BATCH = 128
_MOST_TOKENS = 48
_WORD_START = "\u2581"


@cache
def _open(encoder: str):
    torch = import_extra("torch", "encoder")
    model = import_extra("sentence_transformers", "encoder").SentenceTransformer(encoder)
    model.max_seq_length = _MOST_TOKENS
    return model.to(torch.bfloat16)  # several times faster on a recent CPU, and precise enough


def whole_words(encoder: str) -> list[str]:
    """The words that an encoder's tokeniser does not cut into pieces."""
    pieces = list(_open(encoder).tokenizer.get_vocab())
    # Some tokenisers mark the start of a word, and others the pieces that continue one.
    starts = [piece[1:] for piece in pieces if piece.startswith(_WORD_START)] or pieces
    return sorted(word for word in starts if word.isalpha() and word.islower())


def encode(encoder: str, texts: list[str], shelf: str) -> np.ndarray:
    """A unit vector for each text. `shelf` names the cache file, in the folder SENTIRULE_CACHE."""
    folder = Path(os.environ.get("SENTIRULE_CACHE", "build/cache"))
    path = folder / f"{encoder.rpartition('/')[2]}-{shelf}.npz"
    known, blocks = [], []
    if path.exists():
        with np.load(path) as stored:
            known, blocks = stored["texts"].tobytes().decode().split("\0"), [stored["vectors"]]
    if new := sorted(set(texts) - set(known)):
        found = _open(encoder).encode(new, batch_size=_BATCH, normalize_embeddings=True)
        known, blocks = known + new, [*blocks, found.astype(np.float16)]
        folder.mkdir(parents=True, exist_ok=True)
        joined = np.frombuffer("\0".join(known).encode(), np.uint8)
        np.savez(path, texts=joined, vectors=np.concatenate(blocks))
    rows = {text: row for row, text in enumerate(known)}
    return np.concatenate(blocks)[[rows[text] for text in texts]].astype(np.float32)
