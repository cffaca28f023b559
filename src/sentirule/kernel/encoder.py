"""A frozen sentence encoder from Hugging Face or a folder (extra `encoder`)."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sentirule.errors import InputError, import_extra
from sentirule.model_file import Parts, require
from sentirule.progress import track
from sentirule.vectors.sentences import unit_rows

_MAX_WINDOW = 512
_BATCH_TOKENS = {"cpu": 2048, "other": 32768}
_TEXTS_AT_ONCE = 2048  # bounds the tokeniser's output, which is Python lists
_E5, _E5_PREFIX = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE), "query: "
_PROBE = "The soup was good, but the service was slow."


@dataclass
class Encoded:
    """One text: a vector of length 1 and, if asked for, a vector for each token."""

    vector: np.ndarray  # float32 (dimensions,)
    token_vectors: np.ndarray  # float32 (tokens, dimensions)
    token_spans: np.ndarray  # int32 (tokens, 2), character offsets into the text

    def span_vectors(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For each span, the direction of the tokens that overlap it. Zero where none does."""
        first = np.searchsorted(self.token_spans[:, 1], starts, side="right")
        last = np.maximum(first, np.searchsorted(self.token_spans[:, 0], ends))
        sums = np.zeros((len(self.token_vectors) + 1, len(self.vector)))
        np.cumsum(self.token_vectors, axis=0, dtype=float, out=sums[1:])
        return unit_rows(sums[last] - sums[first]).astype(np.float32)


class _Habits(NamedTuple):
    """How texts are prepared for an encoder. Early model files hold no prefix."""

    prefix: str | None
    lower_case: bool


class SentenceEncoder:
    """Loads on first use, on a GPU if there is one.

    A text longer than the encoder's window is cut into even windows, whose vectors are averaged.
    """

    def __init__(self, name: str | os.PathLike[str]) -> None:
        self._given = os.fspath(name)
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else self._given
        self._probe: np.ndarray | None = None
        self._saved_habits: _Habits | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return type(self).from_parts, (self.to_parts(),)

    @cached_property
    def _model(self) -> Any:
        library = import_extra("sentence_transformers", "encoder")
        try:
            model = library.SentenceTransformer(self.name, trust_remote_code=False).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"The encoder {self.name!r} cannot be loaded ({str(error).splitlines()[0]}). "
                "Give a Hugging Face name, such as intfloat/e5-small-v2, or a model's folder."
            ) from error
        if not getattr(getattr(model, "tokenizer", None), "is_fast", False):
            raise InputError(
                f"The encoder {self.name!r} has no tokeniser that gives offsets. "
                "Choose a transformer with a tokenizer.json."
            )
        return model

    @cached_property
    def _habits(self) -> _Habits:
        saved = self._saved_habits
        if saved is not None and saved.prefix is not None:
            return saved
        model, folder = self._model, Path(self.name)
        default_prompt = model.prompts.get(model.default_prompt_name) or ""
        is_e5 = bool(_E5.search(folder.name))
        if saved is not None:  # the first model files went by the name alone
            return _Habits(_E5_PREFIX if is_e5 else default_prompt, False)
        # A folder may have any name, but its configuration or its card says what it holds.
        for file, sign in (("config.json", "_name_or_path"), ("README.md", _E5_PREFIX)):
            if (folder / file).is_file():
                text = (folder / file).read_text(encoding="utf-8", errors="replace")
                is_e5 |= sign in text and bool(_E5.search(text))
        lower_case = bool(getattr(model[0], "do_lower_case", False))
        return _Habits(_E5_PREFIX if is_e5 else default_prompt, lower_case)

    @cached_property
    def probe(self) -> np.ndarray:
        """A fixed sentence's vector, by which a saved model knows its encoder again."""
        found, expected = next(self._encode([_PROBE], tokens=False)).vector, self._probe
        if expected is not None and (found.shape != expected.shape or found @ expected < 0.999):
            raise InputError(
                f"The encoder {self.name!r} is not the one that this model was trained with. "
                "Restore that encoder, or train the model again."
            )
        self._probe = found
        return found

    @property
    def dimensions(self) -> int:
        return len(self.probe)

    def _windows(self, texts: list[str]) -> list[tuple[int, np.ndarray, np.ndarray, int]]:
        """Each window's text number, token ids, spans, and the position of its first span."""
        model, prefix = self._model, self._habits.prefix or ""
        if self._habits.lower_case:  # letter by letter, which keeps the offsets
            texts = ["".join(letter.lower()[0] for letter in text) for text in texts]
        # Lone surrogates cannot be tokenised; one character stands in for each, keeping offsets.
        prefixed = [prefix + text.encode(errors="replace").decode() for text in texts]
        found = model.tokenizer(prefixed, return_offsets_mapping=True, verbose=False)
        limit = min(model.max_seq_length or _MAX_WINDOW, _MAX_WINDOW)
        windows = []
        for number, (tokens, offsets) in enumerate(
            zip(found["input_ids"], found["offset_mapping"], strict=True)
        ):
            ids, spans = np.array(tokens), np.array(offsets, np.int32).reshape(-1, 2) - len(prefix)
            own = np.flatnonzero(spans[:, 1] > 0)  # neither special tokens nor the prefix
            if not len(own):
                continue
            head, body, tail = np.split(np.arange(len(ids)), [own[0], own[-1] + 1])
            count = -(-len(body) // (limit - len(head) - len(tail)))
            for part in np.array_split(body, count):
                window = ids[np.concatenate([head, part, tail])]
                windows.append((number, window, spans[part].clip(0), len(head)))
        return windows

    def _forward(self, batch: list[np.ndarray], tokens: bool) -> tuple[np.ndarray, np.ndarray]:
        torch, model = import_extra("torch", "encoder"), self._model
        mask = np.arange(len(batch[0])) < np.array([len(ids) for ids in batch])[:, None]
        padded = np.full(mask.shape, model.tokenizer.pad_token_id or 0)
        padded[mask] = np.concatenate(batch)
        inputs = {"input_ids": padded, "attention_mask": mask.astype(np.int64)}
        with torch.inference_mode():
            out = model({key: torch.from_numpy(a).to(model.device) for key, a in inputs.items()})
        each = out["token_embeddings"] if tokens else out["token_embeddings"][:, :0]
        return out["sentence_embedding"].float().cpu().numpy(), each.float().cpu().numpy()

    def _encode(self, texts: list[str], tokens: bool) -> Iterator[Encoded]:
        windows = self._windows(texts)
        budget = _BATCH_TOKENS.get(self._model.device.type, _BATCH_TOKENS["other"])
        order = sorted(range(len(windows)), key=lambda at: -len(windows[at][1]))
        batches, start = [], 0
        while start < len(order):
            batches.append(order[start : start + budget // len(windows[order[start]][1])])
            start += len(batches[-1])
        results: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for batch in track(batches, "Encoding", len(batches)):
            pooled, each = self._forward([windows[at][1] for at in batch], tokens)
            results.update(zip(batch, zip(unit_rows(pooled), each, strict=True), strict=True))
        pieces: list[list[tuple[np.ndarray, ...]]] = [[] for _ in texts]
        for at, (number, _, spans, first) in enumerate(windows):
            vector, each = results[at]
            own = each[first : first + len(spans)]
            pieces[number].append((vector * len(spans), own, spans[: len(own)]))
        for found in pieces:
            if found:
                vectors, token_vectors, token_spans = zip(*found, strict=True)
                vector = unit_rows(np.sum(vectors, axis=0))
                yield Encoded(vector, np.concatenate(token_vectors), np.concatenate(token_spans))
            else:
                nothing = np.zeros((1, self.dimensions), np.float32)
                yield Encoded(nothing[0], nothing[:0], np.zeros((0, 2), np.int32))

    def encode_tokens(self, texts: Sequence[str], tokens: bool = True) -> list[Encoded]:
        """Sentence and token vectors from one pass. Equal texts share one result."""
        self.probe  # noqa: B018 (checks the encoder before any work)
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        results: dict[str, Encoded] = {}
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            some = distinct[start : start + _TEXTS_AT_ONCE]
            results.update(zip(some, self._encode(some, tokens), strict=True))
        return [results[text] for text in texts]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Float32 (texts, dimensions) with rows of length 1; zero for a text with no tokens."""
        vectors = [encoded.vector for encoded in self.encode_tokens(texts, tokens=False)]
        return np.array(vectors, np.float32).reshape(len(texts), self.dimensions)

    def to_parts(self) -> Parts:
        probe = self.probe if self._probe is None else self._probe
        habits = (self._saved_habits or self._habits)._asdict()
        return Parts({"name": self.name, "given": self._given, **habits}, {"probe": probe})

    @classmethod
    def from_parts(cls, parts: Parts) -> "SentenceEncoder":
        settings = parts.settings
        name, prefix = settings["name"], settings.get("prefix")
        require(isinstance(name, str) and isinstance(prefix, str | None), "its encoder has no name")
        encoder = cls(str(settings.get("given", name)))
        # If the folder is gone, it may have moved with the project, so the path as given is tried.
        if Path(name).is_dir() or not Path(encoder.name).is_dir():
            encoder.name = name
        encoder._probe = parts.array("probe", np.float32, None)
        encoder._saved_habits = _Habits(prefix, bool(settings.get("lower_case")))
        return encoder
