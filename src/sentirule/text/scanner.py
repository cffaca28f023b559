"""The one way from strings to tokens."""

from collections.abc import Callable, Iterable

import numpy as np

from sentirule.compiled import Arrays, bound
from sentirule.text import scan_kernels
from sentirule.text.buffers import Column, Texts, share, utf8
from sentirule.text.characters import character_table, entity_table
from sentirule.text.flags import LISTED_ROLES
from sentirule.text.grammar_kernels import mark_grammar
from sentirule.text.language import Language, get_language
from sentirule.text.plain_words import QUEUE_SIZE
from sentirule.text.rewrites import REWRITE_WIDTH
from sentirule.text.token_kernels import MAX_WORD, SCRATCH_BYTES
from sentirule.text.tokens import NO_SPANS, Tokens
from sentirule.text.vocabulary import Vocabulary
from sentirule.text.word_table import FULL
from sentirule.threads import map_threads

_LEARNING_PIECE = 1 << 21  # characters; each piece starts a vocabulary of its own
_NO_CAUSES = np.empty(0, np.uint8)


class Scanner:
    """Finds words, emoji, sentences, clauses, negation and constructions. Threads may share it.

    `words` are the words that it knows, such as a model's. They keep their ids in every scan,
    and a stretched word ("goooood") is read as one of them if it can be.
    """

    def __init__(self, language: str | Language = "plain", words: Iterable[str] = ()) -> None:
        self.language = get_language(language)
        own_words, spelling, self._grammar = self.language.compiled
        self.vocabulary = own_words.copy()
        self.vocabulary.add(words)
        self.roles = spelling[0] & LISTED_ROLES
        self._tables = character_table(), entity_table(), *spelling
        self._settings = bool(self.language.strip_accents), bool(self.language.split_tags)
        self._reach = min(int(self.language.negation_scope), 1 << 30)

    def roles_of(self, words: np.ndarray) -> np.ndarray:
        """The role bits (see `text.flags`) of each word id."""
        return self.roles[np.minimum(words, len(self.roles) - 1)]

    def scan(self, texts: Texts, *, spans: bool = False, into: Vocabulary | None = None) -> Tokens:
        """Scan texts on all threads, giving ids to new words in order of appearance.

        The new words go to a copy of the scanner's vocabulary, or to `into`, which lets several
        calls share their ids. The result does not depend on the number of threads.
        """
        pieces = share(texts, _LEARNING_PIECE)
        parts = map_threads(lambda piece: self._scan(piece, spans, learn=True), pieces)
        if into is None and len(parts) == 1:
            return parts[0]
        vocabulary = self.vocabulary.copy() if into is None else into
        for part in parts:
            part.words, part.vocabulary = vocabulary.add(part.vocabulary)[part.words], vocabulary
        return Tokens.concatenate(parts)

    def scan_known(self, piece: Column, spans: bool = False) -> Tokens:
        """Scan one piece (see `buffers.share`) on this thread. Unknown words get the id 0."""
        return self._scan(piece, spans, learn=False)

    def scan_with_notes(self, text: str) -> tuple[Tokens, dict[int, str]]:
        """One text as `scan_known` reads it, and what constructions did to its tokens, by place."""
        causes = np.zeros(REWRITE_WIDTH * (len(text) + 1), np.uint8)
        tokens = self._scan([text], spans=True, learn=False, causes=causes)
        changed = np.flatnonzero(causes[: len(tokens.words)]).tolist()
        return tokens, {at: self.language.constructions[causes[at] - 1].note for at in changed}

    def _scan(
        self, piece: Column, spans: bool, learn: bool, causes: np.ndarray = _NO_CAUSES
    ) -> Tokens:
        data, bounds = utf8(piece)
        capacity, room = len(data) // 3 + 32, len(data) // 64 + 256
        while True:
            vocabulary = self.vocabulary.copy(room) if learn else self.vocabulary
            tokens, reading, marking = self._prepare((data, bounds), vocabulary, capacity, spans)
            # Empty texts need no reading, so the other kernels can be compiled before that one is.
            if (count := scan_kernels.scan(*reading) if len(data) else 0) != FULL:
                break
            capacity, room = 3 * capacity, 4 * room
        mark_grammar(*marking, causes)
        words, flags, offsets = tokens.words[:count], tokens.flags[:count], tokens.offsets
        if not spans:
            return Tokens(vocabulary, words, flags, offsets, NO_SPANS, NO_SPANS)
        starts, ends = tokens.starts, tokens.ends
        for places in (starts, ends):
            scan_kernels.to_string_indexes((data, bounds), offsets, places)
        return Tokens(vocabulary, words, flags, offsets, starts[:count], ends[:count])

    def standing_scan(self, texts: Arrays) -> tuple[Tokens, Callable[[], int], Callable[[], int]]:
        """Tokens, and the two calls that fill them from what these buffers then hold.

        The second may follow only if the first has not given FULL.
        """
        tokens, reading, marking = self._prepare(texts, self.vocabulary, len(texts[0]), False)
        return tokens, bound(scan_kernels.scan, *reading), bound(mark_grammar, *marking, _NO_CAUSES)

    def _prepare(
        self, texts: Arrays, vocabulary: Vocabulary, capacity: int, spans: bool
    ) -> tuple[Tokens, tuple[object, ...], tuple[object, ...]]:
        """Room for tokens, and both kernels' arguments. Only a copy of the vocabulary may grow."""
        words, flags = np.empty(capacity, np.int32), np.empty(capacity, np.uint8)
        starts, ends = (np.empty(capacity, np.int32) if spans else NO_SPANS for _ in range(2))
        offsets, points = np.zeros(len(texts[1]), np.int64), np.empty(MAX_WORD, np.int32)
        known = self._tables, self._settings, vocabulary.table, vocabulary is not self.vocabulary
        scratch = np.empty(QUEUE_SIZE, np.int64), points, np.empty(SCRATCH_BYTES, np.uint8)
        places = np.empty(capacity, np.int32)
        return (
            Tokens(vocabulary, words, flags, offsets, starts, ends),
            (texts, *known, (words, flags, starts, ends, offsets), scratch),
            ((words, flags, offsets), self._grammar, self._reach, (places, points)),
        )
