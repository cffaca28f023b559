import pytest

from sentirule.errors import InputError
from sentirule.reviews.aspect_table import read_aspects
from sentirule.reviews.semeval import Corpus, Opinion, Sentence, write_semeval

OPINIONS = [
    Opinion("food", (6, 10), "FOOD#QUALITY", "positive"),
    Opinion(None, None, "SERVICE#GENERAL", "negative"),
]
CORPUS = Corpus(
    [
        Sentence("Great food, but we waited.", OPINIONS, "1:0", "1"),
        Sentence("We came by bus.", [], "1:1", "1", out_of_scope=True),
    ]
)


def test_a_table_and_xml_hold_the_same_data(tmp_path):
    (tmp_path / "a.csv").write_text(
        "review_id,sentence_id,text,target,start,end,category,polarity,out_of_scope\n"
        '1,1:0,"Great food, but we waited.",food,6,10,FOOD#QUALITY,positive,false\n'
        '1,1:0,"Great food, but we waited.",,,,SERVICE#GENERAL,negative,false\n'
        "1,1:1,We came by bus.,,,,,,true\n"
    )
    write_semeval(tmp_path / "a.xml", CORPUS)
    assert read_aspects(tmp_path / "a.csv") == read_aspects(tmp_path / "a.xml") == CORPUS


def test_a_target_without_offsets_is_found_as_a_whole_word(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Sentence,Aspect,Sentiment\nNice Ice,ice,Positive\nOk,,\nOk,,\n"
    )
    first, *others = read_aspects(tmp_path / "a.csv").sentences
    assert first.opinions == [Opinion("Ice", (5, 8), None, "positive")]
    assert others == [Sentence("Ok")] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,target\nGood,soup\n", "data row 1: the target"),
        ("text,target\n", "no rows"),
        ("body,target\na,b\n", "no column"),
    ],
)
def test_bad_tables_are_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_aspects(tmp_path / "a.csv")


def test_a_column_of_row_numbers_does_not_split_a_sentence(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(
        "id,text,target,polarity\n1,Tea and jam,Tea,positive\n2,Tea and jam,jam,negative\n"
    )
    assert [len(sentence.opinions) for sentence in read_aspects(path).sentences] == [2]
