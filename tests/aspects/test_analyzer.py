import pickle
from dataclasses import replace

import numpy as np
import pytest

import sentirule
from sentirule import AspectAnalyzer, InputError
from sentirule.aspects.labelling import label_corpus, with_opinions
from sentirule.aspects.measures import compare
from sentirule.model_file import write_model
from sentirule.reviews.semeval import Corpus, Opinion, Sentence

TEXT = "The fish pie was great, and the waiter was awful. It is too expensive."


def changed(corpus, **fields):
    return Corpus(
        [replace(s, opinions=[replace(o, **fields) for o in s.opinions]) for s in corpus.sentences]
    )


def test_each_target_and_implied_category_gets_its_own_polarity(analyzer):
    frame = analyzer.predict_frame([None, TEXT])
    assert frame.drop("confidence", "opinion").rows() == [
        (1, "fish pie", 4, 12, "FOOD", "positive"),
        (1, "waiter", 32, 38, "SERVICE", "negative"),
        (1, None, None, None, "PRICE", "negative"),
    ]
    assert "great" in frame["opinion"][0] and "awful" in frame["opinion"][1]


def test_it_learns_all_three_tasks(analyzer, unseen):
    results = analyzer.evaluate(unseen)
    assert set(results) == {"polarity_accuracy", "category_f1", "target_f1", "pair_f1"}
    assert all(result["low"] > 0.85 for result in results.values())


def test_given_aspects_are_kept_and_their_polarities_never_read(analyzer, unseen):
    def label(corpus):
        return with_opinions(corpus, label_corpus(analyzer.model_, corpus, [True])[0])

    labelled = label(unseen)
    assert labelled == label(changed(unseen, polarity="conflict"))
    assert changed(labelled, polarity=None) == changed(unseen, polarity=None)


def test_a_saved_or_pickled_model_gives_the_same_results_and_holds_no_text(analyzer, tmp_path):
    analyzer.save(path := tmp_path / "model.sentirule")
    for model in (sentirule.load(path), pickle.loads(pickle.dumps(analyzer.model_))):
        assert model.predict_frame([TEXT]).equals(analyzer.predict_frame([TEXT]))
    assert b"pie was" not in path.read_bytes()


@pytest.mark.parametrize("name", ["polarity/levels", "targets/shared", "background/kinds"])
def test_a_file_with_a_short_table_is_refused(analyzer, tmp_path, name):
    parts = analyzer.model_.to_parts()
    parts.arrays[name] = parts.arrays[name][:-1]
    write_model(tmp_path / "bad.sentirule", "aspects", parts)
    with pytest.raises(InputError, match="damaged"):
        sentirule.load(tmp_path / "bad.sentirule")


@pytest.mark.parametrize(
    ("missing", "column"),
    [({"category": None}, "category"), ({"target": None, "span": None}, "target")],
)
def test_it_finds_only_what_the_data_has_in_any_language(corpus, missing, column):
    frame = AspectAnalyzer(language="fi").fit(changed(corpus, **missing)).predict_frame([TEXT])
    assert frame[column].is_null().all()
    assert frame["polarity"].to_list()[:2] == ["positive", "negative"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"polarity": "positive"}, "two polarities"),
        ({"span": None, "category": None}, "target or"),
        ({"span": (500, 600)}, "outside the text"),
        ({"polarity": 1}, "as strings"),
    ],
)
def test_data_that_cannot_teach_is_refused(corpus, fields, message):
    with pytest.raises(InputError, match=message):
        AspectAnalyzer().fit(changed(corpus, **fields))


def test_a_corpus_may_be_all_one_review(corpus):
    one = Corpus([replace(sentence, review="all") for sentence in corpus.sentences])
    assert AspectAnalyzer().fit(one).predict_frame([TEXT])["polarity"][1] == "negative"


def test_weights_that_would_overflow_are_refused(analyzer, tmp_path):
    parts = analyzer.model_.to_parts()
    parts.arrays["polarity/steps"] = np.full_like(parts.arrays["polarity/steps"], 1e38)
    write_model(tmp_path / "bad.sentirule", "aspects", parts)
    with pytest.raises(InputError, match="damaged"):
        sentirule.load(tmp_path / "bad.sentirule")


def test_polarities_under_other_names_are_not_scored_as_wrong(analyzer, unseen):
    with pytest.raises(InputError, match="as the model does"):
        analyzer.evaluate(changed(unseen, polarity="pos"))


def test_only_separate_lists_are_scored_apart():
    def counts(*opinions):
        gold = Corpus([Sentence("", list(opinions))])
        results = compare(gold, gold, gold)
        return {name: result["count"] for name, result in results.items() if "polarity" in name}

    term, implied = Opinion("a", (0, 1), None, "positive"), Opinion(None, None, "FOOD", "negative")
    assert counts(term, implied, replace(term, category="FOOD")) == {"polarity_accuracy": 3}
    assert counts(term, implied, replace(implied, polarity="conflict")) == {
        "polarity_accuracy": 1,
        "category_polarity_accuracy": 1,
        "category_polarity_accuracy_with_conflict": 2,
    }


def test_an_encoder_is_recorded_and_its_share_is_named(corpus, tiny_encoder, tmp_path):
    analyzer = AspectAnalyzer(tiny_encoder).fit(corpus)
    analyzer.save(tmp_path / "model.sentirule")
    model = sentirule.load(tmp_path / "model.sentirule")
    frame = model.predict_frame(["", TEXT])
    assert frame["polarity"].to_list() == ["positive", "negative", "negative"]
    assert frame.equals(analyzer.predict_frame(["", TEXT]))
    assert model.predict_frame([]).schema == frame.schema
    assert "(the encoder)" in [evidence.rule for evidence in model.explain(TEXT)[0].why.evidence]
    tokens = model.scanner.scan([TEXT], spans=True)
    first = tokens.starts.searchsorted(frame["start"].drop_nulls())
    chances = model.judge_spans(tokens, first, first + 1, [TEXT])
    assert model.classes_[chances.argmax(axis=1)].tolist() == ["positive", "negative"]
    with pytest.raises(InputError, match="needs the texts"):
        model.judge_spans(tokens, first, first + 1)


def test_measures_count_as_semeval_does():
    def corpus_of(*lists):
        return Corpus([Sentence("", list(o), out_of_scope=at == 2) for at, o in enumerate(lists)])

    soup, waiter = (
        Opinion("soup", (0, 4), "FOOD", "positive"),
        Opinion("he", (5, 7), "STAFF", "negative"),
    )
    implied, torn = Opinion(None, None, "FOOD", "negative"), replace(waiter, polarity="conflict")
    gold = corpus_of([soup, implied, waiter], [torn], [soup])
    judged = corpus_of([soup, soup, waiter], [waiter], [waiter])
    found = corpus_of([soup, replace(waiter, span=(5, 6))], [implied], [waiter])
    values = {name: result["value"] for name, result in compare(gold, judged, found).items()}
    expected = {
        "polarity_accuracy": 2 / 3,
        "polarity_accuracy_with_conflict": 2 / 4,
        "category_f1": 2 * 2 / (3 + 3),
        "target_f1": 2 * 1 / (3 + 2),
        "pair_f1": 2 * 1 / (4 + 3),
    }
    assert values.keys() == expected.keys()
    np.testing.assert_allclose(list(values.values()), list(expected.values()))
