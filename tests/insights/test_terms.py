import pytest

from sentirule.insights.terms import find_opinions, spell_terms
from sentirule.insights.wording import DOUBTFUL, Reader, entries, wording_for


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


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_listed_term_finds_itself(language):
    data = wording_for(language).data
    reader = Reader(wording_for(language))
    groups = data["problem"] | data["praise"]
    terms = [term.lstrip(DOUBTFUL) for listed in groups.values() for term in entries(listed)]
    spelled = spell_terms(reader, terms)
    distinct = list(dict.fromkeys(spelled))
    view = reader.by_stem(reader.scan([term.replace(" + ", " ") for term in terms]))
    seen = {distinct[number] for number in find_opinions(reader, view, distinct).terms}
    assert [term for term, codes in zip(terms, spelled, strict=True) if codes not in seen] == []
    assert set(entries(data["story_topics"])) <= set(groups)
