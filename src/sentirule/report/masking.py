"""Users' text as the page shows it: without contact details, and with entities decoded."""

import html
import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

FILLER = "\ufeff"  # takes the place of what an entity loses, so that offsets hold; never shown
_MASK = "•"
_ENTITY = re.compile(r"&(?:amp;)*(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_AT = r"(?:[@＠]|%40|[\[({]\s?(?:at|arroba)\s?[\])}])"
_DOT = r"(?:[.．]|\s?[\[({]\s?(?:dot|punto)\s?[\])}]\s?|\s(?:dot|punto)\s)"
_HAS_AT = re.compile(_AT, re.IGNORECASE)
# Letters must end it, since "2 @ 9.99" is a price.
_EMAIL = re.compile(
    rf"""(?<![\w.+%'-])[\w.+%'-]{{1,200}}"?\s?{_AT}\s?(?:[\w-]+{_DOT})+[^\W\d_]{{2,}}""",
    re.IGNORECASE,
)
_BETWEEN_DIGITS = r"[\s().\-/·\u00ad\u200b-\u2015\u202a-\u202e\u2060\u2212\uff0d]"
_SEVEN_DIGITS = rf"\d(?:{_BETWEEN_DIGITS}{{0,3}}\d){{6,}}"
_DIGITS = re.compile(rf"(?<!\d)[+(]{{0,2}}{_SEVEN_DIGITS}")
_NEEDS_WORK = rf"(?i)&[#\w]+;|<br|{_AT}|{_SEVEN_DIGITS}"

_PLAINLY_A_PHONE = re.compile(
    r"\(?\+\d.{7,}|(?:1[ .-]?)?\(?\d{3}\)?[ .-] ?\d{3}[ .-]\d{4}", re.DOTALL
)
_PHONE_BEFORE = re.compile(
    r"\b(?:call|ring|text|(?:tele)?phone|t[eé]l(?:p|f|[eé]fono?|efoon)?|ph|cell|mobile?|m[oó]vil|"
    r"fax|whatsapp|wa|contact|ll[aá]m\w+)\b(?:\W+(?:me|us|at|on|al|no|nr|number|is))*\W*$|tel$",
    re.IGNORECASE,
)
_DAY, _YEAR = r"[0-3]?\d", r"(?:19|20)\d\d"
_AMOUNT = r"(?:[1-9]\d{0,5}\.\d\d|[1-9]\d?(?:[. ]\d{3})+|[1-9]\d{0,6}000)"
_DATE_OR_AMOUNT = re.compile(
    rf"\(?(?:(?:{_DAY}([-/.]){_DAY}\1(?:{_YEAR}|\d\d)|{_YEAR}([-/.]){_DAY}\2{_DAY})(?:\s\d\d?)?"
    rf"|{_YEAR}\s?[-–/]\s?{_YEAR}|(?:\d\d?(?:\.\d+){{1,3}}\s?\(?)?{_YEAR}[01]\d[0-3]\d"
    rf"|{_AMOUNT}(?:[\s(/–-]+{_AMOUNT})*|[1-9]\d{{6}}|[1-9]\d?\.\d\d?(?:\.\d+){{1,2}})"
)
_CURRENCY = r"[$€£¥₹₽₩]|\b(?:usd|eur|gbp|idr|inr|rp|rs|kr|ft)\b"
_LABEL_BEFORE = re.compile(
    rf"(?:(?:{_CURRENCY})\.?\s?|\b(?:mod(?:ell?o?|èle)|part|item|sku|serial|isbn|ean|upc|"
    r"ver(?:si[oó]n)?|build|firmware|error|code|store)(?:\W+(?:no|nr|number|is))*\W+)$",
    re.IGNORECASE,
)
_LETTERS_BEFORE = re.compile(r"(?<!\bn)[a-z]-?$", re.IGNORECASE)  # but not "no123…"
_LONGEST_MODEL_NUMBER = 10  # digits; an IBAN starts with letters too
_UNIT_AFTER = re.compile(
    rf"(?:[.,]\d\d)?\s?(?:{_CURRENCY}|(?:dollars|euros?|pesos|pounds|rupiah|rupees|yen|won)\b)"
    r"|-?(?-i:[A-Z]{1,3})\b",
    re.IGNORECASE,
)
_LABEL_REACH = 30


def masked_texts(texts: pl.Series) -> pl.Series:
    """`masked` for a column, most of which needs no change."""
    places = texts.str.contains(_NEEDS_WORK).arg_true()
    return texts.clone().scatter(
        places, pl.Series(map(masked, texts.gather(places)), dtype=pl.String)
    )


def masked(text: str) -> str:
    """Without e-mail addresses, phone numbers, `<br>` and entities. No character moves."""
    padded = _LINE_BREAK.sub(lambda found: "\n".ljust(len(found[0]), FILLER), _decoded(text))
    plain = padded.replace(FILLER, "")
    hidden = _DIGITS.sub(_mask_phone, _without_emails(plain))
    if hidden == plain or len(plain) == len(padded):
        return padded if hidden == plain else hidden
    characters = iter(hidden)
    return "".join(old if old == FILLER else next(characters) for old in padded)


def shown_name(name: str) -> str:
    """A group, file or topic. Its digits are far likelier to be a code than someone's phone."""
    plain = _without_emails(_decoded(name).replace(FILLER, ""))
    return _DIGITS.sub(
        lambda found: _hide(found) if _is_plainly_a_phone(found) else found[0], plain
    )


def distinct_names(names: Iterable[str]) -> list[str]:
    """`shown_name` of each, numbered where the masks would make two alike."""
    seen, distinct = Counter[str](), []
    for name in map(shown_name, names):
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _decoded(text: str) -> str:
    def decode(found: re.Match[str]) -> str:
        character = html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", found[0]))
        return character.ljust(len(found[0]), FILLER)

    return _ENTITY.sub(decode, text)


def _without_emails(text: str) -> str:
    return _EMAIL.sub(_hide, text) if _HAS_AT.search(text) else text


def _hide(found: re.Match[str]) -> str:
    return _MASK * len(found[0])


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _LABEL_REACH, 0) : found.start()]


def _is_plainly_a_phone(found: re.Match[str]) -> bool:
    return bool(_PLAINLY_A_PHONE.fullmatch(found[0]) or _PHONE_BEFORE.search(_before(found)))


def _mask_phone(found: re.Match[str]) -> str:
    """Any long number is hidden, unless its form or its neighbours say what else it is."""
    is_short = sum(map(str.isdecimal, found[0])) <= _LONGEST_MODEL_NUMBER
    is_other = (
        _DATE_OR_AMOUNT.fullmatch(found[0])
        or _LABEL_BEFORE.search(_before(found))
        or (is_short and _LETTERS_BEFORE.search(_before(found)))
        or _UNIT_AFTER.match(found.string, found.end())
    )
    return found[0] if is_other and not _is_plainly_a_phone(found) else _hide(found)
