"""The Scoring Algorithm's two passes over scanned tokens."""

import numpy as np

from sentirule.compiled import Arrays, kernel, pointers
from sentirule.text.flags import ADVERSATIVE, NEGATED, NEGATOR, SENTENCE_START

# The lists that an entry is in, besides the positive and the negative one.
AMPLIFIER, MITIGATOR, SUGGESTION, VERB, DENIAL, QUESTION = 1, 2, 4, 8, 16, 32
# What befell an entry where it was matched.
FLIPPED, AMPLIFIED, MITIGATED, DENIED = 1, 2, 4, 8

AMPLIFICATION = 2.5
MITIGATION = 0.4
MODIFIER_REACH = 2
DENIAL_REACH = 3
STRONG = 0.4  # a text is mixed if values this strong pull both ways, neither twice as hard

TOTALS = SCORE, SENTENCES, MATCHES, MIXED = range(4)


@kernel
def value_tokens(
    text: Arrays, table: Arrays, verb_penalty: float, whole_sentence: bool, output: Arrays
) -> None:
    """Write each match's value, entry and effects at its first token; `values` starts as zeros.

    The entries that begin with word `w` are `firsts[w]` to `firsts[w + 1]`, longest first, and
    entry `e` is `spellings[edges[e] : edges[e + 1]]`. A phrase counts as one token.
    The rule matcher cannot do this job: it lists every phrase once for each text, while here the
    longest entry uses up its words, and what came before it changes its value.
    Word `w` can matter before word `n` only if `followers[w]` has bit `n % 64`.
    """
    (words, flags, roles), n_tokens = pointers(text), len(text[0])
    followers, firsts, edges, spellings, lists, worth = pointers(table)
    values, entries, effects = pointers(output)
    amplified = mitigated = denied = -1  # the last step that each reaches
    flipped = False
    token = step = 0
    while token < n_tokens:
        if flags[token] & SENTENCE_START:
            amplified = mitigated = denied = -1
            flipped = False
        if not (whole_sentence or flags[token] & NEGATED):
            denied = -1
            flipped = False
        following = words[token + (token + 1 < n_tokens)]
        if not followers[words[token]] >> (following & 63) & 1:
            token += 1
            step += 1
            continue
        entry, length = -1, 1
        negates = roles[words[token]] & NEGATOR != 0
        for candidate in range(firsts[words[token]], firsts[words[token] + 1]):
            start = edges[candidate]
            size = edges[candidate + 1] - start
            same = 1
            while (
                same < size
                and token + same < n_tokens
                and words[token + same] == spellings[start + same]
                and not flags[token + same] & SENTENCE_START
            ):
                same += 1
            if same == size:
                entry, length = candidate, size
                break
        if entry >= 0:
            for inner in range(token + 1, token + length):
                negates |= roles[words[inner]] & NEGATOR != 0
            value, effect = worth[entry], 0
            if value and not lists[entry] & QUESTION:
                if flipped and not negates:  # "never again" carries its own negation
                    value, effect = -value, FLIPPED
                if step <= amplified:
                    value, effect = value * AMPLIFICATION, effect | AMPLIFIED
                if step <= mitigated:
                    value, effect = value * MITIGATION, effect | MITIGATED
            if lists[entry] & VERB and step <= denied:
                value, effect, denied = value - verb_penalty, effect | DENIED, -1
            if lists[entry] & AMPLIFIER:
                amplified = step + MODIFIER_REACH
            if lists[entry] & MITIGATOR:
                mitigated = step + MODIFIER_REACH
            if lists[entry] & DENIAL:
                denied = step + DENIAL_REACH
            values[token], entries[token], effects[token] = value, entry, effect
        if negates and length == 1:
            flipped = not (whole_sentence and flipped)
        token += length
        step += 1


@kernel
def total_texts(
    words: np.ndarray,
    flags: np.ndarray,
    offsets: np.ndarray,
    roles: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Halve values once for each adversative later in their sentence, and fill `totals`."""
    for text in range(len(offsets) - 1):
        total, weight, upward, downward = 0.0, 1.0, 0.0, 0.0
        sentences = matches = 0
        for token in range(offsets[text + 1] - 1, offsets[text] - 1, -1):
            value = values[token]
            if value != 0:
                matches += 1
                upward += value * (value >= STRONG)
                downward -= value * (value <= -STRONG)
                values[token] = value * weight
                total += values[token]
            if flags[token] & SENTENCE_START:
                weight, sentences = 1.0, sentences + 1
            elif roles[words[token]] & ADVERSATIVE:
                weight *= 0.5
        totals[text, SENTENCES] = max(sentences, 1)
        totals[text, SCORE] = total / max(sentences, 1)
        totals[text, MATCHES] = matches
        totals[text, MIXED] = upward > 0 and upward <= 2 * downward and downward <= 2 * upward
