from collections import Counter

import numpy as np
import pytest
import scipy.sparse
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from sentirule.errors import InputError
from sentirule.papers import rff_rls, rff_rls_features
from sentirule.papers.rff_rls_features import PaperFeatures, count_features, rff_rls_pipeline
from sentirule.papers.rff_rls_output import write_arff
from sentirule.reviews.semeval import Corpus, Opinion, Sentence, write_semeval


def count_words(texts):
    return [
        Counter(f"word={word}" for word in text.split()) + Counter(["tag=NN"]) for text in texts
    ]


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Four small files whose words give the polarity away, and no need of spaCy."""
    monkeypatch.setattr(rff_rls, "count_features", count_words)
    monkeypatch.setattr(rff_rls, "load_tagger", lambda: None)
    monkeypatch.setattr(rff_rls, "DIMENSIONS", (40, 200))
    monkeypatch.setattr(rff_rls, "FOLDS", 2)
    random, sentences = np.random.default_rng(0), []
    for at, polarity in enumerate(random.choice(rff_rls.CLASSES, 120)):
        text = " ".join(f"{polarity}{number}" for number in random.integers(0, 15, 4))
        sentences.append(Sentence(text, [Opinion(polarity=polarity)], review=str(at // 3)))
    (tmp_path / "semeval2015").mkdir()
    for train, test in rff_rls.FILES.values():
        write_semeval(tmp_path / "semeval2015" / train, Corpus(sentences[:90]))
        write_semeval(tmp_path / "semeval2015" / test, Corpus(sentences[60:]))
    return tmp_path


def test_the_stop_list_holds_the_rarest_the_commonest_and_those_of_low_idf():
    texts = ["the very very very very very", "the soup", "the soup once", "the fish fish"]
    features = PaperFeatures(2, 1, 0.1).fit_counts(count_words(texts))
    assert features.stop_words_ == ["once", "the", "very"]
    assert features.get_feature_names_out().tolist() == ["tag=NN", "word=fish", "word=soup"]
    assert features.transform_counts(count_words(["fish fish new"])).toarray().tolist() == [
        [1, 2, 0]
    ]


def test_spacy_gives_words_penn_tags_and_entities():
    pytest.importorskip(rff_rls_features.SPACY_MODEL)
    (counts,) = count_features(["We ate good soup in Paris."])
    assert {"word=soup", "tag=JJ", "entity=LOCATION"} <= counts.keys()
    assert "word=." not in counts


def test_a_missing_model_is_an_error_that_says_how_to_install_it(monkeypatch):
    pytest.importorskip("spacy")
    monkeypatch.setattr(rff_rls_features, "SPACY_MODEL", "absent_model")
    with pytest.raises(InputError, match="python -m spacy download"):
        rff_rls_features.load_tagger.__wrapped__()


def test_every_table_figure_and_file_is_made(data):
    pytest.importorskip("matplotlib")
    rows = rff_rls.reproduce(data, output=data)
    assert sorted({row.table for row in rows}) == list(rff_rls.TABLES)
    assert all(row.ours > row.majority for row in rows if "D=200" in row.method)
    made = {path.name for path in data.glob("*.*")}
    assert made == {"figure2.png", "figure3.png", "laptops.arff", "restaurants.arff"}


def test_the_closed_form_folds_equal_refitting_the_preset(data):
    train = rff_rls.Opinions(data, rff_rls.FILES["laptops"][0], 0)
    folds = train.folds(rff_rls.BY_REVIEW)
    assert all(len(set(folds[train.reviews == review])) == 1 for review in train.reviews)
    rows = {(row.dataset, row.method): row.ours for row in rff_rls.reproduce(data, 6)}
    for kernel in ("linear", "rbf"):
        preset = rff_rls_pipeline(40, kernel)[1:]
        found = cross_val_predict(preset, train.matrix, train.y, cv=PredefinedSplit(folds))
        assert rows["laptops, folds by review", f"RLS {kernel}, D=40"] == (found == train.y).mean()


def test_arff_quotes_names_and_always_gives_the_class(tmp_path):
    matrix = scipy.sparse.csr_array([[0, 2.0], [0, 0]])
    write_arff(tmp_path / "a.arff", matrix, ["5%", "word='s"], ["bad", "good"])
    assert (tmp_path / "a.arff").read_text().splitlines()[1:] == [
        r"@attribute '5\%' numeric",
        r"@attribute 'word=\'s' numeric",
        "@attribute class {'bad','good'}",
        "@data",
        "{1 2,2 'bad'}",
        "{2 'good'}",
    ]


@pytest.mark.parametrize(("table", "message"), [(1, "is missing"), (8, "tables 1 to 7")])
def test_missing_files_and_tables_are_named(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        rff_rls.reproduce(tmp_path, table)
