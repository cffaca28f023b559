"""Which column holds the label, the rating, the date and the group.

Names come first and values second, and a tie is refused.
"""

import logging
import re
from collections.abc import Collection
from itertools import islice

from sentirule.errors import InputError
from sentirule.io.arrays import string_array
from sentirule.io.names import find_column
from sentirule.reviews.headers import (
    Fit,
    header_words,
    is_polarity,
    is_question,
    mentions,
    name_fit,
    says_only,
)
from sentirule.reviews.questions import Question, find_questions, named_question
from sentirule.reviews.rating_cells import YES_OR_NO, Rating, parse_rating, rating_parser
from sentirule.reviews.sample import Sample, holds_date
from sentirule.reviews.vocabulary import any_of
from sentirule.terminal import excerpt

TURNED_OFF = "none"
_HALF, _MOST, _NEARLY_ALL = 0.5, 0.8, 0.9
_FEW_ROWS = 5  # fewer cannot show whether a column varies or repeats
_KINDS_OF_GROUP = ("product", "place", "variant")
_log = logging.getLogger("sentirule")


def choose_columns(
    sample: Sample, texts: list[str], given: dict[str, str], want: set[str], need: Collection[str]
) -> tuple[list[Question], dict[str, str]]:
    """The text's columns and each wanted role's. Stars can stand in for a label."""
    off = {
        role
        for role, name in given.items()
        if name.casefold() == TURNED_OFF and not find_column(sample.names, name)
    }
    labelled = "label" in given.keys() - off
    usable = (want | {"rating"} if "label" in want and not labelled else want) - off
    found = {role: sample.take_named(role, name) for role, name in given.items() if role in usable}
    named = [sample.take_named("text", name) for name in texts]
    questions = [named_question(named)] if named else find_questions(sample)

    def infer(role: str, name: str | None) -> None:
        if name:
            found[role] = name
        elif role in ("rating", "date"):
            for other in filter(sample.cells, sample.free(role, Fit.EXACT)):
                message = "%s is not used as the %s: it holds values such as %s."
                _log.info(message, excerpt(other), role, excerpt(sample.cells(other)[0]))

    if "label" in usable and not {"label", "rating"} & found.keys():
        infer("label", _label(sample))
    if "rating" in usable - found.keys() and ("rating" in want or "label" not in found):
        infer("rating", _rating(sample, labelled="label" in found))
    if "label" in usable.intersection(need) and not {"label", "rating"} & found.keys():
        infer("label", _last_resort_label(sample))
    for role, find in (("date", _date), ("group", _group)):
        if role in usable - found.keys():
            infer(role, find(sample))
    for role in need:
        if role not in found and not (role == "label" and "rating" in found):
            raise sample.missing(role)
    if (label := found.get("label")) in named:
        raise InputError(f"{excerpt(label)} cannot be both --text and --label. Change one.")
    return questions, found


def _label(sample: Sample) -> str | None:
    rated = _rated(sample, Fit.EXACT)
    polar = [
        name
        for name in sample.free("label", Fit.UNRELATED, Fit.PARTIAL)
        if sample.share(name, is_polarity) > _NEARLY_ALL and name not in rated
    ]
    # Fractions are some model's scores.
    is_fraction, most = re.compile(r"-?\d*[.,]\d*[1-9]").match, 0 if rated else _HALF
    filled = filter(sample.cells, sample.free("label", Fit.EXACT))
    exact = [name for name in filled if sample.share(name, is_fraction) <= most]
    sure = [name for name in exact if not says_only(name, "class")]
    return sample.take_best("label", sure, polar, [] if rated else exact)


def _last_resort_label(sample: Sample) -> str | None:
    """The one column left that could hold classes, for a command that cannot do without."""
    classes = [
        name
        for name in sample.free("label", Fit.UNRELATED, Fit.PARTIAL)
        if all(name_fit(name, role) < Fit.PARTIAL for role in ("date", "group"))
        and 0 < sample.variety(name) <= _HALF
    ]
    named = [n for n in classes if mentions(n, "label class") or name_fit(n, "rating") == Fit.EXACT]
    return sample.take_best("label", named, classes if len(sample.names) == 2 else [])


def _ratings(sample: Sample, name: str) -> list[Rating]:
    return list(filter(None, map(rating_parser(name, sample.cells(name)), sample.cells(name))))


def _rated(sample: Sample, fit: Fit) -> list[str]:
    """Columns of ratings. Under a vaguer name, mostly zeros are a count of something."""

    def is_count(name: str) -> bool:
        return sample.share(name, "0".__eq__) > _HALF and not mentions(name, "recommend")

    names = sample.free("rating", fit)
    if fit == Fit.EXACT:
        return [n for n in names if sample.share(n, parse_rating) or sample.share_rated(n) > _MOST]
    return [name for name in names if sample.share_rated(name) > _MOST and not is_count(name)]


def _rating(sample: Sample, *, labelled: bool) -> str | None:
    def highest(name: str) -> float:
        return max(rating.value for rating in _ratings(sample, name))

    def is_yes_or_no(name: str) -> bool:
        return _ratings(sample, name)[0].top == YES_OR_NO

    # Beside a label, a score on no scale of stars is a model's, or a count of votes.
    exact = [
        name
        for name in _rated(sample, Fit.EXACT)
        if not (labelled and says_only(name, "score") and not 1 < highest(name) <= 10)
    ]
    vague = _rated(sample, Fit.PARTIAL) + _rated(sample, Fit.UNRELATED)
    graded = [name for name in vague if not is_yes_or_no(name)]
    partial = [name for name in graded if name_fit(name, "rating") == Fit.PARTIAL]
    asking = [name for name in graded if mentions(name, "asking recommend")]
    marked = re.compile(rf"[★⭐]|\b{any_of('cells', 'points')}\b|/ ?(5|10)$", re.IGNORECASE)
    said = re.compile(rf"\b{any_of('headers', 'recommend')}\b", re.IGNORECASE)
    return sample.take_best(
        "rating",
        ["stars"] if "stars" in exact and {"text", "rating"} <= {*sample.names} else [],  # our own
        [n for n in exact if says_only(n, "text", "rating") and len(header_words(n)) > 1],
        [name for name in exact + graded if mentions(name, "recommend") and highest(name) > 5],
        [name for name in exact if not says_only(name, "score")],
        exact,
        [name for name in partial + asking if mentions(name, "overall")],
        [name for name in partial if says_only(name, "rating score", "person neutral")],
        partial,
        [name for name in graded if sample.share(name, marked.search) > _HALF],
        asking,
        [name for name in vague if mentions(name, "recommend") or sample.share(name, said.search)],
        [name for name in vague if mentions(name, "rating score asking")],
    )


def _date(sample: Sample) -> str | None:
    from sentirule.reviews.dates import share_of_dates

    def dated(fit: Fit) -> list[str]:
        """Bare numbers are dates only under a header that says so."""
        may_be_date = holds_date if fit < Fit.PARTIAL else re.compile(r"\d").search
        return [
            name
            for name in sample.free("date", fit)
            if sample.share(name, may_be_date) > _HALF
            and share_of_dates(string_array(sample.cells(name))) > _HALF
        ]

    exact = dated(Fit.EXACT)
    named = exact + dated(Fit.PARTIAL) or dated(Fit.UNRELATED)
    # Only some reviews have a reply, but each of a survey's rows is a "response".
    answered = [] if named else [n for n in dated(Fit.DECOY) if mentions(n, "answer")]
    rows = sum(len(piece.table) for piece in sample.rows.parts)
    named = named or [name for name in answered if sample.count_filled(name) > _NEARLY_ALL * rows]
    # Exports often give one moment twice, in words and as a number.
    numbers = [name for name in exact if sample.share(name, str.isdecimal) == 1]
    written = [name for name in named if mentions(name, "submitted")]
    likely = [name for name in named if not mentions(name, "other_moment")]
    ranks = (numbers[:1], exact, written, likely, named)
    local = ([name for name in rank if not mentions(name, "zone")] or rank for rank in ranks)
    return sample.take_best("date", *local)


def _group(sample: Sample) -> str | None:
    """The likeliest column of products, places or versions. Any is a sound way to group."""
    if "group" in set(sample.names) - sample.taken:  # as `read_reviews` calls it
        return sample.take_best("group", ["group"])
    candidates = []
    for position, name in enumerate(sample.free("group", *Fit)):  # "Store number" is no count
        chosen = (
            name_fit(name, "group") >= Fit.PARTIAL and is_question(name) and mentions(name, "which")
        )
        if chosen or says_only(name, " ".join(_KINDS_OF_GROUP), "neutral name id parent"):
            kind = max(at for at, kind in enumerate(_KINDS_OF_GROUP) if mentions(name, kind))
            coded = sample.share(name, _is_code) > _HALF  # a name reads better than a code
            candidates.append(
                (kind, coded, mentions(name, "id"), not mentions(name, "parent"), position, name)
            )
    names = [name for kind, *_, name in sorted(candidates) if _holds_groups(sample, name, kind)]
    # One that differs in every row compares nothing, so any other goes before it.
    repeating = (name for name in names if len(names) == 1 or _groups_a_row(sample, name) < 1)
    return sample.take_best("group", list(islice(repeating, 1)), names[:1])


def _groups_a_row(sample: Sample, name: str) -> float:
    """The number of different values, over that of filled cells."""
    if sample.variety(name) < _HALF:  # near enough, without counting them all
        return sample.variety(name)
    return sample.count_values(name) / sample.count_filled(name)


def _is_code(cell: str) -> bool:
    return " " not in cell and any(map(str.isdecimal, cell))


def _holds_groups(sample: Sample, name: str, kind: int) -> bool:
    """Whether the values can be compared: they vary, and are no scores or reviewers' towns."""
    cells, is_place = sample.cells(name), _KINDS_OF_GROUP[kind] == "place"
    constant = len(set(cells)) == 1 and sample.count_values(name) == 1
    if len(cells) >= _FEW_ROWS and (constant or (is_place and _groups_a_row(sample, name) > _MOST)):
        return False
    if not cells or not says_only(name, "product place", "neutral"):
        return bool(cells)
    scores = [n for n in sample.names if n not in sample.taken and _holds_scores(sample, n)]
    if name in scores:  # stores may be numbered, but a score seldom comes alone
        return not is_place and len(scores) == 1
    return not (
        mentions(name, "whereabouts") and sample.share(name, lambda cell: ", " in cell) > _HALF
    )


def _holds_scores(sample: Sample, name: str) -> bool:
    scores = [rating for rating in _ratings(sample, name) if 0 < rating.value <= 10]
    return len(scores) > _NEARLY_ALL * len(sample.cells(name))
