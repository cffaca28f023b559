import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from sentirule.errors import InputError
from sentirule.evaluation.metrics import measure

LABEL = st.sampled_from("abcd")


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(LABEL, LABEL), min_size=1, max_size=40))
def test_measures_agree_with_scikit_learn(pairs):
    truth, predicted = zip(*pairs, strict=True)
    ours = measure(truth, predicted, list("dcbae"))
    macro = reference.precision_recall_fscore_support(truth, predicted, average="macro")[:3]
    assert (ours.macro_precision, ours.macro_recall, ours.macro_f1) == pytest.approx(macro)
    assert ours.accuracy == pytest.approx(reference.accuracy_score(truth, predicted))
    assert ours.balanced_accuracy == pytest.approx(
        reference.balanced_accuracy_score(truth, predicted)
    )
    confusion = reference.confusion_matrix(truth, predicted, labels=ours.labels)
    assert (ours.confusion[:, :-1] == confusion).all()


def test_no_prediction_lowers_recall_but_not_precision():
    metrics = measure([1, 1, 1, 0], [1, None, 1, 0])
    assert (metrics.accuracy, metrics.coverage, metrics.majority.accuracy) == (0.75, 0.75, 0.75)
    assert metrics.precision.tolist() == [1, 1]
    assert metrics.recall.tolist() == pytest.approx([1, 2 / 3])


def test_calibration_by_a_worked_example():
    sure = np.array([0.95, 0.95, 0.65, 0.65, 0.5])
    probabilities = np.column_stack([1 - sure, sure])
    calibration = measure([1, 0, 1, 1, 0], [1, 1, 1, 1, None], [0, 1], probabilities).calibration
    assert calibration.ece == pytest.approx((0.45 + 0.35) / 2)
    assert calibration.log_loss == pytest.approx(-np.log([0.95, 0.05, 0.65, 0.65]).mean())
    assert [part["rows"] for part in calibration.bins] == [2, 2]


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="2 labels and 1 predictions"):
        measure([0, 1], [0])
