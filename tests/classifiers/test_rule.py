import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sentirule
from sentirule import InputError, RuleClassifier
from sentirule.rules import corpus, counting, learning, solver

OPINIONS = {
    "negative": ["terrible", "broken", "not good", "a waste of money", "useless"],
    "neutral": ["average", "so so", "okay", "ordinary"],
    "positive": ["great", "excellent", "not bad", "a joy to use", "good"],
}
THINGS = ["kettle", "lamp", "chair", "blender", "desk", "radio"]


def reviews(size, labels=("negative", "positive"), seed=0):
    pick = np.random.default_rng(seed).choice
    y = pick(labels, size).tolist()
    return [f"The {pick(THINGS)} is {pick(OPINIONS[label])}. Day {pick(99)}" for label in y], y


def plain(**options):
    return RuleClassifier(**{"extend": False, "prior": None} | options)


@pytest.mark.parametrize("ordered", [None, ["negative", "neutral", "positive"]])
@pytest.mark.parametrize("make", [plain, RuleClassifier])
def test_learns_three_classes(make, ordered):
    model = make(ordered=ordered).fit(*reviews(300, list(OPINIONS)))
    assert model.score(*reviews(200, list(OPINIONS), seed=1)) > 0.95


def test_ordered_scores_are_linear_in_one_value():
    texts, y = reviews(200, list(OPINIONS))
    stars = [{"negative": "poor", "neutral": "fair", "positive": "good"}[label] for label in y]
    model = plain(ordered=["poor", "fair", "good"]).fit(texts, stars)
    assert model.classes_.tolist() == ["fair", "good", "poor"]
    assert np.linalg.matrix_rank(model.model_.table.weights, tol=1e-3) == 1
    assert model.predict(["It is useless", "It is excellent"]).tolist() == ["poor", "good"]


@pytest.mark.parametrize("labels", [(0, 1), (7, -3), (False, True), ("no", "sí"), (1.0, 5.0)])
def test_labels_come_back_as_they_were_given(labels, tmp_path):
    texts, y = reviews(60)
    model = plain().fit(pl.Series(texts), [labels[label == "positive"] for label in y])
    model.save(tmp_path / "model")
    for scorer in (model, sentirule.load(tmp_path / "model")):
        predicted = scorer.predict(["terrible", "excellent"]).tolist()
        assert [(value, type(value)) for value in predicted] == [(v, type(v)) for v in labels]
        assert scorer.predict_frame(["terrible"])["predicted"].to_list() == [labels[0]]


@pytest.mark.parametrize("make", [plain, RuleClassifier])
def test_one_row_of_each_class_is_enough(make):
    model = make().fit(["good", "bad"], [1, 0])
    assert model.predict(["bad", "good"]).tolist() == [0, 1]


def test_probabilities_reflect_noise_in_the_labels():
    texts, y = reviews(3000)
    flipped = np.random.default_rng(1).random(len(y)) < 0.2
    model = plain().fit(texts, (np.array(y) == "positive") ^ flipped)
    assert model.predict_proba(reviews(500, seed=2)[0]).max(axis=1).mean() == pytest.approx(
        0.8, abs=0.04
    )


def test_weights_shift_the_decision():
    texts, y = ["it came today", "it came late"] * 100, ["a"] * 170 + ["b"] * 30
    assert plain().fit(texts, y).predict_proba(texts[:1])[0, 1] < 0.3
    assert plain(class_weight="balanced").fit(texts, y).predict_proba(texts[:1])[
        0, 1
    ] == pytest.approx(0.5, abs=0.05)
    assert plain(class_weight={"b": 30}).fit(texts, y).predict(texts[:1]) == ["b"]


def test_rows_without_weight_teach_nothing():
    texts, y = reviews(100)
    model = plain().fit(texts + ["great zork"] * 300, y + ["negative"] * 300, [1] * 100 + [0] * 300)
    assert model.predict(["great"]) == ["positive"]
    assert not model.explain("zork").evidence


def test_max_rules_keeps_the_rules_that_matter():
    model = RuleClassifier(max_rules=25).fit(*reviews(400))
    assert len(model.model_.rules_frame()) == 25
    assert model.score(*reviews(200, seed=1)) > 0.95


def test_extension_reaches_unseen_words_with_the_right_sign():
    model = RuleClassifier(prior=None).fit(*reviews(100))
    unseen = {
        "dreadful": "negative",
        "superb": "positive",
        "unreliable": "negative",
        "reliable": "positive",
    }
    assert model.predict(list(unseen)).tolist() == list(unseen.values())
    [evidence] = model.explain("dreadful").evidence
    assert (evidence.origin, evidence.note) == (
        "extended",
        "never seen in training; close to 'terrible'",
    )
    assert not plain().fit(*reviews(100)).explain("dreadful").evidence


def test_the_prior_helps_sentiment_and_leaves_topics_alone():
    texts, y = reviews(60)
    model = RuleClassifier(extend=False).fit(texts, y)
    assert model.predict(["Rude and filthy", "Delicious and friendly"]).tolist() == [
        "negative",
        "positive",
    ]
    assert {evidence.origin for evidence in model.explain("filthy").evidence} == {"built-in"}
    topics = RuleClassifier(extend=False).fit(texts, [text.split()[1] for text in texts])
    assert set(topics.model_.rules_frame()["origin"]) == {"mined"}


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("das Gerät ist prima", "das Gerät ist kaputt"),
        ("这个很好", "这个很差"),
        ("यह अच्छा है", "यह बुरा है"),
    ],
)
def test_other_languages_train_on_plain_terms(good, bad):
    model = RuleClassifier().fit([good, bad] * 20, [1, 0] * 20)
    assert model.predict_frame([bad, good])["predicted"].to_list() == [0, 1]


@pytest.mark.parametrize("sizes", [(3, 3), (19, 1), (95, 5)])
def test_few_or_lopsided_numeric_labels_keep_the_prior(sizes):
    texts = reviews(sizes[0], ["positive"])[0] + reviews(sizes[1], ["negative"])[0]
    model = RuleClassifier().fit(texts, [1] * sizes[0] + [0] * sizes[1])
    assert model.predict(["Rude and filthy", "Delicious and friendly"]).tolist() == [0, 1]


def test_labels_that_only_sound_like_sentiment_do_not_follow_the_prior():
    texts, _ = reviews(250)
    names = dict.fromkeys(THINGS, "neutral") | {"kettle": "positive", "lamp": "negative"}
    y = [names[text.split()[1]] for text in texts]
    model = RuleClassifier().fit(texts[:50], y[:50])
    assert model.score(texts[50:], y[50:]) > 0.9


def test_a_few_rows_of_each_subject_reach_related_words():
    subjects = {
        "money": ["the price went up", "a high fee", "I was charged twice", "costs too much"],
        "delivery": [
            "the parcel is late",
            "shipping took weeks",
            "not delivered",
            "lost in the mail",
        ],
        "food": ["the soup was cold", "dry chicken", "the pasta had no sauce", "stale bread"],
    }
    rows = [(text, name) for name, texts in subjects.items() for text in texts]
    model = RuleClassifier().fit(*zip(*rows, strict=True))
    unseen = ["pricey subscription", "courier never arrived", "soggy pizza"]
    assert model.predict(unseen).tolist() == list(subjects)


def test_the_last_words_of_a_long_text_count_for_more():
    model, filler = plain().fit(*reviews(100)), " zzq" * 70
    first, last = (
        model.explain(text).margins()[0] for text in ("great" + filler, filler + " great")
    )
    assert last == pytest.approx(first * solver.WEIGHTING.closing)


def test_swapping_a_word_for_people_changes_nothing():
    model = RuleClassifier().fit(*reviews(100))
    texts = [f"The {people} waiter was not bad" for people in ("mexican", "swedish", "disabled")]
    assert not np.ptp(model.predict_proba(texts), axis=0).any()


def test_words_for_people_gain_no_weight_by_extension():
    model = RuleClassifier(prior=None).fit(*reviews(100))
    assert not model.explain("handicapped vietnamese women").evidence


def test_named_labels_survive_renumbering_by_scikit_learn():
    texts, y = reviews(90, list(OPINIONS))
    order, halves = ["positive", "negative", "neutral"], [np.arange(45), np.arange(45, 90)]
    model = plain(ordered=order, class_weight=dict(zip(order, (1, 2, 3), strict=True)))
    chances = cross_val_predict(model, texts, y, cv=[halves, halves[::-1]], method="predict_proba")
    np.testing.assert_allclose(
        chances[45:], model.fit(texts[:45], y[:45]).predict_proba(texts[45:])
    )


def test_an_empty_first_batch_does_not_hide_the_language():
    model = plain().fit_batches([([], []), (["es muy bueno", "no es bueno"], [1, 0])])
    assert model.model_.language.code == "es"


def test_a_language_with_no_shipped_space_builds_its_own():
    texts, y = reviews(6000)
    unweighted = ["The lamp is shoddy. Day 1", "The desk is shoddy. Day 2"] * 20
    model = RuleClassifier(language="xx").fit(texts + unweighted, y + y[:40], [1] * 6000 + [0] * 40)
    assert [evidence.origin for evidence in model.explain("shoddy").evidence] == ["extended"]


def test_the_same_seed_gives_the_same_model_on_any_threads(monkeypatch):
    texts, y = reviews(300, list(OPINIONS))
    first = RuleClassifier().fit(texts, y).predict_proba(texts)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    np.testing.assert_array_equal(RuleClassifier().fit(texts, y).predict_proba(texts), first)


def test_training_from_disk_on_sorted_batches_is_as_good(monkeypatch):
    texts, y = reviews(2000, seed=3)
    y, texts = zip(*sorted(zip(y, texts, strict=True)), strict=True)
    expected = plain().fit(texts, y).predict_proba(texts)
    monkeypatch.setattr(corpus, "BLOCK_TOKENS", 2000)
    for module in (corpus, counting, learning, solver):
        monkeypatch.setattr(module, "_MEMORY", 0)
    model = plain().fit_batches(
        (texts[at : at + 300], y[at : at + 300]) for at in range(0, 2000, 300)
    )
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=0.02)


def test_works_in_scikit_learn_with_two_jobs():
    texts, y = reviews(120)
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), plain())
    assert cross_val_score(pipeline, texts, y, cv=2, n_jobs=2, scoring="roc_auc").min() > 0.95
    search = GridSearchCV(plain(), {"max_rules": [1, 100]}, cv=2, n_jobs=2).fit(texts, y)
    assert search.best_params_ == {"max_rules": 100}
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_).predict(texts)


@pytest.mark.parametrize(
    ("options", "texts", "y", "message"),
    [
        ({}, ["a", "b"], [1, 1], "only one class"),
        ({}, [], [], "no rows"),
        ({}, ["a", "b"], [1, 0, 1], "2 texts but 3 labels"),
        ({}, ["a", "b", "c"], ["x", "y", float("nan")], "missing"),
        ({}, ["a", "b"], ["x", 1], "mix text and numbers"),
        ({}, ["a"] * 500, list(range(500)), "limit is 100"),
        ({}, ["a", "b"], [b"x", b"y"], "strings, finite numbers"),
        ({"class_weight": {"x": 1, "typo": 2}}, ["a", "b"], ["x", "y"], "typo"),
        ({"language": "en", "prior": "es"}, ["a", "b"], [0, 1], "prior is for"),
        ({}, ["", None], [0, 1], "no words"),
        ({}, ["zzq", "qqz"], [0, 1], "two different texts"),
        ({"ordered": [0]}, ["a", "b"], [0, 1], "does not list"),
        ({"max_rules": 0}, ["a", "b"], [0, 1], "max_rules"),
        ({"class_weight": "even"}, ["a", "b"], [0, 1], "class_weight"),
    ],
)
def test_bad_input_is_named(options, texts, y, message):
    with pytest.raises(InputError, match=message):
        plain(**options).fit(texts, y)


def test_accuracy_and_calibration_on_imdb(data_dir):
    train, test = (
        pl.read_parquet(data_dir / "imdb" / f"{part}.parquet") for part in ("train", "test")
    )
    frame = (
        RuleClassifier(prior=None).fit(train["text"], train["label"]).predict_frame(test["text"])
    )
    accuracy = (frame["predicted"] == test["label"]).mean()
    assert accuracy > 0.925
    assert frame["confidence"].mean() == pytest.approx(accuracy, abs=0.03)
