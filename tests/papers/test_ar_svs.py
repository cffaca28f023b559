import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone

from sentirule import InputError, WordVectors, extend_rules, papers
from sentirule.papers import ar_svs

SPACE = WordVectors(
    ["terrible", "bad", "mediocre", "regular", "good", "excellent"],
    [[0.55, 0.8], [0.48, 0.72], [0.52, 0.58], [0.55, 0.48], [0.61, 0.32], [0.65, 0.26]],
)
RULES = [
    {"antecedent": ["good"], "consequent": "+", "support": 0.4},
    {"antecedent": ["mediocre", "terrible"], "consequent": "-", "support": 0.2},
]
DOCUMENTS = [
    "The development of ideas could be considered regular at best, I recommend improving it.",
    "The format of this document is very bad. However, the idea behind the proposal is excellent.",
    "This work is extremely bad. The development of ideas is mediocre and the proposal itself "
    "has terrible writing",
]
POOLS = {
    -1: ["malo", "confuso", "pobre", "errores"],
    0: ["formato", "tabla", "figura", "resumen"],
    1: ["bueno", "claro", "excelente", "interesante"],
}


def spanish_reviews(rows=60):
    random = np.random.default_rng(0)
    scores = [number % 3 - 1 for number in range(rows)]
    return [f"El trabajo es {' y '.join(random.choice(POOLS[s], 4))}." for s in scores], scores


def test_worked_example_extends_the_rules():
    extended = extend_rules(RULES, SPACE, 1, similarity="euclidean")
    assert extended.select("antecedent", "consequent", "support", "source_term").rows() == [
        (["excellent"], "+", 0.4, "good"),
        (["regular"], "-", 0.2, "mediocre"),
        (["bad"], "-", 0.2, "terrible"),
    ]
    assert extended["source_rule"][1] == "mediocre + terrible → -"


@pytest.mark.parametrize("stem", [False, True])
@pytest.mark.parametrize(
    ("variant", "scores"),
    [
        ("BX", [[0, 0.2], [0.4, 0.2], [0, 0.4]]),
        ("B", [[0, 0], [0, 0], [0, 0.2]]),
        ("X", [[0, 0.2], [0.4, 0.2], [0, 0.2]]),
    ],
)
def test_worked_example_scores_the_documents(variant, scores, stem):
    options = {"rules": RULES, "vectors": SPACE, "neighbours": 1, "similarity": "euclidean"}
    model = papers.rbs_classifier(variant, stem=stem, **options).fit(["one", "two"], ["+", "-"])
    assert model["rbs"].transform(DOCUMENTS).tolist() == scores
    assert variant != "BX" or model.predict(DOCUMENTS).tolist() == ["-", "+", "-"]


@pytest.mark.parametrize("measure", ["support", "confidence"])
@pytest.mark.parametrize("variant", ["B", "X", "BX"])
def test_scores_are_the_sum_over_the_union_of_rules(variant, measure):
    texts, labels = spanish_reviews()
    rbs = papers.RuleBasedScoring(variant, measure=measure, vectors="ppmi").fit(texts, labels)
    weights = {}
    for frame in [rbs.rules_] * ("B" in variant) + [rbs.extended_] * ("X" in variant):
        for left, label, weight in frame.select("antecedent", "consequent", measure).rows():
            weights[tuple(left), label] = max(weight, weights.get((tuple(left), label), 0))
    expected = [
        [
            sum(w for (left, c), w in weights.items() if c == label and set(left) <= set(words))
            for label in rbs.classes_
        ]
        for words in rbs.words_.scan(texts).word_lists()
    ]
    assert weights
    np.testing.assert_allclose(rbs.transform(texts), expected)


@pytest.mark.parametrize(
    ("labels", "on_a_tie"),
    [([-1, 0, 1, 1], 0), (["bad", "good", "neutral"], "neutral"), ([0, 1, 2, 1], 1)],
)
def test_a_tie_is_neutral_where_that_class_exists(labels, on_a_tie):
    model = papers.HighestScore().fit(None, labels)
    assert model.predict([[0.3, 0.1 + 0.2, 0], [1, 0, 0]]).tolist() == [on_a_tie, labels[0]]


def test_without_any_rule_the_commonest_class_wins():
    model = papers.rbs_classifier(min_support=1).fit(
        ["cat", "dog", "", "owl", "eel"], list("aabbb")
    )
    assert model.predict(["cat", ""]).tolist() == ["b", "b"]


@pytest.mark.parametrize(
    "model",
    [
        papers.rbs_classifier("B", "nb"),
        papers.rbs_classifier("BX", "svm", vectors="lsa"),
        papers.lsa_baseline("svm"),
        papers.HybridClassifier("hs-svm"),
        papers.HybridClassifier("ehs-svm"),
    ],
    ids=["nb", "svm", "lsa", "hs-svm", "ehs-svm"],
)
def test_presets_learn_clone_and_pickle(model):
    texts, labels = spanish_reviews(90)
    fitted = pickle.loads(pickle.dumps(clone(model).fit(texts[:60], labels[:60])))
    assert fitted.score(texts[60:], labels[60:]) > 0.85


def test_the_graph_has_both_kinds_of_edge(tmp_path):
    networkx = pytest.importorskip("networkx")
    pytest.importorskip("matplotlib")
    graph = papers.rule_graph(RULES, SPACE, 1, "euclidean")
    papers.save_graph(graph, tmp_path / "rules.graphml")
    assert set(networkx.read_graphml(tmp_path / "rules.graphml").edges(data="kind")) == {
        ("mediocre", "terrible", "co-occurrence"),
        ("terrible", "mediocre", "co-occurrence"),
        ("good", "excellent", "similarity"),
        ("mediocre", "regular", "similarity"),
        ("terrible", "bad", "similarity"),
    }
    papers.save_graph(graph, tmp_path / "rules.png")
    assert (tmp_path / "rules.png").read_bytes().startswith(b"\x89PNG")


def test_a_table_is_reproduced_from_the_original_format(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"archive\.ics\.uci\.edu.* put it at .*reviews\.json"):
        ar_svs.reproduce(tmp_path, 5)
    reviews = [
        {"lan": "es", "text": text, "remarks": "", "orientation": str(score)}
        for text, score in zip(*spanish_reviews(), strict=True)
    ]
    reviews += [reviews[0] | {"lan": "en"}, reviews[0] | {"text": ""}]
    (tmp_path / "paper-reviews").mkdir()
    (tmp_path / "paper-reviews/reviews.json").write_text(
        json.dumps({"paper": [{"review": reviews}]})
    )
    assert len(papers.load_paper_reviews(tmp_path, 2).texts) == 40
    monkeypatch.setattr(ar_svs, "HOLDOUTS", 1)
    rows = {row.method: row for row in ar_svs.reproduce(tmp_path, 5) if row.metric == "accuracy"}
    assert rows["EHS-SVM"].paper == 0.59 and rows[ar_svs.DEFAULT_MODEL].paper is None
    assert all(row.ours > row.majority for row in rows.values())


def test_the_published_data_sets_have_their_published_sizes(data_dir):
    assert [len(papers.load_paper_reviews(data_dir, n).texts) for n in (2, 3, 5)] == [278, 382, 382]
    labels = papers.load_amazon_domain(data_dir, "automotive").labels
    assert (len(labels), (labels == "positive").sum()) == (736, 584)


def test_given_rules_match_expressions_and_words_with_any_accents():
    rules = [
        {"antecedent": ["sin duda"], "consequent": 1, "support": 0.5},
        {"antecedent": ["articulos"], "consequent": 0, "support": 0.25},
    ]
    scoring = papers.RuleBasedScoring(rules=rules, language="es").fit(["Sin duda, un artículo"])
    assert scoring.transform(["sin duda", "duda, ARTICULO"]).tolist() == [[0, 0.5], [0.25, 0]]


def test_a_hybrid_needs_enough_texts_for_its_folds():
    with pytest.raises(InputError, match="5 texts or more"):
        papers.HybridClassifier().fit(["good", "bad"], [1, 0])
