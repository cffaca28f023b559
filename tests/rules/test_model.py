import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

import sentirule
from sentirule import InputError, model_file
from sentirule.rules.model import RuleModel, Weighting
from sentirule.rules.patterns import Patterns
from sentirule.rules.table import MINED, RuleTable
from sentirule.scoring.classes import Classes
from sentirule.text import buffers
from sentirule.text.language import get_language
from sentirule.text.language_check import LanguageCheck

RULES = {("good",): 2, ("¬good",): -2, ("bad",): -3, ("stopped working",): -4, ("lid", "leaks"): -1}


def make_model(labels=("negative", "neutral", "positive")):
    weights = np.outer(list(RULES.values()), np.linspace(-1, 1, len(labels)))
    return RuleModel(
        Classes(np.array(labels)),
        RuleTable.of(Patterns.of_terms(RULES), weights, MINED),
        np.linspace(0, 0.2, len(labels)),
        Weighting(smoothing=1, power=0.5, concession=0.5, strong=3),
        get_language("en"),
        LanguageCheck.for_language("en"),
    )


MODEL = make_model()
PIECES = ["good", "not", "bad", "stopped", "working", "lid", "leaks", "but", ".", "é😍", "<br>"]
text_of = st.lists(st.sampled_from(PIECES), max_size=15).map(" ".join)
TEXTS = ["good", "not good but bad", "the lid leaks", "", "it stopped working"] * 40


@given(text_of)
def test_explanations_add_up_to_the_scores(text):
    why = MODEL.explain(text)
    for label, score in why.scores.items():
        total = why.baseline[label] + sum(e.contribution[label] for e in why.evidence)
        assert total == pytest.approx(score, abs=1e-12)
    assert list(why.probabilities.values()) == pytest.approx(MODEL.predict_proba([text])[0])
    assert why.label == MODEL.predict([text])[0]


def test_a_rule_counts_once_and_lists_every_span():
    text = "É😍 good, GOOD. Leaks at the lid; it stopped <b>working</b>"
    why = MODEL.explain(text)
    assert {e.rule: [text[a:b] for a, b in e.spans] for e in why.evidence} == {
        "good": ["good", "GOOD"],
        "lid + leaks": ["Leaks", "lid"],
        "stopped working": ["stopped <b>working"],
    }
    assert why.scores["positive"] == pytest.approx(0.2 + (2 - 1 - 4) / (3 + 1) ** 0.5)


def test_statuses_and_mixed():
    texts = ["good", None, " ", "a box", "Das ist nicht gut und sehr schlecht", "good but bad"]
    frame = MODEL.predict_frame(texts, explain=True)
    assert frame["status"].to_list() == [
        "ok",
        "empty",
        "empty",
        "no-evidence",
        "other-language",
        "ok",
    ]
    assert frame["predicted"].to_list() == ["positive", None, None, "neutral", None, "negative"]
    assert frame["mixed"].to_list() == [False, None, None, False, None, True]
    assert frame["evidence"][5] == "bad (+3.46); good (-1.15)"
    assert make_model((0, 1)).predict_frame(["a box", "good"])["predicted"].to_list() == [None, 1]
    assert MODEL.predict_frame([]).shape == (0, 7)


def test_evidence_is_weighed_against_the_opposite_pole():
    why = sentirule.load("en").explain("I love it. I hate it. I hate it so much.")
    assert {why.label, why.rival} == {"negative", "positive"}
    assert min(why.margins()) < -1 < 1 < max(why.margins())


def test_a_conceded_side_counts_twice_towards_mixed():
    texts = ["good. bad, stopped working", "good, but bad, stopped working"]
    assert MODEL.predict_frame(texts)["mixed"].to_list() == [False, True]


def test_scores_do_not_depend_on_batches_or_threads(monkeypatch):
    alone = np.vstack([MODEL.predict_proba([text]) for text in TEXTS])
    monkeypatch.setattr(buffers, "PIECE_SIZE", 64)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(MODEL.predict_proba, [TEXTS] * 8):
            np.testing.assert_array_equal(result, alone)


def predict_in_child(queue):
    queue.put(MODEL.predict(TEXTS).tolist())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_can_predict(monkeypatch):
    monkeypatch.setattr(buffers, "PIECE_SIZE", 64)
    expected, context = MODEL.predict(TEXTS).tolist(), multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=predict_in_child, args=(queue,))
    child.start()
    assert queue.get(timeout=60) == expected
    child.join()


def test_text_stays_text_in_a_notebook_and_a_terminal():
    why = MODEL.explain("good <img src=x onerror=alert(1)> [bold]x \x1b[2J")
    assert "<img" not in why._repr_html_()
    assert ">good</mark>" in why._repr_html_()
    console = Console(record=True, width=200)
    console.print(why)
    shown = console.export_text()
    assert "[bold]x" in shown
    assert "\x1b" not in shown


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "rules.sentirule"
    MODEL.save(path)
    return path


def test_saved_and_pickled_models_score_the_same(saved):
    for copy in (sentirule.load(saved), pickle.loads(pickle.dumps(MODEL))):
        np.testing.assert_array_equal(copy.predict_proba(TEXTS), MODEL.predict_proba(TEXTS))


def test_predicting_imports_nothing_heavy(saved):
    script = (
        "import sys, sentirule; sentirule.load(sys.argv[1]).predict(['good']);"
        "print({'sklearn', 'polars', 'pandas', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved], text=True) == "set()\n"


@given(st.data())
def test_damaged_bytes_are_refused_or_harmless(saved, data):
    raw = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(raw) - 1))
    raw[at : at + data.draw(st.sampled_from([1, 4, 10**6]))] = data.draw(st.binary(max_size=4))
    damaged = saved.with_name("damaged")
    damaged.write_bytes(raw)
    try:
        model = sentirule.load(damaged)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        np.testing.assert_array_equal(model.predict_proba(TEXTS), MODEL.predict_proba(TEXTS))


@given(st.data())
def test_arrays_that_disagree_are_refused_or_harmless(saved, data):
    parts = MODEL.to_parts()
    name = data.draw(st.sampled_from(sorted(parts.arrays)))
    array = parts.arrays[name].copy()
    if data.draw(st.booleans()):
        array = array[: data.draw(st.integers(0, len(array) - 1))]
    else:
        value = data.draw(st.sampled_from([-7, 0, 1, 3, 200, 2**30]))
        array.flat[data.draw(st.integers(0, array.size - 1))] = np.array(value).astype(array.dtype)
    parts.arrays[name] = array
    model_file.write_model(saved.with_name("forged"), "rules", parts)
    try:
        model = sentirule.load(saved.with_name("forged"))
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert np.isfinite(model.predict_proba(TEXTS)).all()
        assert model.explain(" ".join(PIECES)).label in model.classes_


def test_foreign_and_newer_files_are_named_as_such(tmp_path, monkeypatch):
    safetensors.numpy.save_file({"weights": np.zeros(3)}, tmp_path / "foreign")
    (tmp_path / "pickled").write_bytes(pickle.dumps(MODEL))
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        MODEL.save(tmp_path / "newer")
    messages = {
        "foreign": "another program",
        "pickled": "not a sentirule",
        "newer": "needs a newer",
    }
    for name, message in (messages | {"absent": "no model file"}).items():
        with pytest.raises(InputError, match=message):
            sentirule.load(tmp_path / name)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before = sorted(saved.parent.iterdir()), saved.read_bytes()
    monkeypatch.setattr(os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        make_model((0, 1)).save(saved)
    assert (sorted(saved.parent.iterdir()), saved.read_bytes()) == before


@given(
    st.lists(st.text("ab no but. 😀é\ud800!", max_size=40) | st.just("not good " * 900), min_size=2)
)
def test_a_text_scores_the_same_alone_in_a_batch_and_with_its_status(texts):
    model = sentirule.load("en")
    alone = np.vstack([model.scores([text]) for text in texts])
    np.testing.assert_array_equal(alone, model.scores(texts))
    np.testing.assert_array_equal(alone, model.judge(texts).scores)
