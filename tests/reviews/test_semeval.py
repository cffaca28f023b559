import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule.errors import InputError
from sentirule.reviews.semeval import Corpus, Opinion, Sentence, read_semeval, write_semeval

PAIRED = """<?xml version="1.0" encoding="UTF-8"?>
<Reviews><Review rid="7"><sentences>
<sentence id="7:0"><text>Té &amp; great fish stew, never again</text><Opinions>
<Opinion target="fish stew" category="FOOD#QUALITY" polarity="positive" from="11" to="20"/>
<Opinion target="NULL" category="RESTAURANT#GENERAL" polarity="conflict" from="3" to="9"/>
</Opinions></sentence>
<sentence id="7:1" OutOfScope="TRUE"><text>Next door is worse.</text></sentence>
</sentences></Review></Reviews>"""
APART = """<sentences><sentence><text>Rude staff</text>
<aspectTerms><aspectTerm term="staff" polarity="negative" from="5" to="10"/></aspectTerms>
<aspectCategories><aspectCategory category="service" polarity="negative"/></aspectCategories>
</sentence></sentences>"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("semeval") / "data.xml"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_semeval(path)


def test_the_2015_dialect_keeps_null_targets_conflict_and_scope(path):
    first, second = read(path, PAIRED).sentences
    assert first.opinions == [
        Opinion("fish stew", (11, 20), "FOOD#QUALITY", "positive"),
        Opinion(None, None, "RESTAURANT#GENERAL", "conflict"),
    ]
    assert second == Sentence("Next door is worse.", [], "7:1", "7", out_of_scope=True)


def test_the_2014_dialect_lists_terms_and_categories_apart(path):
    opinions = [
        Opinion("staff", (5, 10), None, "negative"),
        Opinion(None, None, "service", "negative"),
    ]
    assert read(path, APART) == Corpus([Sentence("Rude staff", opinions)], "2014")


def test_wrong_offsets_move_to_the_target(path):
    assert read(path, APART.replace('from="5"', 'from="2"')) == read(path, APART)


@pytest.mark.parametrize("content", [PAIRED, APART])
def test_a_dialect_is_written_back(path, content):
    corpus = read(path, content)
    write_semeval(path, corpus)
    assert read_semeval(path) == corpus


@given(st.text(min_size=1).filter(lambda text: text != "NULL"), st.none() | st.just('a"<b'))
def test_any_text_keeps_its_offsets(path, text, review):
    sentence = Sentence(f"\r\n{text}", [Opinion(text, (2, 2 + len(text)))], review=review)
    write_semeval(path, Corpus([sentence]))
    (found,) = read_semeval(path).sentences
    assert (found.review, found.opinions[0].span) == (review, sentence.opinions[0].span)
    assert all(new in (old, " ") for old, new in zip(sentence.text, found.text, strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE sentences [<!ENTITY a "b">]>' + APART, "DOCTYPE"),
        ('<!DOCTYPE sentences SYSTEM "other.dtd">' + APART, "DOCTYPE"),
        ("<sentences>" + "<a>" * 200, "levels deep"),
        ("<html/>", "root"),
        ("<sentences/>", "no <sentence>"),
        ('<Reviews><Review><Opinions><Opinion category="A"/>', "whole reviews"),
        (APART.replace('term="staff"', 'term="soup"'), "line 4: the target 'soup'"),
        (APART.replace('to="10"', 'to="ten"'), "whole numbers"),
    ],
)
def test_bad_files_are_refused_with_the_cause(path, content, message):
    with pytest.raises(InputError, match=message):
        read(path, content)


@given(st.integers(0, len(PAIRED)), st.integers(0, 12), st.binary(max_size=4))
def test_damaged_bytes_give_an_input_error_or_sound_spans(path, at, removed, added):
    content = PAIRED.encode()
    try:
        corpus = read(path, content[:at] + added + content[at + removed :])
    except InputError:
        return
    for number, opinion in corpus.opinions():
        assert opinion.target == (
            opinion.span and corpus.sentences[number].text[slice(*opinion.span)]
        )


def test_the_public_files_survive_a_round_trip(data_dir, path):
    files = [*data_dir.glob("semeval*/*.xml"), *data_dir.glob("mams/*val.xml")]
    assert files
    for file in files:
        corpus = read_semeval(file)
        write_semeval(path, corpus)
        assert read_semeval(path) == corpus
