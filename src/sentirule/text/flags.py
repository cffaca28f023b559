"""Bits that describe a token, and the roles that a language gives to words."""

NEGATED = 1  # after a negator, or reversed by a construction
CLAUSE_START = 2
SENTENCE_START = 4  # a sentence's first token has CLAUSE_START too
CONCEDED = 8  # before a "but" in its sentence, in an "although" clause, or softened likewise
CAPITALISED = 16
SYMBOL = 32  # an emoji, an emoticon, "!" or "?"
NON_LATIN = 64
SETTLED = 128  # a construction has decided whether it is negated, so no other may
NEW_SENTENCE = SENTENCE_START | CLAUSE_START

NEGATOR = 1  # opens a negation scope
ADVERSATIVE = 2  # starts a clause, and concedes what came before it
CONCESSIVE = 4  # starts a clause that is conceded
CONNECTIVE = 8  # starts a clause
SCOPE_END = 16  # ends a negation scope, but not the clause
ABBREVIATION = 32  # a full stop after it ends nothing
OPENS_CLAUSE = ADVERSATIVE | CONCESSIVE | CONNECTIVE
LISTED_ROLES = 63  # the roles above; those below are worked out, for the scanner alone

PRAISE = 64
FAULT = 128
