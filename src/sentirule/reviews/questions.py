"""Which columns hold the text: a review with its title, or the open questions of a survey."""

from collections.abc import Sequence
from dataclasses import dataclass

from sentirule.reviews.headers import (
    Fit,
    header_words,
    is_question,
    mentions,
    name_fit,
    question_says,
    says_only,
    slant_of,
)
from sentirule.reviews.sample import Sample, holds_date

_MOST, _NEARLY_ALL = 0.5, 0.9
_COMPARED_ROWS = 200


@dataclass(frozen=True)
class Question:
    """One text of a row. An ordinary review is the answer to a single question."""

    name: str
    slant: str | None  # "complaint", "praise" or "request", if the question asks for that
    columns: tuple[str, ...]  # joined by newlines


def named_question(columns: list[str]) -> Question:
    slant = slant_of(columns[0]) if len(columns) == 1 else None
    return Question(" + ".join(columns), slant, tuple(columns))


def find_questions(sample: Sample) -> list[Question]:
    exact = sample.free("text", Fit.EXACT)
    others = [
        n for n in sample.free("text", Fit.UNRELATED, Fit.PARTIAL) if _is_unclaimed(sample, n)
    ]
    asked = [name for name in others if _is_open(sample, name)]
    prose = [name for name in exact if sample.is_prose(name)]
    if len(asked) > 1 or (asked and prose):
        sample.taken.update(asked)
        questions = [named_question([name]) for name in asked]
        body = _take_body(sample, exact, []) if prose else None
        if own := [name for name in (_take_title(sample, body or asked[0]), body) if name]:
            questions.append(Question(own[-1], None, tuple(own)))
        return sorted(questions, key=lambda question: sample.names.index(question.name))
    if (body := _take_body(sample, exact, others, asked)) is None:
        raise sample.missing("text")
    title = _take_title(sample, body)
    return [Question(body, None, (title, body)) if title else named_question([body])]


def _is_unclaimed(sample: Sample, name: str) -> bool:
    """Whether a column has no other plain use."""
    choice = len(header_words(name)) < 4 or (mentions(name, "which") and not sample.is_prose(name))
    names_a_group = name_fit(name, "group") >= Fit.PARTIAL and choice
    return not (
        name_fit(name, "label") == Fit.EXACT
        or (name_fit(name, "text") == Fit.UNRELATED and names_a_group)
        or says_only(name, "question")
        or max(sample.share(name, holds_date), sample.share_rated(name)) > _NEARLY_ALL
    )


def _is_open(sample: Sample, name: str) -> bool:
    """Whether a column is a question that people answered in their own words."""
    if not (slant_of(name) or is_question(name)) or not sample.is_worded(name):
        return False
    invites = slant_of(name) or mentions(name, "text comment") or question_says(name, "open")
    varied = sample.variety(name) > _MOST
    if invites and (varied or not mentions(name, "which")):
        return True
    # The choices of a closed question repeat, and end in no full stop.
    sentences = sample.share(name, lambda cell: cell.endswith((".", "!"))) > _MOST
    return (
        sample.is_prose(name) and (varied or sentences) and not mentions(name, "identity not_title")
    )


def _take_body(
    sample: Sample, exact: list[str], others: list[str], asked: Sequence[str] = ()
) -> str | None:
    prose = [name for name in exact if sample.is_prose(name)]
    if reviews := [name for name in prose if not mentions(name, "comment")]:
        # Comments that only some of the reviews have are replies to them.
        rows = sample.count_filled(reviews[0])
        prose = [name for name in prose if name in reviews or sample.count_filled(name) >= rows]
    other_prose = [name for name in others if sample.is_prose(name)]
    return sample.take_best(
        "text",
        prose,
        [name for name in exact if sample.is_worded(name)],
        [name for name in other_prose if name_fit(name, "text") == Fit.PARTIAL],
        asked,
        [name for name in exact if not sample.cells(name)],
        [name for name in other_prose if sample.variety(name) > _MOST],
        other_prose,
        [name for name in exact if name_fit(name, "rating") < Fit.EXACT],
        [name for name in sample.free("title", Fit.EXACT) if sample.is_prose(name)],
        # Beside a review this is the company's reply. With none, it is the answer to a survey.
        [name for name in sample.names if says_only(name, "answer") and sample.is_prose(name)],
        [name for name in others if sample.is_worded(name)],
        sample.names if len(sample.names) == 1 else [],
    )


def _take_title(sample: Sample, body: str) -> str | None:
    titles = [name for name in sample.free("title", Fit.EXACT) if _is_own_title(sample, name, body)]
    specific = [name for name in titles if len(header_words(name)) > 1]
    return sample.take_best("text", specific, [n for n in titles if says_only(n, "title")], titles)


def _is_own_title(sample: Sample, name: str, body: str) -> bool:
    """Whether each review has its own title. A film's title repeats, and is no opinion."""
    if len(header_words(name)) > 1 or not sample.cells(name):
        return True
    products = [n for n in sample.names if says_only(n, "product", "neutral name id parent")]
    if products:
        return not any(_is_fixed_by(sample, name, product) for product in products)
    return sample.variety(name) >= sample.variety(body) / 10


def _is_fixed_by(sample: Sample, name: str, key: str) -> bool:
    """Whether `name` has one value for each value of `key`, and both repeat."""
    columns = (sample.rows.strings(n)[:_COMPARED_ROWS].to_pylist() for n in (key, name))
    pairs = [pair for pair in zip(*columns, strict=True) if all(pair)]
    return 0 < len(set(pairs)) == len(dict(pairs)) <= len(pairs) / 2
