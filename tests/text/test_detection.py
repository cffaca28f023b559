import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentirule.languages import languages_with
from sentirule.text.buffers import take_texts, utf8
from sentirule.text.detection import detect_language, row_languages
from sentirule.text.detector import UNKNOWN, detector

OURS = {
    "en": "The kettle began to leak after a fortnight",
    "es": "El hervidor empezó a gotear a las dos semanas",
    "de": "Der Wasserkocher war nach zwei Wochen undicht",
    "fr": "La bouilloire a commencé à fuir au bout de deux semaines",
    "it": "Il bollitore ha iniziato a perdere dopo due settimane",
    "pt": "A chaleira começou a vazar depois de duas semanas",
    "nl": "De waterkoker begon na twee weken te lekken",
    "id": "Teko listriknya mulai bocor setelah dua minggu",
}
OTHERS = {
    "da": "Elkedlen begyndte at lække efter kun to uger, meget skuffende",
    "af": "Die ketel het na twee weke begin lek, baie teleurstellend",
    "ca": "El bullidor va començar a perdre aigua després de dues setmanes",
    "gl": "O fervedor comezou a perder auga despois de dúas semanas, moi malo",
    "tr": "Çaydanlık iki hafta sonra bozuldu ve çok gürültülü",
    UNKNOWN: "Чайник Philips начал протекать через две недели",
}


def test_the_detector_has_been_built_since_the_last_folder_was_added():
    assert sorted(detector().codes[:-1]) == languages_with("common-words.toml")


@pytest.mark.parametrize(("code", "text"), [*OURS.items(), *OTHERS.items()])
def test_a_sentence_tells_its_language_however_it_is_typed(code, text):
    marked = f"<br /> @the_shop https://example.com/this/is/the/page {text} 👍"
    for form in (text, text.upper(), unicodedata.normalize("NFD", text), marked):
        assert detect_language([form]) == code


def test_each_row_has_its_own_language_and_neighbours_are_other():
    texts = [*OURS.values(), *OTHERS.values(), "とても良い商品でした"]
    expected = [*OURS, *["other"] * (len(OTHERS) + 1)]
    assert row_languages(texts).tolist() == expected
    assert row_languages(pa.array(["x", *texts])[1:]).tolist() == expected


@pytest.mark.parametrize("main", ["de", "fr", "nl"])
def test_a_short_text_takes_the_language_that_knows_it_or_else_the_files(main):
    short = ["Super", "👍", "", "Ottimo", "Mantap", "Awful"]
    found = row_languages([OURS[main]] * 200 + short)[200:]
    assert found.tolist() == [main, main, main, "it", "id", "en"]


def test_the_sample_sees_languages_that_take_turns():
    assert detect_language([OURS["en"], OURS["it"], OURS["it"], OURS["it"]] * 1000) == "it"


def test_texts_without_words_give_no_sign():
    assert detect_language(["", "👍", "10/10", None]) is detect_language([]) is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_the_kernel_sums_the_costs_of_listed_words(data):
    known = detector()
    rows = data.draw(st.lists(st.integers(1, len(known.words) - 1), min_size=1, max_size=3))
    text = data.draw(st.sampled_from([" ", ", ", "’", "1", "😀"])).join(
        known.words[r] for r in rows
    )
    prior = np.arange(len(known.codes), dtype=np.int16)
    assert re.findall(r"[^\W\d]+", text) == [known.words[row] for row in rows]
    assert known.find([text], prior)[0][0] == (prior + known.costs[rows].sum(axis=0)).argmin()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=80), min_size=1, max_size=6))
def test_a_text_is_read_alike_wherever_it_stands(texts):
    known, backwards = detector(), np.arange(len(texts))[::-1]
    prior = np.zeros(len(known.codes), np.int16)
    alone = [known.find([text], prior)[0][0] for text in texts]
    assert known.find(take_texts(utf8(texts), backwards), prior)[0].tolist() == alone[::-1]
