"""Fitting the three parts of an aspect model. Its numbers were chosen on training folds."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sentirule.aspects import categories, encoding, polarity, targets
from sentirule.aspects.background import SIGNALS, Background, Passage
from sentirule.aspects.learning import Design, fit_spans, word_traits
from sentirule.aspects.linear import Detector, Linear
from sentirule.aspects.mentions import CONFLICT, Mentions, review_runs
from sentirule.errors import InputError
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.kernel.fitting import Fit, fit_kernel
from sentirule.kernel.projection import typical_gamma
from sentirule.kernel.weights import Features, KernelWeights
from sentirule.reviews.semeval import Corpus
from sentirule.scoring.calibration import calibrate
from sentirule.scoring.classes import Classes
from sentirule.scoring.folds import text_groups
from sentirule.scoring.privacy import shareable_words
from sentirule.text.flags import CLAUSE_START, SYMBOL

_MAX_CATEGORIES = 300
_TARGET_THRESHOLD = 0.3  # F1 is flat from 0.25 to 0.4
_VALIDATION_ROWS = 5000
_FOURIER_VALUES = 100_000_000  # more random features are better, but every row's are held at once
_TARGET_PRIOR = 0.8  # the share of a built-in model's weights that target finding starts from
_INTERCEPT_SCALE, _TOKEN_SCALE, _MENTION_SCALE = 3, 3, 5
_CATEGORY_THRESHOLDS = np.arange(0.15, 0.505, 0.01)
_RAREST_SCALE = 1.45  # of a feature that no sentence has; a common one's falls with its log count
# Least squares shrinks the scores of rare categories most, so those are lifted a little.
_COMMONEST_LIFT, _LIFT_POWER = 0.8, -0.15


class _Scales(NamedTuple):
    """How large one part's features are made. The larger, the less their weights are penalised."""

    shared: list[tuple[int, float]]  # where each block of shared features ends, and its scale
    channels: list[float]  # of a word's own weight, for each part that it can play
    meaning: float  # of its vector
    usage: float  # of the numbers that say how it is used


_TARGET_SCALES = _Scales([(targets.LAYOUT.shared, 0.3)], [1.2, 0.3, 0.3], 0.8, 1)
_CATEGORY_SCALES = _Scales([(categories.LAYOUT.shared, 0.5)], [1], 1, 0.3)
_POLARITY_SCALES = _Scales(
    [(polarity.N_OWN_SIGNALS, 3), (polarity.N_SIGNAL_FEATURES, 1), (polarity.LAYOUT.shared, 0.4)],
    [1, 1, 0.4, 0.4, 0.4],
    0.5,
    0.2,
)


def with_corpus_words(background: Background, texts: list[str]) -> Background:
    """Add the words that repeat and are not private. The rest show what unknown ones are like."""
    tokens = background.scanner.scan(texts)
    repeated = np.bincount(tokens.words, minlength=len(tokens.vocabulary)) >= 2
    new = np.flatnonzero(repeated & shareable_words(tokens, background.language.code))
    new = new[new >= len(background.scanner.vocabulary)]
    return background.with_words(tokens.vocabulary.spell(new))


@dataclass
class Trainer:
    """Fits parts on one corpus. With an encoder, each fit also leaves its part of it in `heads`."""

    background: Background
    corpus: Corpus
    encoder: SentenceEncoder | None = None
    seed: int = 0
    heads: dict[str, KernelWeights] = field(default_factory=dict)

    def __post_init__(self) -> None:
        texts = [sentence.text for sentence in self.corpus.sentences]
        tokens = self.background.scanner.scan_known(texts, spans=True)
        if not len(tokens.words):
            raise InputError("The texts hold no words to learn from.")
        self.passage: Passage = self.background.read(tokens, review_runs(self.corpus))
        if self.encoder:
            self.passage.vectors = encoding.encode(
                self.encoder, texts, tokens, np.arange(len(texts))
            )
        self._in_scope = np.array([not s.out_of_scope for s in self.corpus.sentences])
        self.opinions = [pair for pair in self.corpus.opinions() if self._in_scope[pair[0]]]
        # Validation keeps a review together. Sentences that stand alone are grouped by their text,
        # and so are those of a corpus that is all one review.
        reviews = np.array(self.corpus.review_numbers())
        sizes = np.bincount(reviews)[reviews]
        self._groups = np.where((sizes > 1) & (sizes < len(texts)), reviews, text_groups(texts))
        self._words = len(self.background.scanner.vocabulary)

    def fit_targets(self, prior: Linear | None = None, memory: float = 1.0) -> Detector | None:
        """Below 1, `memory` holds back single words in favour of classes of words."""
        tokens = self.passage.tokens
        spans = [pair for pair in self.opinions if pair[1].span]
        truth = _span_marks(Mentions.of_opinions(tokens, spans, []), tokens.flags)
        if not truth.any():
            return None
        kept = np.flatnonzero(self._in_scope[tokens.rows()])
        rows = targets.token_rows(self.passage).take(kept)
        own, *neighbours = _TARGET_SCALES.channels
        scaled = self._scaled(_TARGET_SCALES._replace(channels=[memory * own, *neighbours]))
        design = Design(targets.LAYOUT, rows, *scaled)
        dense = np.full((len(kept), 1), _INTERCEPT_SCALE, np.float32)
        if self.encoder:
            dense = np.hstack([dense, _TOKEN_SCALE * encoding.token_inputs(self.passage)[kept]])
        start = np.zeros(truth[kept].shape, np.float32)
        if prior:
            prior = prior.scaled(_TARGET_PRIOR, self._words)
            start = prior.score(rows)
        weights, extra = fit_spans(design, dense, start, tokens.flags[kept], truth[kept])
        intercept = _INTERCEPT_SCALE * extra[0]
        if prior:
            weights, intercept = weights + prior.weights, intercept + prior.intercept
        if self.encoder:
            self.heads["targets"] = _linear_head(_TOKEN_SCALE * extra[1:])
        return Detector(Linear.of(targets.LAYOUT, weights, intercept), _TARGET_THRESHOLD)

    def fit_categories(self) -> tuple[Detector | None, list[str]]:
        """The detector, and the categories' names."""
        names = sorted({opinion.category for _, opinion in self.opinions if opinion.category})
        if not names:
            return None, []
        if len(names) > _MAX_CATEGORIES:
            raise InputError(
                f"There are {len(names):,} categories; the limit is {_MAX_CATEGORIES}. "
                "Merge the rare ones, or check that the column holds categories."
            )
        truth = np.zeros((len(self.corpus.sentences), len(names)), bool)
        for sentence, opinion in self.opinions:
            if opinion.category:
                truth[sentence, names.index(opinion.category)] = True
        kept = np.flatnonzero(self._in_scope)
        rows, layout = categories.sentence_rows(self.passage).take(kept), categories.LAYOUT
        traits, scales = self._scaled(_CATEGORY_SCALES)
        counts = np.bincount(rows.ids, minlength=len(scales)).clip(max=len(kept) / 2)
        rarity = _RAREST_SCALE * np.log((len(kept) + 1) / (counts + 1)) / np.log(len(kept) + 1)
        scales *= rarity
        scales[: len(SIGNALS)] = 1
        traits *= rarity[layout.shared :, None]
        design = Design(layout, rows, traits, scales)
        pooled, own = design.pooled(), design.own()
        if vectors := self.passage.vectors:
            features = Features(vectors.sentences[kept], pooled / 2, own / 2)
        else:
            features = Features(None, pooled, own)
        fit = self._fit(features, truth[kept], self._groups[kept])
        shares = truth[kept].mean(axis=0)
        lift = (_COMMONEST_LIFT * (shares / shares.max()) ** _LIFT_POWER).astype(np.float32)
        coef, intercept, fourier = (
            fit.model.coef * lift,
            fit.model.intercept * lift,
            fit.model.fourier,
        )
        if fourier:
            mapped, coef = coef[: fourier.n_components], coef[fourier.n_components :] / 2
            widths = [fourier.n_inputs, 0, 0]
            self.heads["categories"] = KernelWeights(fourier, widths, mapped, 0 * intercept)
        weights = design.fold(*np.split(coef, [pooled.shape[1]]))
        threshold = _best_threshold(fit.held_out * lift, truth[kept][fit.held_out_rows])
        return Detector(Linear.of(layout, weights, intercept), threshold), names

    def fit_polarity(
        self,
        detector: Detector | None,
        names: list[str],
        weights: np.ndarray | None = None,
        penalty: float | None = None,
    ) -> tuple[Linear, Classes]:
        """`detector` and `names` are those of the categories; `weights` has one for each sentence.

        Without a `penalty` (λ), validation chooses it.
        """
        labelled = [pair for pair in self.opinions if pair[1].polarity not in (None, CONFLICT)]
        classes, indexes = Classes.encode([str(opinion.polarity) for _, opinion in labelled])
        mentions = Mentions.of_opinions(self.passage.tokens, labelled, names)
        if detector:
            mentions = categories.anchored(mentions, self.passage.tokens, detector.linear)
        rows, _ = polarity.mention_rows(
            self.passage, polarity.review_context(self.passage), mentions
        )
        design = Design(polarity.LAYOUT, rows, *self._scaled(_POLARITY_SCALES))
        dense = pooled = design.pooled()
        if self.encoder:
            inputs = _MENTION_SCALE * encoding.mention_inputs(self.passage, mentions)
            dense = np.hstack([pooled, inputs])
        weights = np.ones(len(indexes)) if weights is None else weights[mentions.sentences]
        fit = self._fit(
            Features(None, dense, design.own()),
            classes.targets[indexes],
            self._groups[mentions.sentences],
            weights,
            penalty,
        )
        held = fit.held_out_rows
        calibration = calibrate(fit.held_out, indexes[held], classes, weights[held])
        coef = (fit.model.coef @ calibration.slopes).astype(np.float32)
        by_trait, encoded, own = np.split(coef, [pooled.shape[1], dense.shape[1]])
        if self.encoder:
            self.heads["polarity"] = _linear_head(_MENTION_SCALE * encoded)
        intercept = calibration.apply(fit.model.intercept)
        return Linear.of(polarity.LAYOUT, design.fold(by_trait, own), intercept), classes

    def _scaled(self, scales: _Scales) -> tuple[np.ndarray, np.ndarray]:
        """The words' traits and each feature's scale, as `Design` takes them."""
        ends, values = zip(*scales.shared, strict=True)
        blocks = np.repeat(values, np.diff(ends, prepend=0)), np.tile(scales.channels, self._words)
        traits = word_traits(self.background, scales.meaning, scales.usage)
        return traits, np.concatenate(blocks, dtype=np.float32)

    def _fit(
        self,
        features: Features,
        truth: np.ndarray,
        groups: np.ndarray,
        weights: np.ndarray | None = None,
        penalty: float | None = None,
    ) -> Fit:
        return fit_kernel(
            features,
            truth,
            groups=groups,
            weights=weights,
            penalty=penalty,
            gamma=None if features.mapped is None else typical_gamma(features.mapped),
            n_components=min(max(_FOURIER_VALUES // len(groups), 2000), 16_384),
            seed=self.seed,
            validation_rows=min(len(groups), _VALIDATION_ROWS),
        )


def _linear_head(coef: np.ndarray) -> KernelWeights:
    return KernelWeights(None, [0, len(coef), 0], coef, np.zeros(coef.shape[1], np.float32))


def _span_marks(mentions: Mentions, flags: np.ndarray) -> np.ndarray:
    """Which tokens begin, lie in and end a target. Spans that cannot be found are left out."""
    marks = np.zeros((len(flags), len(targets.OUTPUTS)), bool)
    for first, stop in sorted(
        set(zip(mentions.first.tolist(), mentions.stop.tolist(), strict=True))
    ):
        if first == stop or (flags[first:stop] & SYMBOL).any():
            continue
        touches = marks[first - (not flags[first] & CLAUSE_START), targets.INSIDE]
        if not (touches or marks[first].any() or (flags[first + 1 : stop] & CLAUSE_START).any()):
            marks[first, targets.BEGINS] = marks[stop - 1, targets.ENDS] = True
            marks[first:stop, targets.INSIDE] = True
    return marks


def _best_threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """The threshold with the best F1, smoothed over its neighbours."""
    f1 = [
        ((scores > t) & truth).sum() / ((scores > t).sum() + truth.sum() + 1)
        for t in _CATEGORY_THRESHOLDS
    ]
    return float(_CATEGORY_THRESHOLDS[2 + np.convolve(f1, np.ones(5), "valid").argmax()])
