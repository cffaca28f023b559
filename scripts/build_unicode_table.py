"""Freeze the Unicode properties that the scanner needs, so results do not vary with Python.

Run `python -m scripts.build_unicode_table`. A changed table changes terms: raise SCANNER_VERSION.
"""

import unicodedata
from html.entities import name2codepoint

import numpy as np
import regex

from sentirule.text import characters as kinds

PATTERNS = [
    (kinds.IGNORED, r"[\p{Emoji_Modifier}\p{Variation_Selector}[\p{Cf}--\u200b]]"),
    (kinds.REGIONAL, r"\p{Regional_Indicator}"),
    (kinds.EXCLAIMING, r"[!?！？؟‼⁉]"),
    (kinds.SEPARATOR, r"[©®™'ʼʹ´\u20e3]"),
    (kinds.EMOJI, r"[\p{Extended_Pictographic}★☆✓✗]"),
    (kinds.MARK, r"\p{M}"),
    (kinds.DIGIT, r"\p{Nd}"),
    (
        kinds.SOLO,
        r"[\p{L}&&[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]",
    ),
    (kinds.CAPITAL, r"[\p{Lu}\p{Lt}]"),
    (kinds.LETTER, r"\p{L}"),
    (kinds.STOP, r"[\p{Sentence_Terminal}…\n\r\u2028\u2029]"),
    (kinds.PAUSE, r"[,;:()\[\]—–、，；：（）،؛¿¡|•]"),
]
FOLDED_KINDS = (kinds.LETTER, kinds.CAPITAL, kinds.DIGIT, kinds.MARK, kinds.SOLO)
SAME_AS = {"！": "!", "‼": "!", "？": "?", "؟": "?", "⁉": "?"}


def fold(character: str) -> str:
    """Case-folded and decomposed; compatibility forms too, unless they bring in spaces."""
    for form in ("NFKD", "NFD"):
        folded = unicodedata.normalize(form, unicodedata.normalize(form, character).casefold())
        if regex.fullmatch(r"[\p{L}\p{M}\p{Nd}]{1,4}", folded):
            return folded
    return character


def main() -> None:
    patterns = [(kind, regex.compile(pattern, regex.V1)) for kind, pattern in PATTERNS]
    kind_of = np.zeros(kinds.TABLE_SIZE, np.uint8)
    combining = np.zeros(kinds.TABLE_SIZE, np.uint8)
    fold_lengths = np.zeros(kinds.TABLE_SIZE, np.uint8)
    folds: list[int] = []
    for point in range(kinds.TABLE_SIZE):
        character = chr(point)
        kind = next((k for k, pattern in patterns if pattern.match(character)), kinds.SEPARATOR)
        kind_of[point], combining[point] = kind, unicodedata.combining(character)
        folded = fold(character) if kind in FOLDED_KINDS else character
        folded = SAME_AS.get(character, folded)
        if folded != character:
            fold_lengths[point] = len(folded)
            folds.extend(map(ord, folded))
    names = {**name2codepoint, "apos": ord("'")}
    entities = sorted(
        (int.from_bytes(name.encode(), "big"), point) for name, point in names.items()
    )
    np.savez_compressed(
        kinds.TABLE_PATH,
        kinds=kind_of,
        combining=combining,
        fold_lengths=fold_lengths,
        folds=np.array(folds, np.int32),
        entities=np.array(entities, np.int64),
    )


if __name__ == "__main__":
    main()
