"""Aspect data as a table: a row for each opinion, or for a sentence that has none."""

import os
from pathlib import Path

from sentirule.errors import InputError
from sentirule.io.names import find_column, listing
from sentirule.io.tables import read_table
from sentirule.reviews.semeval import Corpus, Opinion, Sentence, make_opinion, read_semeval

# Each field, and the other names that its column may have.
_COLUMNS = {
    "review_id": ("rid",),
    "sentence_id": (),  # not "id", which usually numbers the rows
    "text": ("sentence", "review", "texto"),
    "target": ("term", "aspect_term", "aspect"),
    "start": ("from",),
    "end": ("to",),
    "category": ("aspect_category",),
    "polarity": ("sentiment", "label"),
    "out_of_scope": (),
}


def read_aspects(
    path: str | os.PathLike[str],
    *,
    text: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Corpus:
    """Read SemEval XML if the name ends in `.xml`, and otherwise a table.

    Only the text column is needed. Opinions with the same text and ids belong to one sentence, and
    a target without offsets is the first place where it is written.
    """
    if Path(path).suffix.lower() == ".xml":
        return read_semeval(path)
    known = [*_COLUMNS, *sum(_COLUMNS.values(), ()), text or "text"]
    table = read_table(path, known, encoding=encoding, sheet=sheet)
    names = {key: find_column(table.column_names, key, *rest) for key, rest in _COLUMNS.items()}
    if text:
        names["text"] = find_column(table.column_names, text)
    if not names["text"]:
        raise InputError(
            f"{path} has no column called {text or 'text'!r}. "
            f"Name the text column, one of {listing(table.column_names)}."
        )
    if not len(table):
        raise InputError(f"{path} has a header but no rows. Check that the export finished.")
    columns = (table[name].to_pylist() if name else [""] * len(table) for name in names.values())
    sentences: list[Sentence] = []
    labelled: dict[tuple[str, str, str], Sentence] = {}
    for number, row in enumerate(zip(*columns, strict=True), 1):
        review, name, words, target, start, end, category, polarity, scope = row
        try:
            opinion = make_opinion(words, target.strip(), start, end, category, polarity)
        except InputError as error:
            raise InputError(f"{path}, data row {number:,}: {error}. Correct that row.") from None
        is_out = scope.strip().lower() in ("true", "1", "yes")
        sentence = fresh = Sentence(words, [], name or None, review or None, is_out)
        if opinion != Opinion():
            sentence = labelled.setdefault((review, name, words), fresh)
            sentence.opinions.append(opinion)
        if sentence is fresh:
            sentences.append(sentence)
    return Corpus(sentences)
