"""Column names: how they are compared, and what they mean in English and Spanish exports."""

import re
import unicodedata
from collections.abc import Sequence

from sentirule.errors import InputError
from sentirule.terminal import excerpt


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROLE_WORDS = {
    "text": _words(
        "text texts review reviews body comment comments content feedback sentence tweet verbatim "
        "opinion texto comentario comentarios resena resenas opiniones contenido cuerpo critica"
    ),
    "title": _words("title headline heading summary subject titulo titular asunto resumen"),
    "label": _words(
        "label labels sentiment polarity class target etiqueta sentimiento polaridad clase"
    ),
    "rating": _words(
        "rating ratings stars star score overall rate nps calificacion puntuacion valoracion "
        "estrellas puntaje nota"
    ),
    "date": _words("date time timestamp datetime created posted published submitted at fecha dia"),
    "group": _words(
        "product item app hotel restaurant business store branch location movie film model asin "
        "sku producto articulo tienda sucursal restaurante pelicula modelo"
    ),
}
# Words that may stand beside a role's own word without changing its meaning.
_NEUTRAL = _words(
    "review reviews customer user your full the of de del la el cliente usuario value data "
    "attributes fields unix utc"
)
_OTHERS_WORDS = _words(
    "reply replies replied response responded developer owner seller merchant company manager "
    "respuesta contestacion vendedor propietario empresa predicted prediction evidence"
)
_COUNTS = _words(
    "helpful helpfulness useful vote votes likes thumbs count total number num length average avg "
    "mean confidence util utiles votos cantidad numero promedio"
)
_IDENTITY = _words("id url link name author email language lang version nombre autor idioma")
_DECOYS = {
    "text": _OTHERS_WORDS | _COUNTS | _IDENTITY | ROLE_WORDS["title"] | {"date", "fecha"},
    "title": _OTHERS_WORDS | _COUNTS | _IDENTITY | ROLE_WORDS["group"] | {"job", "book"},
    "label": _OTHERS_WORDS | _COUNTS | _IDENTITY,
    "rating": _OTHERS_WORDS | _COUNTS | _IDENTITY | {"sentiment", "date", "fecha"},
    "date": _OTHERS_WORDS | _COUNTS | _IDENTITY | {"birth", "nacimiento", "zone", "answer"},
    "group": _OTHERS_WORDS | _COUNTS | {"url", "link", "version", "user", "reviewer", "author"},
}
_PROMPTS = _words("you your us please why reason describe su usted favor motivo describa")
_PEOPLE = _words("customer client guest user respondent reviewer cliente usuario huesped")
_HEADING_WORDS = _IDENTITY.union(
    _PROMPTS, *(ROLE_WORDS[role] for role in ("text", "title", "label", "rating"))
)
_RUN_TOGETHER = re.compile(
    r"\b(review|reply|response|star|product)(text|body|title|content|rating|score|date|time|id)\b"
)
_STARS_GIVEN = re.compile(r"\s*(\d[\d.,]*|one|two|three|four|five) ?(out of|star|estrella)", re.I)
DECOY, UNRELATED, PARTIAL, EXACT = range(4)


def name_words(name: str) -> list[str]:
    """The words of a header, without case, accents or punctuation: reviewText gives two."""
    letters = "".join(
        letter
        for letter in unicodedata.normalize("NFKD", name)
        if not unicodedata.combining(letter)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", letters).casefold()
    return re.findall(r"[^\W_]+", _RUN_TOGETHER.sub(r"\1 \2", spaced))


def name_fit(name: str, role: str) -> int:
    """How well a header names a role, from DECOY to EXACT."""
    words = {word for word in name_words(name) if not word.isdecimal()}
    # In a whole question, such as "What would you tell the manager?", no one word is a decoy.
    if words & _DECOYS[role] and len(words) < 6 and not name.rstrip().endswith("?"):
        return DECOY
    if not words & ROLE_WORDS[role]:
        return UNRELATED
    if role in ("title", "date"):  # "Comment title" and "Fecha de la reseña" are the review's own
        words -= ROLE_WORDS["text"]
    return EXACT if words <= ROLE_WORDS[role] | _NEUTRAL else PARTIAL


def is_known_name(name: str) -> bool:
    """Whether this is plainly the header of a text, label or rating."""
    if len(name) >= 40 or _STARS_GIVEN.match(name):
        return False
    return any(name_fit(name, role) == EXACT for role in ("text", "label", "rating"))


def could_be_name(cell: str) -> bool:
    """Whether a cell is a question, or has a word that headers have."""
    cell = cell.strip()
    if len(cell) > 300 or cell.endswith("!") or _STARS_GIVEN.match(cell):
        return False
    if "?" in cell or cell.endswith(":"):
        return True
    words = name_words(cell)
    telling = _PROMPTS if cell.endswith(".") else _HEADING_WORDS
    if len(words) < 16 and not telling.isdisjoint(words):
        return True
    return " ".join(words) in _PEOPLE or EXACT in (name_fit(cell, "date"), name_fit(cell, "group"))


def unique_names(headers: Sequence[str]) -> list[str]:
    """Headers told apart: a repeat is `review_2`, and an unnamed third column is `column_3`."""
    taken, names = set(headers), {}
    repeats: dict[str, int] = {}
    for position, header in enumerate(headers, 1):
        stem = name = header if header.strip() else f"column_{position}"
        while name in names or (name != header and name in taken):
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        names[name] = position
    return list(names)


def find_column(names: Sequence[str], *wanted: str) -> str | None:
    """The column called the first of `wanted` that exists, whatever its case, accents or spaces."""
    for name in wanted:
        if name in names:
            return name
        key = "".join(name_words(name))
        matches = [other for other in names if key and "".join(name_words(other)) == key]
        if len(matches) > 1:
            raise InputError(f"{excerpt(name)} could be {listing(matches)}. Spell it exactly.")
        if matches:
            return matches[0]
    return None


def listing(names: Sequence[str], most: int = 30) -> str:
    """Names for a message."""
    shown = ", ".join(excerpt(name, 120) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
