"""The kernel model for whole texts, as it is saved and loaded."""

from dataclasses import asdict, dataclass
from typing import NoReturn, Self

import numpy as np

from sentirule.errors import InputError
from sentirule.kernel.documents import (
    SUMMARY_COLUMNS,
    DocumentFeatures,
    Documents,
    encode_documents,
    prior_polarities,
)
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.kernel.weights import KernelWeights
from sentirule.lexicon.kernels import MATCHES, MIXED
from sentirule.lexicon.scorer import Scorer
from sentirule.lexicon.word_lists import WordLists
from sentirule.model_file import Parts, require
from sentirule.rules.model import RuleModel
from sentirule.scoring.calibration import Calibration
from sentirule.scoring.classes import Classes
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import EMPTY, NO_EVIDENCE, Verdicts, statuses
from sentirule.text.buffers import Column, Texts, as_column
from sentirule.text.language import Language
from sentirule.text.language_check import LanguageCheck, foreign_rows


def make_scorer(word_lists: WordLists, language: Language, check: LanguageCheck) -> Scorer:
    """Training and scoring must scan alike, since known words decide how stretched ones read."""
    return Scorer(word_lists, language, words=check.words)


@dataclass(eq=False, repr=False)
class KernelModel(ScoringModel):
    """Its scores are not a sum over words, so it gives no explanations."""

    kind = "kernel"
    explains = False

    classes: Classes
    features: DocumentFeatures
    weights: KernelWeights
    calibration: Calibration
    word_lists: WordLists
    language: Language
    language_check: LanguageCheck
    encoder: SentenceEncoder | None
    prior: RuleModel | None

    def __post_init__(self) -> None:
        self._scorer = make_scorer(self.word_lists, self.language, self.language_check)
        self._votes = self.language_check.votes(self._scorer.scanner.vocabulary)

    def __repr__(self) -> str:
        encoder = f", with the encoder {self.encoder.name!r}" if self.encoder else ""
        return f"<KernelModel for {self.classes_.tolist()}{encoder}>"

    def judge(self, texts: Texts) -> Verdicts:
        # An encoder has its own threads, and sorts and shares best when given every text at once.
        return self.judge_piece(as_column(texts)) if self.encoder else super().judge(texts)

    def judge_piece(self, piece: Column) -> Verdicts:
        scanner = self._scorer.scanner
        tokens = scanner.scan(piece)
        known = tokens.in_vocabulary(scanner.vocabulary)
        totals, found = self._scorer.total(known)
        polarities = prior_polarities(self.prior, piece)
        encoded = encode_documents(self.encoder, scanner, piece)
        features = self.features.transform(Documents(tokens, found.values, polarities, encoded))
        scores = self.calibration.apply(self.weights.decision(features))

        informed = features.dense.any(axis=1) | (features.sparse.sum(axis=1) > 0)
        informed |= totals[:, MATCHES] > 0
        status = statuses(tokens.offsets, foreign_rows(known, self._votes), informed)
        blank = np.isin(status, (EMPTY, NO_EVIDENCE))
        scores[blank] = self.classes.without_evidence(scores[blank])
        return Verdicts(scores, status, totals[:, MIXED] > 0)

    def find_evidence(self, text: str) -> NoReturn:
        raise InputError(
            "A kernel model is not linear in the words, so it cannot explain its scores exactly. "
            "For explanations, train a rule model (--method rules, or RuleClassifier)."
        )

    def to_parts(self) -> Parts:
        parts = Parts(arrays=asdict(self.calibration))
        parts.add_child("gate", self.language_check.to_parts())
        for name in (
            "classes",
            "features",
            "weights",
            "word_lists",
            "language",
            "encoder",
            "prior",
        ):
            if (child := getattr(self, name)) is not None:
                parts.add_child(name, child.to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = Classes.from_parts(parts.child("classes"))
        features = DocumentFeatures.from_parts(parts.child("features"))
        weights = KernelWeights.from_parts(parts.child("weights"))
        encoder, encoded = None, 0
        if "encoder" in parts.settings:
            encoder = SentenceEncoder.from_parts(parts.child("encoder"))
            encoded = len(parts.child("encoder").arrays["probe"])
        widths = [SUMMARY_COLUMNS, features.vectors.shape[1] + encoded, features.sparse_width]
        fits = weights.widths == widths and len(features.encoder_axis) == encoded
        require(fits, "its weights do not fit its features")
        calibration = Calibration(
            parts.array("slopes", np.float64, len(weights.intercept), len(classes)),
            parts.array("intercepts", np.float64, len(classes)),
        )
        return cls(
            classes,
            features,
            weights,
            calibration,
            WordLists.from_parts(parts.child("word_lists")),
            Language.from_parts(parts.child("language")),
            LanguageCheck.from_parts(parts.child("gate")),
            encoder,
            RuleModel.from_parts(parts.child("prior")) if "prior" in parts.settings else None,
        )
