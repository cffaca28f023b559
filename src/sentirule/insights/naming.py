"""Names and terms for what was mined, in the reviewers' own words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sentirule.insights.candidates import WordClasses
from sentirule.insights.nouns import Sample
from sentirule.insights.terms import Hits, spell_terms
from sentirule.insights.wording import View
from sentirule.text.flags import CLAUSE_START, NEGATED
from sentirule.text.tokens import readable


@dataclass
class Namer:
    sample: Sample
    view: View
    classes: WordClasses

    def subjects(self, hits: Hits) -> np.ndarray:
        """The stem of the aspect just before each hit, or else just after it, or 0."""
        words, subject = self.view.tokens.words, self.classes.subject
        before, after = self._beside(hits.firsts, -1), self._beside(hits.lasts, 1)
        follows = (after != hits.lasts) & (self.view.tokens.flags[after] & NEGATED == 0)
        precedes = (before != hits.firsts) & subject[words[before]]
        return np.where(precedes, words[before], words[after] * (follows & subject[words[after]]))

    def part(self, hits: Hits, stem: int) -> str:
        """The aspect that `subjects` found for these hits."""
        leads = self.view.tokens.words[hits.firsts - 1] == stem
        at = np.where(leads, hits.firsts - 1, hits.lasts + 1)
        return self._written(self._grown(at, -1) if leads.all() else at, at)

    def statement(self, hits: Hits, subject: int) -> str:
        """A name such as "sound: poor", for phrases that begin or end with the subject."""
        words = self.view.tokens.words
        own = (words[hits.firsts] == subject) | (words[hits.lasts] == subject)
        hits = hits.take(own) if own.any() else hits
        leads = words[hits.firsts] == subject
        nouns, opinions = np.where(leads, [hits.firsts, hits.lasts], [hits.lasts, hits.firsts])
        if not leads.all():
            return f"{self._written(nouns, nouns)}: {self._written(opinions, opinions)}"
        noun = self._written(self._grown(nouns, -1), nouns)
        return f"{noun}: {self._written(opinions, opinions)}{self.sequel(hits)}"

    def sequel(self, hits: Hits) -> str:
        """What nearly always follows, if anything does: "no hot" goes on " water"."""
        ends = self._grown(hits.lasts, 1)
        grew = ends > hits.lasts
        return " " + self._written(hits.lasts[grew] + 1, ends[grew]) if grew.any() else ""

    def term(self, hits: Hits, codes: tuple[int, ...]) -> str:
        """A phrase as people wrote it, if that reads back the same, as "n't work" does not."""
        written, reader = self._written(hits.firsts, hits.lasts), self.sample.reader
        if spell_terms(reader, [written]) == [codes]:
            return written
        words = reader.vocabulary.words
        return readable(" ".join(words[self.classes.spellings[code >> 1]] for code in codes))

    def _beside(self, at: np.ndarray, step: int) -> np.ndarray:
        """The next token in this direction, or the same one at the edge of a clause."""
        flags = self.view.tokens.flags
        beside = np.clip(at + step, 0, len(flags) - 1)
        return np.where(flags[np.maximum(at, beside)] & CLAUSE_START, at, beside)

    def _grown(self, at: np.ndarray, step: int) -> np.ndarray:
        """Moved over the content words that nearly always adjoin, as in "air conditioning"."""
        for _ in range(2):
            beside = self._beside(at, step)
            words = self.view.tokens.words[beside] * (beside != at)
            word, count = Counter(words.tolist()).most_common(1)[0]
            if count < max(0.8 * len(at), 3) or not self.classes.content[word]:
                break
            at = np.where(words == word, beside, at)
        return at

    def _written(self, firsts: np.ndarray, lasts: np.ndarray) -> str:
        return self.sample.as_written(self.view.places[firsts], self.view.places[lasts])
