"""Mined and extended rules in one ranking, for exploring a set of texts."""

import logging

import numpy as np
import polars as pl

from sentirule.lexicon.word_space import shipped_space
from sentirule.rules.extension import extend_rules
from sentirule.text.tokens import Tokens
from sentirule.vectors.building import METHODS
from sentirule.vectors.space import WordVectors

_log = logging.getLogger("sentirule")


def choose_space(choice: str | None, tokens: Tokens, language: str, seed: int) -> WordVectors:
    """The texts' own words, in a space built by the method `choice` or read from that file.

    By default it is the language's shipped space, or else PPMI.
    """
    if choice in METHODS:
        return WordVectors.from_tokens(tokens, choice, random_state=seed)
    pretrained = WordVectors.from_file(choice) if choice else shipped_space(language)
    if pretrained is None:
        _log.info("Building a word space from these texts.")
        return WordVectors.from_tokens(tokens, "ppmi", random_state=seed)
    words = [tokens.vocabulary.words[number] for number in np.unique(tokens.words).tolist()]
    rows = pretrained.rows(words)
    known = [word for word, row in zip(words, rows, strict=True) if row >= 0]
    return WordVectors(known, pretrained.vectors[rows[rows >= 0]])


def with_extensions(
    rules: pl.DataFrame, vectors: WordVectors, neighbours: int, scope: str | None, max_rules: int
) -> pl.DataFrame:
    """The rules and their extensions, by falling support times similarity."""
    scope = scope or ("left" if "adsup" in rules.columns else "both")
    extended = extend_rules(rules, vectors, neighbours, scope=scope, max_rules=max_rules)
    parts = [
        rules.with_columns(origin=pl.lit("mined"), score=pl.col("support")),
        extended.with_columns(origin=pl.lit("extended")),
    ]
    return pl.concat(parts, how="diagonal").sort("score", descending=True, maintain_order=True)
