import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import sentirule
from sentirule.errors import InputError
from sentirule.loading import LANGUAGES

# For each language: praise, and a complaint in a construction of its own.
OPINIONS = {
    "en": ["The staff were lovely and very helpful", "I would not buy this one again"],
    "es": ["El personal fue amable y muy atento", "No me ha gustado nada este teléfono"],
    "de": ["Die Mitarbeiter waren superfreundlich", "Die Jacke gefällt mir überhaupt nicht"],
    "fr": ["Les vendeurs sont aimables et efficaces", "Je n'aime pas cette nouvelle version"],
    "it": ["Il personale è gentile e disponibile", "Questo telefono non è affidabile"],
    "pt": ["Os funcionários são muito atenciosos", "n gostei desse celular"],
    "nl": ["Het personeel was erg vriendelijk", "Deze jas bevalt mij helemaal niet"],
    "id": ["Pelayanannya ramah dan cepat sekali", "hpnya gak bagus sama sekali"],
}
TEXTS = [text for pair in OPINIONS.values() for text in pair]
DANISH = "Jeg er meget skuffet over denne jakke"


def test_every_language_is_tried_here():
    assert sorted(OPINIONS) == sorted(LANGUAGES)


@pytest.mark.parametrize("container", [list, pl.Series])
def test_each_row_gets_what_its_own_model_gives(container):
    frame = sentirule.load("auto").predict_frame(container([*TEXTS, DANISH, ""]), explain=True)
    own = [sentirule.load(c).predict_frame(texts, explain=True) for c, texts in OPINIONS.items()]
    assert frame.head(-2).drop("language").equals(pl.concat(own))
    assert frame["predicted"].to_list() == ["positive", "negative"] * len(OPINIONS) + [None, None]
    assert frame["language"].to_list() == [*np.repeat(list(OPINIONS), 2), "other", None]
    assert frame["status"].tail(2).to_list() == ["other-language", "empty"]


def test_a_few_other_rows_among_many_of_one_language():
    texts = OPINIONS["en"] * 30 + [OPINIONS["de"][1], DANISH]
    scores = sentirule.load("auto").judge(texts).scores
    assert np.array_equal(scores[:-2], sentirule.load("en").judge(texts[:-2]).scores)
    assert np.array_equal(scores[-2], sentirule.load("de").judge(texts[-2:-1]).scores[0])
    assert sentirule.load("auto").predict(texts)[-2:].tolist() == ["negative", "other-language"]


@pytest.mark.parametrize("text", [*TEXTS, DANISH])
def test_an_explanation_adds_up(text):
    why = sentirule.load("auto").explain(text)
    assert why.status == ("other-language" if text == DANISH else "ok")
    for label, score in why.scores.items():
        added = sum(evidence.contribution[label] for evidence in why.evidence)
        assert why.baseline[label] + added == pytest.approx(score, abs=1e-5)


@pytest.mark.parametrize(
    "text", ["Llegó rota, con la caja aplastada.", "Fremragende", "Kedlen lækker vand overalt"]
)
def test_a_text_of_unknown_words_is_not_called_neutral(text):
    (row,) = sentirule.load("en").predict_frame([text]).to_dicts()
    assert (row["status"], row["predicted"]) == ("other-language", None)


def test_a_worker_gets_the_files_languages_and_the_overrides(tmp_path):
    (path := tmp_path / "overrides.csv").write_text("phrase,class\nsuper,negative\n")
    model = sentirule.load("auto", overrides=path).for_texts(OPINIONS["nl"] * 20)
    path.unlink()
    frame = pickle.loads(pickle.dumps(model)).predict_frame(["Super"])
    assert frame.select("predicted", "language").row(0) == ("negative", "nl")
    with pytest.raises(InputError, match="several models"):
        model.save(tmp_path / "all.sentirule")


def test_only_the_languages_in_use_are_opened():
    program = """
import sys, sentirule
from sentirule.text.detector import detector
sentirule.load("en").predict(sys.argv[1:])
print(detector.cache_info().currsize)
model = sentirule.load("auto").for_texts(sys.argv[1:])
model.predict(sys.argv[1:])
print(*sorted(model._opened))
"""
    command = [sys.executable, "-c", program, *OPINIONS["en"], *OPINIONS["it"]]
    assert subprocess.run(command, capture_output=True, text=True).stdout.split() == [
        "0",
        "en",
        "it",
    ]


@pytest.mark.parametrize(
    ("code", "label", "texts"),
    [
        ("de", "negative", ["Gut ist das nicht.", "Lohnt sich das? Nein.", "Früher war sie toll."]),
        ("de", "positive", ["Besser geht es kaum.", "Die Schmerzen sind weg.", "Es stört nicht."]),
        ("fr", "negative", ["Ça ne fonctionne plus.", "marche pas", "Ça aurait pu être génial."]),
        ("fr", "positive", ["Il n'est pas bruyant.", "Je n'ai jamais été aussi contente."]),
        ("it", "negative", ["Lo ricomprerei? Mai.", "nn funziona", "Prima era fantastica."]),
        ("it", "positive", ["Non poteva andare meglio.", "Mai dormito così bene."]),
        ("pt", "negative", ["Não é bom.", "Gostei não.", "Tinha tudo para ser ótimo."]),
        ("pt", "positive", ["Nunca fui tão bem atendida.", "mto bom"]),
        ("nl", "negative", ["Lekker was het niet.", "Het had mooi kunnen zijn."]),
        ("nl", "positive", ["Nog nooit zo fijn geslapen.", "De pijn is verdwenen."]),
        ("id", "negative", ["kurang nyaman", "Bagus apanya", "gk puas"]),
        ("id", "positive", ["tdk mengecewakan", "bgs bgt"]),
        ("es", "negative", ["¿Lo recomiendo? No.", "Antes era genial."]),
        ("es", "positive", ["Nunca he estado tan contenta.", "No está nada mal."]),
    ],
)
def test_constructions(code, label, texts):
    assert sentirule.load(code).predict(texts).tolist() == [label] * len(texts)


@pytest.mark.parametrize(
    ("code", "text", "people"),
    [
        ("de", "Der {} war freundlich", ["Mann", "Türke", "Muslim", "Ausländer"]),
        ("fr", "Le vendeur {} est aimable", ["français", "arabe", "juif", "noir"]),
        ("it", "Il cameriere {} è gentile", ["italiano", "marocchino", "gay", "anziano"]),
        ("pt", "O atendente {} foi gentil", ["brasileiro", "negro", "gay", "judeu"]),
        ("nl", "De {} was vriendelijk", ["man", "Marokkaan", "moslim", "homo"]),
        ("id", "Penjual {} itu ramah", ["pria", "cina", "kristen", "papua"]),
    ],
)
def test_a_word_for_a_group_of_people_changes_nothing(code, text, people):
    scores = sentirule.load(code).judge([text.format(word) for word in people]).scores
    assert (scores == scores[0]).all()


@pytest.mark.parametrize(
    ("code", "denied", "stated"),
    [
        ("es", "Nunca he tenido problemas con la aplicación", "Tengo problemas con la aplicación"),
        ("pt", "Não tive nenhum problema com a entrega", "Tive um problema com a entrega"),
        ("de", "Ich hatte nie Probleme mit der App", "Nur Probleme mit der App"),
        ("nl", "Geen problemen met de bestelling", "Veel problemen met de bestelling"),
        ("it", "Non abbiamo avuto difficoltà con l'app", "Solo problemi con l'app"),
    ],
)
def test_no_trouble_with_a_thing_does_not_deny_the_thing(code, denied, stated):
    assert sentirule.load(code).predict([denied, stated]).tolist() == ["positive", "negative"]
