"""The Scoring Algorithm of Keith, Fuentes and Meneses (2017): a value for each token and text."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sentirule.lexicon import kernels
from sentirule.lexicon.word_lists import WordLists
from sentirule.model_file import require
from sentirule.text.flags import NEGATOR
from sentirule.text.language import Language, get_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens

SUGGESTION_VALUE = -0.025


@dataclass(frozen=True)
class Settings:
    """The numbers that the paper leaves open. The score is linear in each of them."""

    positive_bias: float = 1.0
    negative_bias: float = 1.25
    question_penalty: float = 0.4
    verb_penalty: float = 0.6


DEFAULTS = Settings()


@dataclass(slots=True)
class TokenValues:
    """Arrays with one item a token. A phrase is held by its first token.

    `values` (float64) is signed, and 0 for most tokens. Where it is not, `entries` indexes
    `Scorer.entries` and `effects` has the bits of `kernels` for what changed the value.
    """

    values: np.ndarray
    entries: np.ndarray
    effects: np.ndarray


class Scorer:
    """Word lists compiled for one language. It is safe to share between threads.

    With `whole_sentence`, a negator flips signs up to the sentence's end or the next negator, as
    published, and `scanner` reads no constructions. Otherwise a negator reaches as far as the
    scanner's negation does. `words` are further words for `scanner` to know.
    """

    def __init__(
        self,
        word_lists: WordLists,
        language: str | Language,
        whole_sentence: bool = False,
        words: Iterable[str] = (),
    ) -> None:
        self.word_lists, self.whole_sentence = word_lists, whole_sentence
        lists = {**word_lists.lists, "?": kernels.QUESTION}
        listed = list(dict.fromkeys([*word_lists.polarities, *lists]))
        phrases = [entry.split(" ") for entry in listed]
        require(all(map(all, phrases)), "an entry is blank")
        if whole_sentence:
            language = get_language(language).without_constructions()
        self.scanner = Scanner(language, chain(*phrases, words))
        vocabulary = self.scanner.vocabulary

        lengths = np.array([len(phrase) for phrase in phrases])
        heads = vocabulary.ids(phrase[0] for phrase in phrases)
        order = np.lexsort((-lengths, heads)).tolist()
        self.entries = [listed[at] for at in order]
        self.lengths = lengths[order]
        self._polarities = np.array(
            [word_lists.polarities.get(entry, 0.0) for entry in self.entries]
        )
        self._lists = np.array([lists.get(entry, 0) for entry in self.entries], np.uint8)
        self._roles = self.scanner.roles_of(np.arange(len(vocabulary))).astype(np.uint8)
        edges = np.append(0, self.lengths.cumsum()).astype(np.int32)
        spellings = vocabulary.ids(word for at in order for word in phrases[at])
        seconds = spellings[edges[:-1] + (self.lengths > 1)].astype(np.int64)
        followers = np.where(self._roles & NEGATOR, -1, 0)
        np.bitwise_or.at(followers, heads[order], np.where(self.lengths > 1, 1 << seconds % 64, -1))
        self._table = (
            followers,
            np.searchsorted(heads[order], np.arange(len(vocabulary) + 1)).astype(np.int32),
            edges,
            spellings,
            self._lists,
        )
        self._worth: dict[Settings, np.ndarray] = {}

    def value_tokens(self, tokens: Tokens, settings: Settings = DEFAULTS) -> TokenValues:
        """Each token's value, after negation and modifiers but before adversatives.

        The tokens may come from any scanner of the same language.
        """
        tokens = tokens.in_vocabulary(self.scanner.vocabulary)
        size = len(tokens.words)
        found = TokenValues(np.zeros(size), np.empty(size, np.int32), np.empty(size, np.uint8))
        kernels.value_tokens(
            (tokens.words, tokens.flags, self._roles),
            (*self._table, self._entry_worth(settings)),
            float(settings.verb_penalty),
            self.whole_sentence,
            (found.values, found.entries, found.effects),
        )
        return found

    def total(
        self, tokens: Tokens, settings: Settings = DEFAULTS
    ) -> tuple[np.ndarray, TokenValues]:
        """A row of `kernels.TOTALS` for each text, and the tokens' values after adversatives."""
        tokens = tokens.in_vocabulary(self.scanner.vocabulary)
        found = self.value_tokens(tokens, settings)
        totals = np.empty((len(tokens), len(kernels.TOTALS)))
        kernels.total_texts(
            tokens.words, tokens.flags, tokens.offsets, self._roles, found.values, totals
        )
        return totals, found

    def score(self, tokens: Tokens, settings: Settings = DEFAULTS) -> np.ndarray:
        """Each text's score: the mean of its sentences' totals."""
        return self.total(tokens, settings)[0][:, kernels.SCORE]

    def _entry_worth(self, settings: Settings) -> np.ndarray:
        if (worth := self._worth.get(settings)) is None:
            polarities = self._polarities
            worth = polarities * np.where(
                polarities > 0, settings.positive_bias, settings.negative_bias
            )
            worth[(self._lists & kernels.SUGGESTION != 0) & (polarities == 0)] = SUGGESTION_VALUE
            worth[self._lists & kernels.QUESTION != 0] = -settings.question_penalty
            self._worth = {settings: worth}
        return worth
