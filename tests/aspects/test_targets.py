from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentirule.aspects.linear import FeatureRows, Layout, Linear
from sentirule.aspects.targets import likely_spans, marginals
from sentirule.text.flags import CLAUSE_START, SYMBOL

chains = st.tuples(
    st.lists(st.sampled_from([0, 0, 0, CLAUSE_START, SYMBOL]), min_size=1, max_size=7),
    st.integers(0, 1000),
)


def choices(flags, start=0):
    """Every set of spans that neither touch within a clause nor leave one."""
    yield []
    for first in range(start, len(flags)):
        for stop in range(first + 1, len(flags) + 1):
            if flags[stop - 1] & SYMBOL or (stop > first + 1 and flags[stop - 1] & CLAUSE_START):
                break
            gap = stop < len(flags) and not flags[stop] & CLAUSE_START
            yield from ([(first, stop), *rest] for rest in choices(flags, stop + gap))


def enumerated(chain):
    flags = np.array(chain[0], np.uint8)
    scores = np.random.default_rng(chain[1]).normal(0, 2, (len(flags), 3)).astype(np.float32)
    total, weights = 0.0, {}
    for spans in choices(flags):
        weight = np.exp(
            sum(scores[a, 0] + scores[a:b, 1].sum() + scores[b - 1, 2] for a, b in spans)
        )
        total += weight
        for span in spans:
            weights[span] = weights.get(span, 0) + weight
    return scores, flags, total, {span: weight / total for span, weight in weights.items()}


@given(chains)
def test_marginals_equal_a_sum_over_every_choice_of_spans(chain):
    scores, flags, total, chances = enumerated(chain)
    expected = np.zeros(scores.shape)
    for (first, stop), chance in chances.items():
        expected[first, 0] += chance
        expected[first:stop, 1] += chance
        expected[stop - 1, 2] += chance
    found, log_total = marginals(scores, flags)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    np.testing.assert_allclose(log_total, np.log(total), atol=1e-4)


@given(chains, st.sampled_from([0.1, 0.35, 0.5]))
def test_spans_have_their_exact_probability_and_never_overlap(chain, threshold):
    scores, flags, _, chances = enumerated(chain)
    first, stop, confidence = likely_spans(scores, flags, threshold)
    spans = list(zip(first.tolist(), stop.tolist(), strict=True))
    np.testing.assert_allclose(confidence, [chances[span] for span in spans], atol=1e-4)
    assert (confidence >= threshold).all()
    assert all(one[1] <= other[0] for one, other in pairwise(spans))
    assert {span for span, chance in chances.items() if chance > 0.501} <= set(spans)


@given(st.integers(1, 7), st.integers(0, 100))
def test_linear_scores_are_a_matrix_product_within_rounding(outputs, seed):
    random = np.random.default_rng(seed)
    weights, intercept = random.normal(size=(4 + 2 * 5, outputs)), random.normal(size=outputs)
    ids, amounts = random.integers(14, size=9).astype(np.int32), random.random(9, np.float32)
    scores = Linear.of(Layout(4, 2), weights, intercept).score(
        FeatureRows(np.array([0, 4, 4, 9]), ids, amounts)
    )
    parts = np.split(weights[ids] * amounts[:, None], [4, 4])
    np.testing.assert_allclose(scores, [intercept + part.sum(axis=0) for part in parts], atol=0.05)
