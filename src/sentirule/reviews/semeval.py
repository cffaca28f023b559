"""Sentences with opinions on their aspects, and the SemEval XML that holds them.

Dialect "2014" (MAMS too) lists terms and categories apart. Dialect "2015" (2016 too) pairs them,
and groups sentences into reviews. Every polarity is kept, `conflict` included.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.parsers import expat

from sentirule.errors import InputError
from sentirule.io.atomic import atomic_output
from sentirule.io.limits import MAX_NESTING, MAX_TEXT_BYTES

Dialect = Literal["2014", "2015"]

NULL_TARGET = "NULL"
_DIALECTS: dict[str, Dialect] = {"sentences": "2014", "Reviews": "2015"}
_POLARITIES = ("positive", "negative", "neutral", "conflict")
_OPINION_TAGS = ("aspectTerm", "aspectCategory", "Opinion")
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>'
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Opinion:
    """`target` and `span` are both None for an implicit (NULL) target, or a category alone."""

    target: str | None = None
    span: tuple[int, int] | None = None
    category: str | None = None
    polarity: str | None = None


@dataclass(slots=True)
class Sentence:
    """An out-of-scope sentence was left unlabelled by the data's makers: it is only context."""

    text: str
    opinions: list[Opinion] = field(default_factory=list)
    id: str | None = None
    review: str | None = None
    out_of_scope: bool = False


@dataclass
class Corpus:
    sentences: list[Sentence]
    dialect: Dialect = "2015"

    def opinions(self) -> Iterator[tuple[int, Opinion]]:
        """Each opinion, with the position of its sentence."""
        for at, sentence in enumerate(self.sentences):
            yield from ((at, opinion) for opinion in sentence.opinions)

    def review_numbers(self) -> list[int]:
        """A review number for each sentence. A sentence of no known review is its own."""
        numbers: dict[str | int, int] = {}
        keys = (at if s.review is None else s.review for at, s in enumerate(self.sentences))
        return [numbers.setdefault(key, len(numbers)) for key in keys]


def make_opinion(
    text: str,
    target: str | None,
    start: str | None,
    end: str | None,
    category: str | None,
    polarity: str | None,
) -> Opinion:
    """An opinion from fields as written. Offsets that miss the target move to its nearest match."""
    category, polarity = (category or "").strip() or None, (polarity or "").strip() or None
    if polarity and (plain := polarity.casefold().rstrip(".")) in _POLARITIES:
        polarity = plain
    try:
        # A column of offsets with blanks in it leaves pandas as 5.0.
        first, last = (int((at or "").strip().removesuffix(".0") or 0) for at in (start, end))
    except ValueError:
        raise InputError(f"the offsets {start!r} and {end!r} are not whole numbers") from None
    if target == NULL_TARGET or not (target or last):
        return Opinion(None, None, category, polarity)
    if not (0 <= first < last <= len(text) and target in (None, "", text[first:last])):
        if not target:
            raise InputError(f"the offsets {first} and {last} lie outside the text")
        for pattern in (rf"(?<!\w){re.escape(target)}(?!\w)", re.escape(target)):
            if spans := [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]:
                first, last = min(spans, key=lambda span: abs(span[0] - first))
                break
        else:
            raise InputError(f"the target {target[:60]!r} is not in its text")
    return Opinion(text[first:last], (first, last), category, polarity)


class _Reader:
    """Expat's handlers. They keep one sentence's fields at a time, and build no tree."""

    def __init__(self) -> None:
        self.corpus = Corpus([])
        self._path: list[str] = []
        self._review: str | None = None
        self._sentence: Sentence | None = None
        self._text: list[str] = []
        self._opinions: list[dict[str, str]] = []

    def doctype(self, name: str, system: str | None, public: str | None, has_subset: int) -> None:
        if system or public or has_subset:
            raise InputError("it has a DOCTYPE with definitions, which are never loaded")

    def start(self, tag: str, fields: dict[str, str]) -> None:
        if not self._path:
            if tag not in _DIALECTS:
                raise InputError(f"its root is <{tag[:60]}>, not <Reviews> or <sentences>")
            self.corpus.dialect = _DIALECTS[tag]
        self._path.append(tag)
        if len(self._path) > MAX_NESTING:
            raise InputError(f"it nests more than {MAX_NESTING} levels deep")
        if tag == "Review":
            self._review = fields.get("rid", f"review-{len(self.corpus.sentences)}")
        elif tag == "sentence":
            if self._sentence:
                raise InputError("one <sentence> lies inside another")
            is_out = fields.get("OutOfScope", "").upper() == "TRUE"
            self._sentence = Sentence("", [], fields.get("id"), self._review, is_out)
            self._text, self._opinions = [], []
        elif tag in _OPINION_TAGS:
            if not self._sentence:
                raise InputError(
                    "it has opinions on whole reviews; only those on sentences are read"
                )
            self._opinions.append(fields)

    def characters(self, data: str) -> None:
        if self._sentence and "text" in self._path:
            self._text.append(data)

    def end(self, tag: str) -> None:
        self._path.pop()
        if tag == "Review":
            self._review = None
        elif tag == "sentence" and (sentence := self._sentence):
            sentence.text = "".join(self._text)
            if len(sentence.text.encode()) > MAX_TEXT_BYTES:
                raise InputError(f"a text is longer than {MAX_TEXT_BYTES:,} bytes")
            for fields in self._opinions:
                target = fields.get("target", fields.get("term"))
                others = map(fields.get, ("from", "to", "category", "polarity"))
                sentence.opinions.append(make_opinion(sentence.text, target, *others))
            self.corpus.sentences.append(sentence)
            self._sentence = None


def read_semeval(path: str | os.PathLike[str]) -> Corpus:
    """Read any dialect. No entity is expanded, and nothing outside the file is loaded."""
    reader, parser = _Reader(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = reader.doctype
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.characters
    try:
        # In one piece: fed in blocks, older Expats scan a huge attribute again for each block.
        parser.Parse(Path(path).read_bytes(), True)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except (expat.ExpatError, ValueError, LookupError) as error:
        problem = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
        raise InputError(
            f"{path} cannot be read as SemEval XML, at line {parser.CurrentLineNumber}: {problem}. "
            "Correct the file, or give the data as a table."
        ) from error
    if not reader.corpus.sentences:
        raise InputError(f"{path} has no <sentence> elements. Check that it is SemEval XML.")
    return reader.corpus


def write_semeval(path: str | os.PathLike[str], corpus: Corpus) -> None:
    """Write the corpus's dialect. A character that XML forbids becomes a space, keeping offsets."""
    paired = corpus.dialect == "2015"
    null = any(opinion.span for _, opinion in corpus.opinions())  # 2015's laptops name no targets
    root = Element("Reviews" if paired else "sentences")
    for review, sentences in groupby(corpus.sentences, lambda s: s.review if paired else None):
        owner = root if review is None else _add(root, "Review", rid=review)
        listed = _add(owner, "sentences") if paired else root
        for sentence in sentences:
            scope = "TRUE" if sentence.out_of_scope else None
            element = _add(listed, "sentence", id=sentence.id, OutOfScope=scope)
            _add(element, "text").text = sentence.text
            _add_opinions(element, sentence.opinions, paired, null)
    indent(root, "    ")
    # A parser would read a bare carriage return as a line feed.
    written = _NOT_XML.sub(" ", tostring(root, "unicode")).replace("\r", "&#13;")
    with atomic_output(path) as stream:
        stream.write(f"{_DECLARATION}\n{written}\n".encode())


def _add_opinions(sentence: Element, opinions: list[Opinion], paired: bool, null: bool) -> None:
    terms, categories, pairs = map(Element, ("aspectTerms", "aspectCategories", "Opinions"))
    for opinion in opinions:
        start, end = opinion.span or ((0, 0) if null else (None, None))
        span, polarity = {"from": start, "to": end}, opinion.polarity
        if paired:
            target = opinion.target or (NULL_TARGET if null else None)
            _add(
                pairs,
                "Opinion",
                target=target,
                category=opinion.category,
                polarity=polarity,
                **span,
            )
            continue
        if opinion.span:
            _add(terms, "aspectTerm", term=opinion.target, polarity=polarity, **span)
        if opinion.category:
            _add(categories, "aspectCategory", category=opinion.category, polarity=polarity)
    sentence.extend([listed for listed in (terms, categories, pairs) if len(listed)])


def _add(parent: Element, tag: str, **fields: object) -> Element:
    return SubElement(parent, tag, {k: str(v) for k, v in fields.items() if v is not None})
