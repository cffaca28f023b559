"""What a column's name says of it."""

import re
from enum import IntEnum
from functools import lru_cache

from sentirule.io.header import Headings
from sentirule.io.names import name_words
from sentirule.reviews.vocabulary import any_of, numbered, plain, words

# For each role, the lists in columns.toml that name it, and those that rule it out.
_ROLES = {
    "text": ("text comment", "reply count identity title summary date"),
    "title": ("title summary", "reply count identity product not_title"),
    "label": ("label class", "reply count identity"),
    "rating": ("rating stars score", "reply count identity label date"),
    "date": ("date", "reply count identity not_date scraping"),
    "group": ("product place variant", "count person"),
}
# "Comment title" and "Fecha de la reseña" are the review's own.
_BESIDES = {"title": "neutral text comment", "date": "neutral text", "rating": "neutral text"}
_NAMING = " ".join(naming for naming, _ in _ROLES.values())
_TELLING = f"{_NAMING} answer question person identity open_answer"
_PARTS = f"{_NAMING} reply identity name person other_moment count"
# Phrases are taken out in this order, so that "not like" and "would like" are no "like".
_SLANTS = ("request", "neither", "complaint", "praise")
_QUESTION_WORDS = 6  # a header of so many words is a question, even without its mark
_LONGEST_KNOWN, _LONGEST_NAME = 40, 300


class Fit(IntEnum):
    """How well a header names a role."""

    DECOY = 0  # it names something else, as "reply text" does
    UNRELATED = 1
    PARTIAL = 2
    EXACT = 3


@lru_cache(4096)
def header_words(name: str) -> tuple[str, ...]:
    """A header's words, with compounds such as "reviewtext" or "Bewertungsdatum" taken apart."""
    # A feed has im:rating.label, and a survey "Q1: Cons".
    bare = re.sub(r"^[a-z]+:(?=\w)|\.label$|^Q\d[\w.]*[\s:.-]+", "", name[:_LONGEST_NAME])
    return tuple(part for word in name_words(bare) for part in _parts(word))


def _parts(word: str) -> tuple[str, ...]:
    known = words("headers", _PARTS)
    for cut in range(3, len(word) - 1) if word not in known else ():
        first, last = word[:cut], word[cut:]
        if last in known and (last == "id" or len(last) > 2):
            for stem in known & {first, first.removesuffix("s")}:
                return (stem, last)
    return (word,)


def mentions(name: str, lists: str) -> bool:
    """Whether a header has a word from these lists."""
    return not words("headers", lists).isdisjoint(header_words(name))


def says_only(name: str, lists: str, besides: str = "") -> bool:
    """Whether a header has a word from these lists, and otherwise only words from `besides`."""
    allowed = words("headers", f"{lists} {besides}")
    return mentions(name, lists) and all(w in allowed or w.isdecimal() for w in header_words(name))


def is_question(name: str) -> bool:
    """Whether a header asks for something: "Why?" or "Please explain."."""
    wording = " ".join(header_words(name))
    # A long header without a question mark may be "Reply from the owner of the business".
    is_long = len(wording.split()) >= _QUESTION_WORDS and not mentions(name, "reply")
    return "?" in name or is_long or bool(re.match(any_of("questions", "opening") + r"\b", wording))


def question_says(name: str, lists: str) -> bool:
    return bool(re.search(rf"\b{any_of('questions', lists)}\b", " ".join(header_words(name))))


@lru_cache(4096)
def name_fit(name: str, role: str) -> Fit:
    naming, decoys = _ROLES[role]
    # In a whole question, such as "What would you tell the manager?", no one word is a decoy.
    if mentions(name, decoys) and not is_question(name):
        return Fit.DECOY
    if says_only(name, naming, _BESIDES.get(role, "neutral")):
        return Fit.EXACT
    return Fit.PARTIAL if mentions(name, naming) else Fit.UNRELATED


def slant_of(name: str) -> str | None:
    """Whether a column collects complaints, requests or praise, if its name says just one."""
    wording, found = " ".join(header_words(name)), set()
    for slant in _SLANTS:
        wording, count = re.subn(rf"\b{any_of('questions', slant)}\b", "", wording)
        found |= {slant} - {"neither"} if count else set()
    rest = {word for word in wording.split() if not word.isdecimal()}
    about_it = is_question(name) or rest <= words("headers", "text comment neutral open_answer")
    two_sided = len(found) > 1 and "praise" in found
    return min(found) if found and about_it and not two_sided else None  # a complaint goes first


def id_column(names: list[str]) -> str | None:
    """The column that numbers the records, such as `ticket_id` but not `product_id`."""
    return next((n for n in names if says_only(n, "id", "text comment answer record")), None)


def is_polarity(cell: str) -> bool:
    return plain(cell[:_LONGEST_KNOWN]) in words("cells", "polarity")


class ReviewHeadings(Headings):
    """The names that a table of reviews is likely to have."""

    def is_known(self, cell: str) -> bool:
        if len(cell) >= _LONGEST_KNOWN or self.is_value(cell) or cell.rstrip().endswith((".", "!")):
            return False
        return any(name_fit(cell, role) == Fit.EXACT for role in ("text", "label", "rating"))

    def is_main(self, cell: str) -> bool:
        return name_fit(cell, "text") == Fit.EXACT or slant_of(cell) is not None

    def is_plausible(self, cell: str) -> bool:
        cell = cell.strip()
        if len(cell) > _LONGEST_NAME or cell.endswith("!") or self.is_value(cell):
            return False
        found = header_words(cell)
        if cell.endswith(":") or re.match(any_of("questions", "opening") + r"\b", " ".join(found)):
            return True
        if "?" in cell:  # "Is this a joke? It broke." is a review
            return question_says(cell, "asking") and not re.search(r"\?.*\w\.$", cell, re.DOTALL)
        usual = sum(word in words("headers", f"{_TELLING} neutral") for word in found)
        named = mentions(cell, _TELLING) and usual > len(found) / 2
        if len(found) == 2 and not self.is_value(found[0]):  # "Open feedback", not "Great content"
            named |= mentions(found[1], "text comment") and found[0] not in words("cells", "no")
        return not cell.endswith(".") and (named or slant_of(cell) is not None)

    def is_value(self, cell: str) -> bool:
        """A verdict such as "negative" or "Excellent", or a count of stars."""
        wording = plain(cell[:_LONGEST_KNOWN])
        count = rf"(?:\d[\d ]*|{any_of('numbers', '1 2 3 4 5')}) ?"
        stars = re.match(rf"{count}{any_of('cells', 'points out_of')}\b", wording)
        return bool(stars) or is_polarity(cell) or wording in numbered("grades", 5)
