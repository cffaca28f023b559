import gzip

import pytest

from sentirule.errors import InputError
from sentirule.languages import language_file
from sentirule.lexicon import word_lists
from sentirule.lexicon.sources import read_polarities
from sentirule.text.language import get_language

ENGLISH = get_language("en")


@pytest.mark.parametrize("code", ["en", "es"])
def test_shipped_entries_can_all_match_and_have_one_sign(code):
    rows = word_lists.written_entries(language_file(code, "opinions.toml"))
    sizes = word_lists.shipped_word_lists(code).polarities
    spellings = word_lists.spell([entry for entry, _, _ in rows], code)
    assert all(spellings)
    assert not [s for s, row in zip(spellings, rows, strict=True) if row[1] * sizes.get(s, 0) < 0]
    assert not [spelling for spelling in spellings if "/" in spelling]


def test_inflections_expand_and_yield_to_written_forms(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[positive]\n"1" = "love/v it, Café"\n[negative]\n"0.5" = "loving it"\n'
        '[inflections.v]\n"" = "s"\ne = "ed ing"\n',
        encoding="utf-8",
    )
    expected = {"love it": 1, "loved it": 1, "cafe": 1, "loving it": -0.5}
    assert word_lists.read_word_lists(path, "en").polarities == expected


@pytest.mark.parametrize(
    "text", ["[", 'amplifier = "very"', '[positive]\nbig = "x"', '[positive]\n"1" = "x/q"']
)
def test_faulty_lists_are_refused(tmp_path, text):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=r"mine\.toml"):
        word_lists.read_word_lists(path, "en")


def test_sentiwordnet_weighs_first_senses_most(tmp_path):
    lines = (
        "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\n"
        "a\t1\t0.75\t0\tzesty#1 top_hole#1\ta gloss\na\t2\t0\t0.75\tzesty#2\tanother\n\t\t\t\t#\t\n"
    )
    (path := tmp_path / "swn.txt.gz").write_bytes(gzip.compress(lines.encode()))
    assert read_polarities(path, ENGLISH) == pytest.approx({"zesty": 0.25, "top hole": 0.75})


def test_senticon(tmp_path):
    (path := tmp_path / "s.xml").write_text(
        '<senticon><layer><lemma pol="-0.5"> mal_día </lemma></layer></senticon>', encoding="utf-8"
    )
    assert read_polarities(path, get_language("es")) == {"mal dia": -0.5}


def test_a_table_is_scaled_to_one(tmp_path):
    (path := tmp_path / "t.csv").write_text("Word;Score\nZesty;4\ndon't ask;-1,0\n")
    assert read_polarities(path, ENGLISH) == {"zesty": 1, "do not ask": -0.25}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,value\nzesty,1\n", "columns word and score"),
        ("word,score\nzesty,high\n", "'zesty'"),
        ("word,score\nzesty,nan\n", "'zesty'"),
        ("word,score\nzesty,0\n", "no word"),
        ("<senticon><lemma>", "cannot be read"),
        ('<!DOCTYPE s [<!ENTITY a "b">]><senticon/>', "DOCTYPE"),
    ],
)
def test_faulty_files_are_refused(tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_polarities(path, ENGLISH)
