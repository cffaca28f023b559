"""Training texts, scanned once and kept as tokens for the passes that follow."""

from collections.abc import Iterable, Iterator

import numpy as np

from sentirule.rules.spool import Spool
from sentirule.text.buffers import Texts, as_column, split
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import NO_SPANS, Tokens
from sentirule.threads import map_threads

BLOCK_TOKENS = 1 << 21
_MEMORY = 256 << 20
_SCAN_SIZE = 1 << 25


class Corpus:
    """Blocks of tokens, each a fair sample of the rows even if the file is sorted by label."""

    def __init__(self, scanner: Scanner, batches: Iterable[Texts]) -> None:
        self.language, self.vocabulary = scanner.language, scanner.vocabulary.copy()
        self.n_rows = self.n_tokens = 0
        self._spool = Spool(_MEMORY)
        with Spool(_MEMORY) as scanned:
            for texts in batches:
                for piece in split(as_column(texts), _SCAN_SIZE):
                    tokens = scanner.scan(piece, into=self.vocabulary)
                    _store(scanned, tokens, self.n_rows + np.arange(len(tokens)))
                    self.n_rows += len(tokens)
                    self.n_tokens += len(tokens.words)
            self._deal(map(self._restore, scanned), self.n_tokens // BLOCK_TOKENS + 1)

    def _deal(self, parts: Iterator[tuple[Tokens, np.ndarray]], n_blocks: int) -> None:
        if n_blocks == 1:
            _store(self._spool, *_join(parts))
            return
        random = np.random.default_rng(0)
        with Spool(_MEMORY) as hands:
            for tokens, rows in parts:
                picks = np.array_split(random.permutation(len(rows)), n_blocks)
                for hand, picked in zip(map_threads(tokens.take, picks), picks, strict=True):
                    _store(hands, hand, rows[picked])
            for block in range(n_blocks):
                dealt = (self._restore(hands[at]) for at in range(block, len(hands), n_blocks))
                _store(self._spool, *_join(dealt))

    def _restore(self, block: tuple[np.ndarray, ...]) -> tuple[Tokens, np.ndarray]:
        words, flags, offsets, rows = block
        return Tokens(self.vocabulary, words, flags, offsets, NO_SPANS, NO_SPANS), rows

    def __iter__(self) -> Iterator[tuple[Tokens, np.ndarray]]:
        """Each block's tokens, and the numbers of its rows."""
        return map(self._restore, self._spool)

    def tokens(self) -> Iterator[Tokens]:
        return (tokens for tokens, _ in self)

    def close(self) -> None:
        self._spool.close()


def _store(spool: Spool, tokens: Tokens, rows: np.ndarray) -> None:
    spool.append(tokens.words, tokens.flags, tokens.offsets, rows)


def _join(parts: Iterable[tuple[Tokens, np.ndarray]]) -> tuple[Tokens, np.ndarray]:
    tokens, rows = zip(*parts, strict=True)
    return Tokens.concatenate(tokens), np.concatenate(rows)
