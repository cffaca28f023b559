import pickle
import subprocess
import sys

import numpy as np
import pytest

import sentirule
from sentirule import InputError, KernelClassifier
from sentirule.kernel import fitting
from sentirule.kernel.documents import encode_documents
from sentirule.kernel.model import KernelModel
from sentirule.text.scanner import Scanner

ORDER = ["negative", "neutral", "positive"]
OPINIONS = [
    ["terrible", "awful", "not good", "useless"],
    ["grey", "as listed", "medium sized", "delivered"],
    ["wonderful", "excellent", "great", "lovely"],
]
THINGS = ["soup", "kettle", "lamp", "service", "room", "case"]
TEXTS = [f"The {thing} was {word}." for words in OPINIONS for word in words for thing in THINGS]
LABELS = np.repeat(ORDER, len(TEXTS) // 3)


@pytest.fixture(scope="module")
def fitted():
    return KernelClassifier(ordered=ORDER).fit(TEXTS, LABELS)


def test_it_handles_words_that_training_lacked(fitted):
    unseen = ["The chair was dreadful.", "The chair was grey.", "The chair was superb."]
    assert fitted.predict(unseen).tolist() == ORDER


def test_a_prior_brings_words_that_training_lacked_and_is_saved():
    texts = [f"The {thing} was {side}{end}." for end in "bcd" for side in "xz" for thing in THINGS]
    labels = ["negative" if " x" in text else "positive" for text in texts]
    prior = sentirule.RuleClassifier("en", prior=None, extend=False).fit(texts * 2, labels * 2)
    accuracies = []
    for given in (None, prior.model_):
        model = KernelClassifier(language="en", prior=given).fit(texts[:24], labels[:24]).model_
        loaded = KernelModel.from_parts(model.to_parts())
        accuracies.append((loaded.predict(texts[24:]) == labels[24:]).mean())
    assert accuracies[0] < accuracies[1] == 1
    with pytest.raises(InputError, match="prior is"):
        KernelClassifier(prior="en-aspects").fit(TEXTS, LABELS)


def test_rows_without_a_verdict_have_a_status(fitted):
    texts = ["", None, "🦓", "El hotel es muy bonito pero las camas son duras", "Great lamp"]
    statuses = ["empty", "empty", "no-evidence", "other-language", "ok"]
    frame = fitted.predict_frame(texts)
    assert (frame["status"].to_list(), frame["predicted"][2]) == (statuses, "neutral")
    assert fitted.predict_proba([]).shape == (0, 3)


def test_a_text_scores_alike_alone_and_in_a_batch(fitted):
    np.testing.assert_allclose(
        fitted.predict_proba(TEXTS[5:6])[0], fitted.predict_proba(TEXTS)[5], atol=1e-5
    )


def test_it_says_that_it_cannot_explain(fitted):
    with pytest.raises(InputError, match="cannot explain"):
        fitted.explain("Great lamp")


def test_a_saved_model_scores_alike_without_scikit_learn(fitted, tmp_path):
    fitted.save(tmp_path / "m")
    for model in (sentirule.load(tmp_path / "m"), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_array_equal(model.predict_proba(TEXTS), fitted.predict_proba(TEXTS))
    script = (
        "import sys, sentirule; sentirule.load(sys.argv[1]).predict(['good']);"
        "assert not {'sklearn', 'polars', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "m"], check=True)


def test_parts_that_disagree_are_refused(fitted):
    parts = fitted.model_.to_parts()
    parts.arrays["features/vectors"] = np.tile(parts.arrays["features/vectors"], 2)
    with pytest.raises(ValueError, match="do not fit"):
        KernelModel.from_parts(parts)


def test_large_inputs_take_the_iterative_route_in_any_language(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_DUAL_ROWS", 10)
    assert KernelClassifier(language="fi").fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.95


def test_repeating_texts_with_random_labels_earns_no_confidence():
    labels = np.random.default_rng(0).integers(0, 2, len(TEXTS))
    model = KernelClassifier().fit(TEXTS * 4, np.tile(labels, 4))
    assert model.predict_proba(TEXTS).max(axis=1).mean() < 0.7


def test_two_texts_are_enough_and_one_is_not():
    assert KernelClassifier().fit(["good", "bad"], [1, 0]).predict_proba(
        ["good"]
    ).sum() == pytest.approx(1)
    with pytest.raises(InputError, match="different texts"):
        KernelClassifier().fit(["good", "good"], [1, 0])


def test_the_file_names_its_encoder(tiny_encoder, tmp_path):
    model = KernelClassifier(tiny_encoder).fit(TEXTS, LABELS)
    model.save(tmp_path / "m")
    loaded = sentirule.load(tmp_path / "m")
    assert loaded.encoder.name == str(tiny_encoder)
    np.testing.assert_allclose(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS), atol=1e-5)


def test_each_sentence_is_encoded_with_its_punctuation():
    class Recorder:
        def encode(self, texts):
            self.texts = texts
            return np.eye(len(texts), dtype=np.float32)

    encoder = Recorder()
    vectors = encode_documents(encoder, Scanner("en"), ['"Fine soup." Slow, though.', "", "Ok"])
    assert encoder.texts == ['"Fine soup."', "Slow, though.", "Ok"]
    np.testing.assert_allclose(vectors**2, [[0.5, 0.5, 0], [0, 0, 0], [0, 0, 1]], atol=1e-6)
