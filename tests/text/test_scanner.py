import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from sentirule import InputError
from sentirule.io.limits import MAX_TEXT_BYTES
from sentirule.text import flags, scanner
from sentirule.text.language import Language
from sentirule.text.scanner import Scanner

PLAIN, ENGLISH, SPANISH = Scanner(), Scanner("en", ["good", "love", "so"]), Scanner("es")


def words(text, using=ENGLISH):
    return using.scan([text]).word_lists()[0]


def marked(text, flag, using=ENGLISH):
    tokens = using.scan([text])
    return [w for w, f in zip(tokens.word_lists()[0], tokens.flags, strict=True) if f & flag]


NAIVE_TOKEN = regex.compile(
    r"[好吃][\p{M}\u200d\ufe0f🏽]*"
    r"|[[\p{L}\d]--[好吃]](?:[[\p{L}\p{M}\d]--[好吃]]|[\u200d🏽]|(?<=\d)[.,](?=\d))*"
    r"|[😍👍](?:\u200d[😍👍]|[\u200d\ufe0f🏽])*"
    r"|[!?][!?\u200d\ufe0f🏽]*",
    regex.V1,
)


def naive_scan(text):
    for match in NAIVE_TOKEN.finditer(text):
        word = match[0]
        if word[0] in "!?":
            word = word[0]
        word = regex.sub("[\ufe0f🏽]|\u200d(?![😍👍])", "", word)
        word = unicodedata.normalize("NFD", unicodedata.normalize("NFD", word).casefold())
        word = regex.sub(r"([a-z])\1{3,}", r"\1\1\1", word)[:64]
        yield regex.sub(r"([a-z])\1\1", r"\1\1", word), *match.span()


ALPHABET = "aabosTZ   .,!?'’-_\n17éÉñßΣςЖж\u0301\u0323नम्े好吃😍👍🏽\u200d\ufe0f"
# Long and mostly plain, so that the path which reads 64 bytes at a time is taken.
plain_text = st.lists(
    st.sampled_from(["ab", "T", "abcdefgh", "aaa", *"      ", *".,-\"'(!7é"]),
    min_size=40,
    max_size=150,
).map("".join)
texts_of = st.lists(st.text(ALPHABET, max_size=30) | plain_text, max_size=6)


@given(texts_of)
def test_agrees_with_a_regular_expression(texts):
    tokens = PLAIN.scan(texts, spans=True)
    spelled = [word for text in tokens.word_lists() for word in text]
    found = list(zip(spelled, tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    assert found == [token for text in texts for token in naive_scan(text)]


@given(
    st.lists(
        st.sampled_from([*"   .,()-\"'<!&", "not", "do", "n't", "but", "Mr", "x"]), min_size=60
    )
)
def test_the_wide_path_gives_what_the_careful_one_does(pieces):
    # Within 80 bytes of the end of its buffer, a text is read one character at a time.
    text = "".join(pieces)[:80]
    careful, wide = (ENGLISH.scan_known(texts, spans=True) for texts in ([text], [text, " " * 200]))
    for name in ("words", "flags", "starts", "ends"):
        np.testing.assert_array_equal(getattr(wide, name), getattr(careful, name))


@given(st.lists(st.sampled_from(["no", "but", "x", "y", ",", ".", "and"]), max_size=25))
def test_scopes_agree_with_a_naive_reading(pieces):
    roles = {"negators": ["no"], "adversatives": ["but"], "scope_ends": ["and"]}
    tokens = Scanner(Language(negation_scope=3, roles=roles)).scan([" ".join(pieces)])
    expected = []
    for at, piece in enumerate(pieces):
        if piece not in ",.":
            before = " ".join(pieces[: at + 1])
            after = " ".join(pieces[at + 1 :]).split(".")[0]
            expected.append((bool(regex.search(r"no( [xy]){1,3}$", before)), "but" in after))
    assert [(bool(f & flags.NEGATED), bool(f & flags.CONCEDED)) for f in tokens.flags] == expected


@given(
    st.lists(st.text(st.characters(exclude_categories=())) | st.text("<>&#;:)/x3 nt'"), max_size=5)
)
def test_any_string_gives_spans_inside_it(texts):
    tokens = ENGLISH.scan(texts, spans=True)
    lengths = np.array([len(text) for text in texts], int)[tokens.rows()]
    assert ((tokens.starts >= 0) & (tokens.starts < tokens.ends) & (tokens.ends <= lengths)).all()
    assert tokens.word_lists() == [words(text) for text in texts]


@given(st.text(st.characters(max_codepoint=0x1FFF, categories=("L", "M", "Zs")), max_size=12))
def test_composed_and_decomposed_spellings_agree(text):
    text = "a" + text.replace("\u0345", "")  # the iota subscript folds to a letter
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert words(composed, PLAIN) == words(decomposed, PLAIN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't", "do not"),
        ("DON’T", "do not"),
        ("dont", "do not"),
        ("do n't", "do not"),
        ("ca n't", "can not"),
        ("it 's", "it is"),
        ("sooooo goooood, loooove it!!!", "so good love it !"),
        ("Great<br /><br />value &amp; caf&eacute; &#x41;&#66;", "great value cafe ab"),
        ('<a href="x">link</a> 3 < 4 but 5 > 2', "link 3 4 but 5 2"),
        ("paid <half and it broke> sadly", "paid half and it broke sadly"),
        ("4.5 stars for 1,000 uses", "4.5 stars for 1,000 uses"),
        ("ok :) bad :-( price:($5)", "ok 🙂 bad 🙁 price 5"),
        ("👎🏽👎 ❤️ 👨‍👩‍👧 🇪🇸🇫🇷", "👎 👎 ❤ 👨‍👩‍👧 🇪🇸 🇫🇷"),
        ("ＧＯＯＤ Straße", "good strasse"),
        ("很好吃", "很 好 吃"),
        ("यह अच्छा है", "यह अच्छा है"),
    ],
)
def test_spellings(text, expected):
    assert words(text) == expected.split()


def test_negation_ends_with_its_clause_and_skips_idioms():
    assert marked("It isn't very sturdy, cheap though", flags.NEGATED) == ["very", "sturdy"]
    assert marked("Not only quiet. Without a doubt great", flags.NEGATED) == []
    assert marked("I can't recommend this place enough", flags.NEGATED) == []
    assert marked("Sin duda bueno. No me gustó", flags.NEGATED, SPANISH) == ["me", "gusto"]
    assert marked("ne pas not good", flags.NEGATED, Scanner("sv")) == []


def test_sentences_and_clauses():
    text = "One, two but three. Mr. Four<br>five"
    assert marked(text, flags.SENTENCE_START) == ["one", "mr", "five"]
    assert marked(text, flags.CLAUSE_START) == ["one", "two", "but", "mr", "five"]


def test_long_words_that_share_a_beginning_stay_apart():
    spellings = [f"abcdefghijklmnopq{number}" for number in range(3000)]
    assert words(" ".join(spellings * 2), PLAIN) == spellings * 2


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        lambda texts: np.array(texts, dtype=object),
        pd.Series,
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.DataFrame({"text": texts}),
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        lambda texts: pa.array(["skip", *texts]).slice(1),
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_every_container_gives_the_same_tokens(wrap):
    assert PLAIN.scan(wrap(["Él va", None, "", "b"])).word_lists() == [
        ["e\u0301l", "va"],
        [],
        [],
        ["b"],
    ]


def test_ids_do_not_depend_on_how_the_work_is_split(monkeypatch):
    texts = [f"word{n % 97} and w{n % 13}" for n in range(500)]
    whole = ENGLISH.scan(texts)
    monkeypatch.setattr(scanner, "_LEARNING_PIECE", 200)
    np.testing.assert_array_equal(ENGLISH.scan(texts).words, whole.words)


@pytest.mark.parametrize(
    "texts", ["one string", [b"bytes"], [["nested"]], ["a" * (MAX_TEXT_BYTES + 1)]], ids=range(4)
)
def test_what_is_not_a_column_of_texts_is_refused(texts):
    with pytest.raises(InputError):
        PLAIN.scan(texts)
