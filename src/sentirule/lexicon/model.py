"""The lexicon model: thresholds cut the Scoring Algorithm's score into ordered classes."""

from dataclasses import asdict, astuple, dataclass
from typing import Self

import numpy as np

from sentirule.lexicon import kernels
from sentirule.lexicon.scorer import Scorer, Settings
from sentirule.lexicon.word_lists import MAX_STRENGTH, WordLists
from sentirule.model_file import Parts, require
from sentirule.scoring.calibration import Calibration
from sentirule.scoring.classes import Classes
from sentirule.scoring.explanation import Evidence
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import Verdicts, statuses
from sentirule.text.buffers import Column, Texts, share
from sentirule.text.language import Language
from sentirule.text.language_check import LanguageCheck, foreign_rows
from sentirule.text.tokens import readable
from sentirule.threads import map_threads

_NOTES = {kernels.AMPLIFIED: "amplified", kernels.MITIGATED: "mitigated"}


@dataclass(eq=False, repr=False)
class LexiconModel(ScoringModel):
    """Class scores are linear in the score. `induced` holds the words learned from training."""

    kind = "lexicon"

    classes: Classes
    word_lists: WordLists
    induced: dict[str, float]
    settings: Settings
    whole_sentence: bool
    calibration: Calibration
    language: Language
    language_check: LanguageCheck

    def __post_init__(self) -> None:
        words = self.language_check.words
        lists = self.word_lists.plus(self.induced)
        self.scorer = Scorer(lists, self.language, self.whole_sentence, words)
        self._votes = self.language_check.votes(self.scorer.scanner.vocabulary)
        baseline = self.calibration.intercepts
        self._baselines = np.array([self.classes.without_evidence(baseline), baseline])

    def __repr__(self) -> str:
        return f"<LexiconModel: {len(self.scorer.entries):,} entries for {self.classes_.tolist()}>"

    def polarity(self, texts: Texts) -> np.ndarray:
        """The Scoring Algorithm's own score of each text, before any threshold."""

        def score(piece: Column) -> np.ndarray:
            return self.scorer.score(self.scorer.scanner.scan_known(piece), self.settings)

        return np.concatenate(map_threads(score, share(texts)))

    def judge_piece(self, piece: Column) -> Verdicts:
        tokens = self.scorer.scanner.scan_known(piece)
        totals, _ = self.scorer.total(tokens, self.settings)
        matched = totals[:, kernels.MATCHES] > 0
        scores = totals[:, kernels.SCORE, None] * self.calibration.slopes
        scores += self._baselines[matched.view(np.uint8)]
        status = statuses(tokens.offsets, foreign_rows(tokens, self._votes), matched)
        return Verdicts(scores, status, totals[:, kernels.MIXED] > 0)

    def find_evidence(self, text: str) -> tuple[np.ndarray, list[Evidence]]:
        tokens = self.scorer.scanner.scan_known([text], spans=True)
        totals, found = self.scorer.total(tokens, self.settings)
        places: dict[tuple[int, int], list[int]] = {}
        for at in np.flatnonzero(found.values).tolist():
            places.setdefault((int(found.entries[at]), int(found.effects[at])), []).append(at)
        slopes = self.calibration.slopes[0] / totals[0, kernels.SENTENCES]
        labels = self.classes_.tolist()
        evidence = []
        for (entry, effects), firsts in places.items():
            spelling = self.scorer.entries[entry]
            ends = tokens.ends[self.scorer.lengths[entry] - 1 + firsts]
            contribution = slopes * found.values[firsts].sum()
            negation = "NOT " if effects & (kernels.FLIPPED | kernels.DENIED) else ""
            evidence.append(
                Evidence(
                    negation + readable(spelling),
                    list(zip(tokens.starts[firsts].tolist(), ends.tolist(), strict=True)),
                    dict(zip(labels, contribution.tolist(), strict=True)),
                    "induced" if spelling in self.induced else "word list",
                    ", ".join(note for bit, note in _NOTES.items() if effects & bit),
                )
            )
        return self._baselines[int(totals[0, kernels.MATCHES] > 0)], evidence

    def to_parts(self) -> Parts:
        parts = Parts(
            {"settings": asdict(self.settings), "whole_sentence": self.whole_sentence},
            asdict(self.calibration),
        )
        parts.add_child("induced", WordLists(self.induced).to_parts())
        parts.add_child("gate", self.language_check.to_parts())
        for name in ("classes", "word_lists", "language"):
            parts.add_child(name, getattr(self, name).to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = Classes.from_parts(parts.child("classes"))
        settings = Settings(**parts.settings["settings"])
        require(all(0 <= value <= MAX_STRENGTH for value in astuple(settings)), "bad settings")
        return cls(
            classes,
            WordLists.from_parts(parts.child("word_lists")),
            WordLists.from_parts(parts.child("induced")).polarities,
            settings,
            bool(parts.settings["whole_sentence"]),
            Calibration(
                parts.array("slopes", np.float64, 1, len(classes)),
                parts.array("intercepts", np.float64, len(classes)),
            ),
            Language.from_parts(parts.child("language")),
            LanguageCheck.from_parts(parts.child("gate")),
        )
