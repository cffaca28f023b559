import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule.text import flags
from sentirule.text.constructions import Construction
from sentirule.text.language import Language, get_language
from sentirule.text.scanner import Scanner

ENGLISH = Scanner("en")


def read(text, using=ENGLISH):
    """The words, with ¬ before a negated one and ~ before a softened one."""
    tokens = using.scan([text])
    return " ".join(
        "¬" * bool(flag & flags.NEGATED) + "~" * bool(flag & flags.CONCEDED) + word
        for word, flag in zip(tokens.word_lists()[0], tokens.flags, strict=True)
    )


def toy(pattern, effect="reverse", **settings):
    roles = {"negators": ["no"], "adversatives": ["but"], "connectives": ["until"]}
    constructions = [Construction("it", [pattern], effect, **settings)]
    classes = {"praise": "good", "faults": "bad", "both": "@opinion x", "common": "a b"}
    return Scanner(Language("toy", False, 3, roles, {}, False, classes, constructions))


AS_REGEX = {
    "[...2] anchor": r"((?:\w+ ){0,2})anchor ",
    "anchor a? [b+]": r"anchor (?:a )?+((?:b ){0,4})",
    "anchor ...2 b [a]": r"anchor (?:\w+ ){0,2}?b (a )",
    "[a] ...3 anchor ,": r".*\b(a )(?:\w+ ){0,3}anchor (?:[,.]|$)",
    "-a anchor [-b] a|b": r"(?<!a )anchor ((?!b )\w+ )[ab] ",
    "[b] . anchor": r"(b )(?:, )*\. (?:[,.] )*anchor ",
}


@pytest.mark.parametrize("pattern", AS_REGEX)
@given(*[st.lists(st.sampled_from("aabbc,."), max_size=7)] * 2)
def test_patterns_agree_with_regular_expressions(pattern, before, after):
    text = " ".join([*before, "anchor", *after, ""])
    tokens = toy(pattern).scan([text], spans=True)
    start, stop = found.span(1) if (found := re.search(AS_REGEX[pattern], text)) else (0, 0)
    expected = (tokens.starts >= start) & (tokens.starts < stop)
    assert (tokens.flags & flags.NEGATED > 0).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("scanner", "text", "expected"),
    [
        (toy("cure [...]"), "no cure a b", "no ¬cure a b"),
        (toy("cure [...]", only="faults"), "cure good bad", "cure good ¬bad"),
        (toy("wish [~]", "reverse soften"), "wish a, b but c", "~wish ¬~a ¬~b but c"),
        (toy("wish [~]"), "wish a. b", "wish ¬a b"),
        (toy("*no ... more", ""), "no a more b", "(it) a more b"),
        (toy("[@both] until"), "a x until b", "a ¬x until b"),
        (toy("[...] ? . *no ,"), "a? No! b? No c", "¬a ? (it) ! b ? no ¬c"),
        (toy("cure [...]"), "cure cure a", "cure ¬cure ¬a"),
        (toy("z"), "no good good bad a", "no ¬good ¬good bad a"),
    ],
)
def test_effects(scanner, text, expected):
    assert read(text, scanner) == expected


def test_a_pattern_stays_inside_its_text():
    tokens = toy("[... anchor ...]").scan(["a", "anchor", "b"])
    assert (tokens.flags & flags.NEGATED).tolist() == [0, 1, 0]


@pytest.mark.parametrize("pattern", ["a [b", "a? ...", "@unknown a", "*a? b"])
def test_a_faulty_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match=r"needs|no class"):
        toy(pattern)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#NeverAgain", "never ¬again"),
        ("no wifi #fail", "no ¬wifi fail"),
        ("#worstserviceever #notgood", "worst service ever not ¬good"),
        ("#BESTHOTEL", "best hotel"),
        ("#badminton #android #café #1", "badminton android cafe 1"),
    ],
)
def test_tags_are_cut_into_words(text, expected):
    assert read(text) == expected
    assert read(text + " " * 200) == expected


def test_notes_name_the_construction():
    _, notes = ENGLISH.scan_with_notes("It cured my headache")
    assert notes == {3: "reversed by a cured fault"}


def test_a_language_survives_saving():
    language = get_language("en")
    assert Language.from_parts(language.to_parts()) == language
