"""The aspect kernels against plain Python. Those for spans and sums are in test_targets."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sentirule
from sentirule.aspects import categories, polarity, targets
from sentirule.aspects.background import LEXICON, RULES
from sentirule.aspects.mentions import Mentions
from sentirule.text import flags as fl

WORDS = "the soup Staff was not good awful very but although and , . ! 👍 zzq".split()  # noqa: SIM905
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join), max_size=3)
EDGE = 256


def read(texts):
    model = sentirule.load("en-aspects")
    sentences, rows = model.scanner.scan_known(["the soup", *texts]).split_at(fl.SENTENCE_START)
    return model, model.background.read(sentences, rows)


def sentences_of(passage):
    offsets = passage.tokens.offsets.tolist()
    return [range(low, high) for low, high in zip(offsets, offsets[1:], strict=False)]  # noqa: RUF007


def hashed(number, bits):
    return (number * 0x9E3779B97F4A7C15 % 2**64) >> (64 - bits)


def totals(pairs):
    found = {}
    for key, amount in pairs:
        found[key] = found.get(key, 0) + float(amount)
    return pytest.approx(found, abs=1e-5)


def row_totals(rows, row, keys=None):
    own = slice(*rows.offsets[row : row + 2])
    ids = rows.ids[own].tolist()
    named = ids if keys is None else zip(ids, keys[own].tolist(), strict=True)
    return totals(zip(named, rows.amounts[own], strict=True)).expected


@settings(max_examples=25)
@given(TEXTS)
def test_category_features(texts):
    passage = read(texts)[1]
    rows, words = categories.sentence_rows(passage), passage.tokens.words.tolist()
    for row, places in enumerate(sentences_of(passage)):
        share, expected = (len(places) + 2) ** -0.5, []
        for at in places:
            pair = (words[at] << 24) + words[at - 1] if at - 1 in places else words[at]
            expected += [(n, share * abs(value)) for n, value in enumerate(passage.signals[at])]
            expected += [
                (2 + hashed(pair, 13), share),
                (categories.LAYOUT.shared + words[at], share),
            ]
        assert row_totals(rows, row) == totals(expected)


def naive_token_features(passage, places, at):
    words, flags = passage.tokens.words.tolist(), passage.tokens.flags.tolist()
    opinions, rules = np.abs(passage.signals[:, LEXICON]), np.abs(passage.signals[:, RULES])
    opens = at == places[0] or bool(flags[at] & fl.CLAUSE_START)
    closes = at == places[-1] or bool(flags[at + 1] & fl.CLAUSE_START)
    far_before, before, own, after, far_after = (
        int(passage.word_classes[at + gap]) if at + gap in places else EDGE for gap in range(-2, 3)
    )
    before, after = EDGE if opens else before, EDGE if closes else after
    left, right = (
        next(
            (g for g in range(1, 5) if at + side * g in places and opinions[at + side * g] > 0.1), 0
        )
        for side in (-1, 1)
    )
    capitals = 2 * (not opens and bool(flags[at - 1] & fl.CAPITALISED))
    capitals += not closes and bool(flags[at + 1] & fl.CAPITALISED)
    strength = min(int(3 * float(opinions[places].max())), 3)
    density = min(int(12 * sum(rules[places].tolist()) / (len(places) + 2)), 3)
    keys = [
        *[(at == places[0],), (at == places[-1],), (own,), (before, own), (own, after)],
        *[(before, after), (far_before, before), (after, far_after), (far_before, opens)],
        *[
            (far_after, closes),
            (flags[at] & (fl.CAPITALISED | fl.SENTENCE_START), capitals, not words[at]),
        ],
        *[(left,), (right,), (strength, bool(opinions[at])), (density, min(len(places) // 6, 4))],
    ]
    ids = [
        hashed(((template * 1_000_003 + a) * 1_000_003 + b) * 1_009 + c, 15)
        for template, (a, b, c) in enumerate((*key, 0, 0)[:3] for key in keys)
    ]
    shared = targets.LAYOUT.shared
    ids[0] = ids[0] if opens else shared + 3 * words[at - 1] + 1
    ids[1] = ids[1] if closes else shared + 3 * words[at + 1] + 2
    return [shared + 3 * words[at], *ids]


@settings(max_examples=25)
@given(TEXTS)
def test_target_features(texts):
    passage = read(texts)[1]
    expected = [naive_token_features(passage, s, at) for s in sentences_of(passage) for at in s]
    assert targets.token_rows(passage).ids.reshape(len(expected), -1).tolist() == expected


def naive_distance(passage, target, at):
    """One step for each word on the way, and more for each joint."""
    distance, is_past_opinion, step = 0, False, 1 if at > target else -1
    for place in range(target + step, at + step, step) if at != target else ():
        joint = max(place, place - step)
        flag, role = int(passage.tokens.flags[joint]), int(passage.roles[joint])
        pauses = bool(flag & fl.CLAUSE_START)
        distance += 1 + 3 * pauses + 4 * bool(role & (fl.ADVERSATIVE | fl.CONCESSIVE))
        distance += (role == fl.SCOPE_END) + 5 * (
            is_past_opinion and (role == fl.SCOPE_END or pauses)
        )
        is_past_opinion |= bool(abs(passage.signals[place, LEXICON]) > 0.1)
    return distance


def naive_word_features(passage, places, target):
    """The features of a one-word mention that come from tokens, as ((feature, token), amount)."""
    words, flags = passage.tokens.words.tolist(), passage.tokens.flags.tolist()
    distances = {at: naive_distance(passage, target, at) for at in places}
    nearness = {at: (math.exp(-d / 3.5), math.exp(-d / 8), 1) for at, d in distances.items()}
    for at in places:
        near = 0.3 * nearness[at][0] + 0.7 * nearness[at][1] + (len(places) + 4) ** -0.5 / 2
        yield (polarity.LAYOUT.shared + 5 * words[at] + (flags[at] & fl.NEGATED), at), near
        if at > places[0] and distances[at] < 8:
            pair = hashed(words[at - 1] * 1_000_003 + words[at], 14)
            yield (polarity.N_SIGNAL_FEATURES + pair, at), near
        for signal in np.flatnonzero(passage.signals[at]).tolist():
            values = passage.signals[:, signal].tolist()
            for reach, doubt in enumerate((0.15, 0.4, 0.8)):
                total = doubt + sum(nearness[other][reach] * abs(values[other]) for other in places)
                zone = 3 if reach == 0 and at > target else reach
                zone = 4 if reach == 2 and (flags[at] ^ flags[target]) & fl.CONCEDED else zone
                feature = (2 * zone + signal) * 2 + (values[at] > 0)
                yield (feature, at), nearness[at][reach] * abs(values[at]) / total


def every_word(passage):
    first = np.arange(len(passage.tokens.words))
    return Mentions.of_spans(passage.sentences_of(first), first, first + 1)


@settings(max_examples=25)
@given(TEXTS)
def test_polarity_features(texts):
    passage = read(texts)[1]
    context = polarity.review_context(passage)
    rows, sources = polarity.mention_rows(passage, context, every_word(passage))
    for sentence, places in enumerate(sentences_of(passage)):
        for target in places:
            found = row_totals(rows, target, sources)
            of_words = {key: amount for key, amount in found.items() if key[1] >= 0}
            assert of_words == totals(naive_word_features(passage, places, target))
            of_review = [amount for key, amount in found.items() if key[1] == polarity.REVIEW]
            assert of_review[::2] == pytest.approx(context[sentence].ravel())


@settings(max_examples=25)
@given(TEXTS)
def test_the_first_opinion_holds_the_word_that_most_favours_the_label(texts):
    model, passage = read(texts)
    judged = model.judge(passage, every_word(passage))
    rows, sources = judged.features(slice(None))
    labels, rivals = judged.scores.argmax(axis=1), model.classes.rivals(judged.scores)
    for target, (label, rival) in enumerate(zip(labels, rivals, strict=True)):
        margins = np.zeros(len(labels))
        for (feature, at), amount in row_totals(rows, target, sources).items():
            if at >= 0 and label != model.classes.neutral:
                listed, rule = passage.signals[at]
                trust = 1 if listed else (0.2 + min(abs(rule), 0.4)) * (at != target)
                weights = model.polarity.weights[feature]
                agrees = listed * model.classes.polarities[label] >= 0
                margins[at] += agrees * trust * amount * (weights[label] - weights[rival])
        first, stop = judged.opinions[target, 0]
        assert margins[first:stop].max(initial=0) == pytest.approx(
            margins.max() * (margins.max() >= 0.08), abs=1e-4
        )
