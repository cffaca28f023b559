import pytest

from sentirule.insights.terms.matching import find_opinions, spell_terms
from sentirule.insights.terms.wording import Reader, wording_for


def found(term, text, language="en"):
    reader = Reader(wording_for(language))
    tokens = reader.scan([text], spans=True)
    view = reader.by_stem(tokens)
    hits = find_opinions(reader, view, spell_terms(reader, [term]))
    spans = zip(
        tokens.starts[view.places[hits.firsts]], tokens.ends[view.places[hits.lasts]], strict=True
    )
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("lid leaks", "😀 The lid is really leaking.", ["lid is really leaking"]),
        ("lid + leaks", "It leaks from the lid.", ["leaks from the lid"]),
        ("lid + leaks", "I like the lid, but the base leaks.", []),
        ("poor sound", "Terrible sound.", ["Terrible sound"]),
        ("leaks", "It never leaks. If it leaks, it is not leak proof. Leak proof!", []),
        ("not work", "It does not even work.", ["not even work"]),
        ("slow", "A slow cooker that is slow.", ["slow"]),
        ("slow cooker", "A slow cooker.", ["slow cooker"]),
        ("use", "Useful.", []),
    ],
)
def test_what_a_term_finds(term, text, expected):
    assert found(term, text) == expected


def test_spanish_terms_ignore_gender_accents_and_fillers():
    assert found("llegó roto", "Me llego muy rota.", "es") == ["llego muy rota"]


@pytest.mark.parametrize(
    ("language", "term", "form", "stranger"),
    [
        ("es", "salado", "saladas", "salimos"),
        ("es", "sólido", "sólida", "solo"),
        ("es", "aguado", "aguada", "agua"),
        ("en", "gripping", "gripping", "grip"),
        ("en", "polite", "politely", "political"),
    ],
)
def test_a_listed_word_stays_apart_from_others_with_its_stem(language, term, form, stranger):
    own, same, other = spell_terms(Reader(wording_for(language)), [term, form, stranger])
    assert own == same != other


def test_a_plus_needs_no_spaces():
    spelled = spell_terms(Reader(wording_for("en")), ["lid + leaks", "lid+leaks", "lid leaks"])
    assert spelled[0] == spelled[1] != spelled[2]
