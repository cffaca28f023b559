"""Aspect terms without a tagger: nouns show themselves in "the X" and "X is"."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from sentirule.insights.terms.matching import spell_terms
from sentirule.insights.terms.wording import Reader, entries
from sentirule.insights.topics import ASPECT, Topic
from sentirule.languages import read_toml
from sentirule.text.flags import CAPITALISED, CLAUSE_START, SENTENCE_START
from sentirule.text.tokens import Tokens
from sentirule.vectors.sentences import sentence_space, unit_rows

_MOST_TERMS, _MOST_ASPECTS = 100, 24
_SAME_NOUN = 0.82  # a cosine; at less, "bed" joins "bed sheets"
_SURFACE_SAMPLE = 25


@dataclass
class Sample:
    """The reviews in which topics are looked for."""

    reader: Reader
    texts: list[str]
    tokens: Tokens

    def rows(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.tokens.offsets, places, side="right") - 1

    def as_written(self, firsts: np.ndarray, lasts: np.ndarray) -> str:
        """The commonest spelling of some runs of tokens."""
        firsts, lasts = firsts[:_SURFACE_SAMPLE], lasts[:_SURFACE_SAMPLE]
        spans = zip(
            self.rows(firsts).tolist(),
            self.tokens.starts[firsts].tolist(),
            self.tokens.ends[lasts].tolist(),
            strict=True,
        )
        seen = Counter(" ".join(self.texts[row][a:b].lower().split()) for row, a, b in spans)
        return min(seen, key=lambda spelling: (-seen[spelling], len(spelling)))


def find_aspects(
    reader: Reader, texts: pl.Series, group_names: list[str], given: list[Topic]
) -> list[Topic]:
    """The subjects that people speak of most, besides those that a given topic has a term for."""
    if not reader.wording.data["articles"]:
        return []
    nouns = find_nouns(Sample(reader, texts.to_list(), reader.scan(texts, spans=True)), group_names)
    terms = [t for topic in given if topic.kind == ASPECT for t in topic.terms + topic.judged_terms]
    taken = set(spell_terms(reader, terms, as_nouns=True))
    topics = _join_nouns(reader, nouns)
    return [t for t in topics if taken.isdisjoint(spell_terms(reader, t.terms, as_nouns=True))]


def find_nouns(sample: Sample, group_names: Iterable[str] = ()) -> list[str]:
    """Aspect terms, the best first."""
    reader, wording = sample.reader, sample.reader.wording

    lists = wording.data | read_toml(wording.language, "topics.toml")["themes"]

    def listed(*fields: str) -> np.ndarray:
        words = [entry for field in fields for entry in entries(lists[field])]
        return reader.spell(words, as_nouns=True).words

    grammar = [listed(field) for field in ("articles", "copulas", "demonstratives")]
    general, attributes = listed("vague", "verdicts", "not_aspects"), listed("attributes")
    in_group_names = reader.spell(list(group_names), as_nouns=True).words
    tokens = reader.by_noun(sample.tokens).tokens
    words, size = tokens.words, len(reader.singulars)
    joined = np.append(tokens.flags[1:] & CLAUSE_START == 0, False)  # to the next token

    def mask(ids: np.ndarray) -> np.ndarray:
        return np.bincount(ids, minlength=size) > 0

    def count(places: np.ndarray) -> np.ndarray:
        return np.bincount(words[places], minlength=size)

    articles, copulas, demonstratives = map(mask, grammar)
    content = _content_words(reader)
    totals = np.bincount(words, minlength=size)
    after_article = np.flatnonzero(articles[words] & joined) + 1
    before_copula = np.flatnonzero(copulas[words[1:]] & joined[:-1])
    # In "the only cup", "only" is no noun: the phrase must end at the word.
    goes_on = np.append(content[words[1:]], False) & joined & (not wording.data["modifiers_follow"])
    articled, subjects = count(after_article), count(before_copula)
    # In "the hinge sags" it does: a common word that is never a noun must be a verb.
    goes_on[:-1] &= ~((articled + subjects == 0) & (totals >= 5))[words[1:]]
    heads = count(after_article[~goes_on[after_article]])
    is_noun = content & (articled + subjects >= 0.12 * totals) & (heads + subjects > 0)

    inside = sample.tokens.flags & SENTENCE_START == 0
    capitals = count(np.flatnonzero(inside & (tokens.flags & CAPITALISED > 0)))
    pointed_at = count(np.flatnonzero(demonstratives[words] & joined) + 1)
    is_name = (capitals > 0.6 * count(np.flatnonzero(inside))) & (capitals > 1)
    is_name |= (pointed_at > 0.4 * articled) & (pointed_at > 2) | mask(in_group_names)

    usable = content & ~is_name & ~mask(general)
    pair_starts = after_article[goes_on[after_article]]
    ends_phrase = np.append(~goes_on[1:], True)[pair_starts]
    closed = np.isin(pair_starts + 1, before_copula)
    second = words[pair_starts + 1]
    fits = (usable[words[pair_starts]] | mask(attributes)[second]) & ~is_name[words[pair_starts]]
    fits &= (usable[second] & (is_noun[second] & ends_phrase | closed)) | mask(attributes)[second]
    pair_starts = pair_starts[fits & content[words[pair_starts]]]
    keys = words[pair_starts].astype(np.int64) * size + words[pair_starts + 1]
    pairs, pair_counts = np.unique(keys, return_counts=True)

    # Subjects of "is" are what people pass judgement on, so they count for more.
    scores = (heads + 2.0 * subjects) * np.sqrt(articled / np.maximum(totals, 1))
    scores *= usable & is_noun & (heads + subjects >= 2) & (totals >= 3)
    ranked = np.concatenate([scores, 1.5 * pair_counts * (pair_counts >= 3)])
    best = np.argsort(-ranked, kind="stable")[: min(np.count_nonzero(ranked), _MOST_TERMS)]
    order = after_article[np.argsort(words[after_article], kind="stable")]
    sorted_words = words[order]
    terms = []
    for at in best.tolist():
        if at < size:
            places = order[slice(*np.searchsorted(sorted_words, [at, at + 1]))]
        else:
            places = pair_starts[keys == pairs[at - size]]
        terms.append(sample.as_written(places, places + (at >= size)))
    return list(dict.fromkeys(terms))


def _content_words(reader: Reader) -> np.ndarray:
    """Which singulars are neither stop words, numbers, symbols nor opinions."""
    wording = reader.wording
    opinions = {word for word, polarity in wording.polarities.items() if abs(polarity) >= 0.5}
    excluded = wording.stop_words | wording.fillers | opinions
    fit = [len(w) > 1 and w.isalpha() and w not in excluded for w in reader.vocabulary.words]
    fit_ids = np.array(fit) & (wording.scanner.roles_of(np.arange(len(fit))) == 0)
    content = np.ones(len(reader.singulars), np.bool_)
    content[reader.singular_ids[~fit_ids]] = False
    return content


def _join_nouns(reader: Reader, terms: list[str]) -> list[Topic]:
    """The best terms as topics. Few are joined: spellings, "X quality" and near synonyms."""
    terms = terms[: 3 * _MOST_ASPECTS]
    spelled = reader.spell(terms, as_nouns=True).word_lists()
    attributes = set(reader.wording.singulars(list(reader.wording.words("attributes"))))
    space = sentence_space(reader.wording.language)
    directions = unit_rows(space.lookup(terms)) if space else np.eye(len(terms))
    similar = directions @ directions.T >= _SAME_NOUN
    topics: dict[str, Topic] = {}
    leaders: dict[int, str] = {}
    for at, (term, words) in enumerate(zip(terms, spelled, strict=True)):
        key = "".join(words[:-1] if len(words) > 1 and words[-1] in attributes else words)
        key = next((leaders[other] for other in leaders if similar[at, other]), key)
        if key in topics:
            topics[key].terms.append(term)
        elif len(topics) < _MOST_ASPECTS:
            topics[key], leaders[at] = Topic(term, ASPECT, [term]), key
    return list(topics.values())
