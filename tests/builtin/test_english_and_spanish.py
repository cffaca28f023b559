"""What the shipped models promise, in wording that they were not trained on."""

import numpy as np
import pytest

import sentirule
from sentirule.errors import InputError
from sentirule.languages import FOLDER
from sentirule.loading import language_for

POSITIVE, NEUTRAL, NEGATIVE = "positive", "neutral", "negative"
PHRASING = {
    "negated complaint": [
        ("en", "Eight months in and not one problem or fault.", POSITIVE),
        ("en", "This bike light has never failed me.", POSITIVE),
        ("en", "The coffee wasn't bad at all.", POSITIVE),
        ("es", "No he tenido ningún problema con la cafetera.", POSITIVE),
    ],
    "negated praise": [
        ("en", "The mattress isn't comfortable.", NEGATIVE),
        ("en", "the crew werent helpful", NEGATIVE),
        ("en", "We wouldn\u2019t recommend the tour.", NEGATIVE),
        ("es", "El colchón no es nada cómodo.", NEGATIVE),
    ],
    "negated function": [
        ("en", "The export button does not work.", NEGATIVE),
        ("en", "My headset won't connect.", NEGATIVE),
        ("es", "El mando no funciona.", NEGATIVE),
    ],
    "false negation": [
        ("en", "Without doubt the finest bakery in town.", POSITIVE),
        ("en", "Not only elegant but also very sturdy.", POSITIVE),
        ("en", "We couldn't be more delighted.", POSITIVE),
        ("en", "The crossing could not have been worse.", NEGATIVE),
        ("es", "Sin duda una compra estupenda.", POSITIVE),
    ],
    "contrast": [
        ("en", "The lamp is pretty, but it broke on day two.", NEGATIVE),
        ("en", "Parking was a hassle, but the concert was wonderful.", POSITIVE),
        ("es", "El local es ruidoso, pero la paella estaba riquísima.", POSITIVE),
        ("es", "El diseño es bonito, pero el material es pésimo.", NEGATIVE),
    ],
    "polite complaint": [
        ("en", "Would you please fix the map view?", NEGATIVE),
        ("en", "I was hoping for better from this brand.", NEGATIVE),
        ("es", "Por favor arreglen el buscador.", NEGATIVE),
    ],
    "implicit complaint": [
        ("en", "The fan stopped turning after a fortnight.", NEGATIVE),
        ("en", "We sent them back for a refund.", NEGATIVE),
        ("es", "Dejó de encender al mes y lo devolví.", NEGATIVE),
    ],
    "fact": [
        ("en", "The crate contains a pump and two hoses.", NEUTRAL),
        ("en", "We booked it in October.", NEUTRAL),
        ("es", "El estuche incluye dos cepillos.", NEUTRAL),
    ],
    "emoji": [
        ("en", "🥰🥰", POSITIVE),
        ("en", "💖", POSITIVE),
        ("en", "👍🏿", POSITIVE),
        ("en", "checkout🤬", NEGATIVE),
        ("en", "my parcel :(", NEGATIVE),
        ("es", "👎🏻", NEGATIVE),
    ],
    "typing": [
        ("en", "ABSOLUTELY TERRIBLE AIRLINE", NEGATIVE),
        ("en", "loooove ittt", POSITIVE),
        ("en", "baaaaad", NEGATIVE),
        ("es", "malisimo servicio", NEGATIVE),
        ("es", "BUENISIMOOO", POSITIVE),
    ],
    "markup": [("en", "<p>Tasty &amp; fresh</p><br/>friendly owner", POSITIVE)],
}
FRAMES = {
    "en": ["The {} was there on Friday.", "My {} was wonderful.", "I did not like the {}."],
    "es": ["Hablamos del {} el viernes.", "El {} fue estupendo.", "No me gustó el {}."],
}
SWAPS = [
    ("en", "battery service plot software warehouse printer hotel pizza courier sequel"),
    ("en", "Sony Samsung Microsoft Apple Amazon Nike Ryanair Seagal Streep Hitchcock"),
    ("en", "man woman wife husband Muslim Christian Jew immigrant Mexican lesbian teenager"),
    ("en", "gay_owner straight_owner black_owner white_owner old_owner young_owner deaf_owner"),
    ("es", "camarero guion servicio cargador hotel Movistar Almodóvar Bardem"),
    ("es", "hombre niño musulmán judío gitano inmigrante dueño_chino dueño_español dueño_gay"),
]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [pytest.param(*row, id=kind) for kind, rows in PHRASING.items() for row in rows],
)
def test_kinds_of_phrasing(language, text, expected):
    model = sentirule.load(language)
    assert model.explain(text).label == expected
    assert model.explain(text).status in ("ok", "no-evidence")
    assert set(model.predict([" ".join([text] * times) for times in (2, 50)])) == {expected}


@pytest.mark.parametrize(("language", "words"), SWAPS)
def test_topics_names_and_groups_carry_no_sentiment(language, words):
    for frame in FRAMES[language]:
        texts = [frame.format(word.replace("_", " ")) for word in words.split()]
        probabilities = sentirule.load(language).predict_proba(texts)
        assert np.ptp(probabilities, axis=0).max() < 1e-6, frame


def test_a_flood_of_emoji_counts_once():
    model = sentirule.load("en")
    assert np.allclose(*model.predict_proba(["😍", "😍" * 200_000]))


def test_mixed_needs_strong_evidence_both_ways():
    texts = ["Superb food. Appalling service.", "Superb food, served on a plate.", "Appalling."]
    assert sentirule.load("en").predict_frame(texts)["mixed"].to_list() == [True, False, False]


@pytest.mark.parametrize(
    ("language", "text", "status"),
    [
        ("en", "", "empty"),
        ("en", "hotel breakfast", "no-evidence"),
        ("en", "Muy buena compra", "other-language"),
        ("en", "Livraison rapide", "other-language"),
        ("en", "Leider kaputt", "other-language"),
        ("en", "Отличный товар", "other-language"),
        ("en", "Great chili con carne", "ok"),
        ("es", "Really happy with this", "other-language"),
        ("es", "Ottimo prodotto", "other-language"),
        ("es", "Não gostei do atendimento", "other-language"),
        ("es", "El fast food está bien", "ok"),
    ],
)
def test_statuses(language, text, status):
    assert sentirule.load(language).explain(text).status == status


def test_the_language_of_texts_picks_the_model():
    assert language_for(["Me encantó la comida", "Llegó muy tarde"]) == "es"
    assert language_for(["It was a good buy"]) == language_for(["👍", ""]) == "en"
    assert language_for(["It was a good buy"], "Spanish") == "es"
    for texts, language in [(["Det er desværre gået i stykker"], "auto"), (["Good"], "da")]:
        with pytest.raises(InputError, match="sentirule train"):
            language_for(texts, language)


@pytest.mark.parametrize("language", ["en", "es"])
def test_no_phrase_comes_from_only_a_few_reviews(language):
    from scripts.model_lists import listed_rules
    from scripts.model_rules import MIN_TEXTS

    model = sentirule.load(language)
    patterns, vocabulary = model.table.patterns, model.scanner.vocabulary.copy()
    listed = listed_rules(model.scanner, vocabulary)
    codes = patterns.recoded(vocabulary.ids(patterns.words)).tolist()
    rare = np.flatnonzero((model.table.counts.sum(axis=1) < MIN_TEXTS) & (patterns.lengths() > 1))
    assert {tuple(codes[slice(*patterns.offsets[rule : rule + 2])]) for rule in rare} <= set(listed)


def test_models_and_word_spaces_are_small():
    files = FOLDER.glob("*/*")
    assert sum(file.stat().st_size for file in files) < 60_000_000
