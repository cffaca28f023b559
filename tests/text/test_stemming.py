import pytest

from sentirule import InputError
from sentirule.text.stemming import ContentWords, stems, stop_words


def test_stop_words_are_spelled_as_the_scanner_reads_them():
    assert {"the", "not"} <= stop_words("en") and {"tambien", "mas"} <= stop_words("es")
    assert not stop_words("fi")
    assert ContentWords("en", negation=False).scan(["I've, it's, we'll, don't!"]).word_lists() == [
        []
    ]


def test_spanish_forms_share_a_stem_without_their_accents():
    assert len(set(stems(["deberia", "debe", "deberian", "deber"], "es"))) == 1
    assert len(set(stems(["aplicacion", "aplicaciones"], "es"))) == 1
    assert len(set(stems(["referencia", "referencias"], "es"))) == 1


def test_a_stem_keeps_its_commonest_form_in_later_scans():
    words = ContentWords("en", stem=True)
    first = words.scan(["batteries battery battery"], remember=True)
    assert first.word_lists() == [["battery"] * 3]
    assert words.scan(["The batteries leak"]).word_lists() == [["battery", "leak"]]
    assert "leak" not in words.surface_forms


def test_a_language_without_a_stemmer_is_refused():
    with pytest.raises(InputError, match="no stemmer"):
        ContentWords("ja", stem=True).scan(["良い"])


def test_content_words_hold_no_marker_of_a_construction():
    words = ContentWords("en").scan(["I wish it were quiet"]).word_lists()
    assert words == [["wish", "quiet"]]
