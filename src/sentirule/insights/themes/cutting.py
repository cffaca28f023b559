"""Reviews cut into clauses, which are what themes are made of."""

from dataclasses import replace

import numpy as np

from sentirule.text.flags import CLAUSE_START, NON_LATIN, SYMBOL
from sentirule.text.tokens import Tokens

_FEWEST_BESIDE_JOINER = 3  # tokens; "small and dirty" is one clause
_MOST_TOKENS = 18  # a longer run is cut into equal parts


def cut_into_clauses(tokens: Tokens, joiners: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """The same tokens with each clause as a text, and the text that each came from.

    Cuts fall where the scanner sees a clause, then at `joiners` (word ids), then inside long runs.
    """
    is_first = (tokens.flags & CLAUSE_START > 0) & (tokens.flags & SYMBOL == 0)
    is_first[tokens.offsets[:-1][np.diff(tokens.offsets) > 0]] = True
    edges = np.append(np.flatnonzero(is_first), len(is_first))
    joints = np.flatnonzero(np.isin(tokens.words, joiners, kind="table") & ~is_first)
    after = edges.searchsorted(joints)
    following = np.minimum(edges[after], np.append(joints[1:], len(is_first)))
    roomy = joints - edges[after - 1] >= _FEWEST_BESIDE_JOINER
    roomy &= following - joints > _FEWEST_BESIDE_JOINER
    edges = np.insert(edges, after[roomy], joints[roomy])

    lengths = np.diff(edges)
    parts = -(-lengths // _MOST_TOKENS)
    part = np.arange(parts.sum()) - np.repeat(parts.cumsum() - parts, parts)
    firsts = edges[:-1].repeat(parts) + part * lengths.repeat(parts) // parts.repeat(parts)
    clauses = replace(tokens, offsets=np.append(firsts, len(is_first)))
    return clauses, tokens.offsets.searchsorted(firsts, side="right") - 1


def pair_characters(tokens: Tokens) -> Tokens:
    """In a script without spaces each character is a token. Paired with the next, it is a word."""
    is_single = tokens.ends - tokens.starts == 1
    joins = is_single[:-1] & is_single[1:] & (tokens.starts[1:] == tokens.ends[:-1])
    joins &= tokens.flags[:-1] & tokens.flags[1:] & NON_LATIN > 0
    joins &= tokens.flags[1:] & CLAUSE_START == 0
    at, size = np.flatnonzero(joins), len(tokens.vocabulary)
    if not len(at):
        return tokens
    keys = tokens.words[at].astype(np.int64) * size + tokens.words[at + 1]
    pairs, numbers = np.unique(keys, return_inverse=True)
    vocabulary, words = tokens.vocabulary.copy(), tokens.words.copy()
    halves = (vocabulary.spell(half) for half in np.divmod(pairs, size))
    words[at] = vocabulary.add(map("".join, zip(*halves, strict=True)))[numbers]
    return replace(tokens, vocabulary=vocabulary, words=words)
