import pytest

from scripts import corpora


def test_detokenise_restores_contractions_and_punctuation():
    text = "i ca n't say it 's `` fine '' -lrb- for $ 5 -rrb- ."
    assert corpora.detokenise(text) == "i can't say it's \"fine\" (for $5)."


def test_copies_share_a_key():
    assert corpora.text_key("Don't go.<br />Café!") == corpora.text_key("do n't go . cafe")
    assert corpora.text_key("Do go.") != corpora.text_key("Don't go.")


def test_texts_of_other_test_splits_and_held_out_domains_are_dropped(tmp_path, monkeypatch):
    (tmp_path / "amazon-domains").mkdir()
    (tmp_path / "sst5").mkdir()
    for domain in corpora.HELD_OUT_DOMAINS:
        path = tmp_path / f"amazon-domains/{domain}.train.csv"
        path.write_text("text,label\nit shrank .,negative\n")
    (tmp_path / "sst5/test.csv").write_text("text,rating\nit is n't good .,2\n")
    (tmp_path / "amazon-reviews.csv").write_text(
        "stars,title,review\n1,a,It isn't good!\n1,b,It shrank\n5,c,It is good\n"
    )
    monkeypatch.setenv("SENTIRULE_DATA", str(tmp_path))
    assert corpora.training_corpus("amazon-reviews").rows() == [
        ("It is good", "positive", 5, "c", None)
    ]


@pytest.mark.parametrize(
    ("source", "test_file"),
    [("mams-terms", "mams/acsa-test.xml"), ("amazon-reviews", "amazon-domains/dvd.test.csv")],
)
def test_known_overlaps_are_removed(data_dir, source, test_file):
    def keys(frame):
        return set(map(corpora.text_key, frame["text"]))

    held_out = keys(corpora.read_split(test_file))
    assert held_out & keys(corpora.read_split(corpora.SOURCES["en"][source]))
    assert not held_out & keys(corpora.training_corpus(source))
