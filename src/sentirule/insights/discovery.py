"""Choosing problems and praise: rules from phrases to ratings, with their variants joined."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from sentirule.insights import candidates
from sentirule.insights.candidates import SIGNS, Candidate, WordClasses
from sentirule.insights.naming import Namer
from sentirule.insights.nouns import Sample, subject_similarity
from sentirule.insights.terms import Hits, find_opinions, find_terms, spell_terms
from sentirule.insights.topics import PRAISE, PROBLEM, Topic
from sentirule.insights.wording import DOUBTFUL, View, entries

LIMITS = {PROBLEM: 25, PRAISE: 12}
_LEAST_LEAN = 0.15  # in standard deviations of the rating
_CONTRARY_Z = -2.5  # standard errors; below this, the ratings speak against a phrase
_STORY_SHARE = 0.65  # a shop that sells both books and kettles needs every group of phrases
_MOST_MINED = 100
_CLOSE = 0.7
_COMPOUND_SHARE = 0.8


@dataclass
class Rule:
    """The reviews that hold some phrases, and how far their ratings lean, on average."""

    rows: np.ndarray
    lean: float

    @property
    def z(self) -> float:
        return self.lean * len(self.rows) ** 0.5


class Search:
    """Looks for one kind of topic. `signal` is each review's rating, standardised."""

    def __init__(
        self, sample: Sample, view: View, classes: WordClasses, signal: np.ndarray, kind: str
    ) -> None:
        self.sample, self.reader, self.view, self.classes = sample, sample.reader, view, classes
        self.names = Namer(sample, view, classes)
        self.kind, self.signal = kind, SIGNS[kind] * signal
        self.min_reviews = least_reviews(len(signal))
        self.taken = np.zeros(len(view.places), np.bool_)
        self.found: list[tuple[Topic, Rule]] = []

    def run(self, phrases: np.ndarray, known: list[Topic]) -> list[Topic]:
        """New topics, weightiest first. None covers the same words as one in `known`."""
        terms = [t for topic in known for t in topic.terms + topic.judged_terms]
        spelled = list(dict.fromkeys(filter(None, spell_terms(self.reader, terms))))
        self._claim(find_terms(self.view, spelled))
        self._add_listed()
        self._discount_found()
        self._add_mined(candidates.shaped_candidates(self.sample, self.classes, phrases, self.kind))
        self.found.sort(key=lambda pair: -max(pair[1].lean, _LEAST_LEAN) * len(pair[1].rows))
        return [topic for topic, _ in self.found[: LIMITS[self.kind]]]

    def _rule(self, hits: Hits) -> Rule:
        rows = np.unique(self.sample.rows(self.view.places[hits.firsts]))
        return Rule(rows, float(self.signal[rows].mean()) if len(rows) else 0.0)

    def _least_z(self, sizes: Any) -> Any:
        """For a plain opinion. A common one is worth following even if it costs nothing."""
        rare = np.clip(self.min_reviews / 4, 0.5, 2)  # a small file cannot show much
        return np.where(sizes >= 4 * self.min_reviews, _CONTRARY_Z, rare)

    def _find(self, spelled: list[tuple[int, ...]]) -> Hits:
        return self._unclaimed(find_opinions(self.reader, self.view, spelled))

    def _unclaimed(self, hits: Hits) -> Hits:
        return hits.take(~(self.taken[hits.firsts] | self.taken[hits.lasts]))

    def _claim(self, hits: Hits) -> None:
        middles = np.minimum(hits.firsts + 1, hits.lasts)
        self.taken[np.concatenate([hits.firsts, middles, hits.lasts])] = True

    def _add_listed(self) -> None:
        """The data file's groups of phrases, as far as the reviews bear them out."""
        data = self.reader.wording.data
        groups = {name: entries(listed) for name, listed in data[self.kind].items()}
        unfit = entries(data["story_terms"])
        if self._about_stories():
            groups, unfit = {n: groups[n] for n in entries(data["story_topics"]) if n in groups}, []
        variants = candidates.rare_variants(self.sample, self.classes, groups, self.kind)
        listed = [(name, term) for name in groups for term in groups[name] if term not in unfit]
        listed += [
            (name, DOUBTFUL + word)
            for name in variants
            for word in variants[name]
            if word not in unfit
        ]
        codes = spell_terms(self.reader, [term.lstrip(DOUBTFUL) for _, term in listed])
        distinct: dict[tuple[int, ...], tuple[str, str]] = {}
        for spelled, entry in zip(codes, listed, strict=True):
            distinct.setdefault(spelled, entry)
        everywhere = find_opinions(self.reader, self.view, list(distinct))
        hits, listed = self._unclaimed(everywhere), list(distinct.values())
        # A term that mostly falls on a known topic's words would take mentions away from it.
        free, total = (np.bincount(h.terms, minlength=len(listed)) for h in (hits, everywhere))
        numbers, hits = np.flatnonzero(2 * free >= total).tolist(), hits.longest()
        for name in groups:
            kept, counts = [], Counter[int]()
            for number in (n for n in numbers if listed[n][0] == name):
                rule = self._rule(hits.take(hits.terms == number))
                counts[number] = size = len(rule.rows)
                if listed[number][1].startswith(DOUBTFUL):
                    fits = size < 5 or rule.lean + size**-0.5 >= _LEAST_LEAN
                else:
                    fits = rule.z > _CONTRARY_Z
                if fits:
                    kept.append(number)
            own = hits.take(np.isin(hits.terms, kept))
            rule = self._rule(own)
            if len(rule.rows) >= self.min_reviews and rule.z >= self._least_z(len(rule.rows)):
                kept.sort(key=lambda number: -counts[number])
                terms = {number: listed[number][1] for number in kept}
                # "Damaged" alone does not show that anything "arrives damaged".
                borne_out = any(counts[n] > 1 and DOUBTFUL not in terms[n] for n in kept)
                if not borne_out and self.kind == PROBLEM and DOUBTFUL in terms[kept[0]]:
                    name = terms[kept[0]].lstrip(DOUBTFUL)
                self._add_by_part(name, terms, own)
                self._claim(own)

    def _about_stories(self) -> bool:
        hits = self._find([(2 * stem,) for stem in set(self.reader.stems_in("stories").tolist())])
        return len(self._rule(hits).rows) > _STORY_SHARE * len(self.signal)

    def _add_by_part(self, name: str, terms: dict[int, str], hits: Hits) -> None:
        """One topic or, where a few parts take most of the blame, one for each: "lid: leaks"."""
        parts = self.names.subjects(hits) * (self.kind == PROBLEM)
        counts = Counter(parts[parts > 0].tolist())
        least = max(0.15 * len(parts), self.min_reviews + 1)
        main = [part for part, count in counts.most_common(3) if count >= least]
        if sum(counts[part] for part in main) < 0.45 * len(parts):
            main = []
        rest = np.ones(len(parts), np.bool_)
        for part in reversed(main):
            own = hits.take(parts == part)
            word = self.names.part(own, part)
            if counts[part] >= 0.75 * np.count_nonzero(parts[rest]) and part == main[0]:
                name = name if word in name else f"{word}: {name}"
                break
            used = [f"{word} + {terms[number]}" for number, _ in Counter(own.terms).most_common()]
            self._keep(f"{word}: {name}", used, self._rule(own))
            rest &= parts != part
        else:
            name += " (other)" if main else ""
        self._keep(name, list(terms.values()), self._rule(hits.take(rest)))

    def _keep(self, name: str, terms: list[str], rule: Rule) -> None:
        if len(rule.rows) >= self.min_reviews:
            sure = [term for term in terms if DOUBTFUL not in term]
            judged = [term.replace(DOUBTFUL, "") for term in terms if DOUBTFUL in term]
            self.found.append((Topic(name, self.kind, sure, judged), rule))

    def _discount_found(self) -> None:
        """Take what the topics so far explain out of the signal, so that milder ones show."""
        for _, rule in self.found * 2:
            self.signal[rule.rows] -= max(self.signal[rule.rows].mean(), 0)
            self.signal -= self.signal.mean()
        self.signal /= max(self.signal.std(), 1e-9)

    def _add_mined(self, shaped: list[Candidate]) -> None:
        """Phrases that no list foresaw, surest first."""
        owners = {phrase: n for n, candidate in enumerate(shaped) for phrase in candidate.phrases}
        spelled = list(owners)
        hits = self._find(spelled)
        numbers = np.array(list(owners.values()), np.int64)[hits.terms]
        pairs = np.unique(numbers << 32 | self.sample.rows(self.view.places[hits.firsts]))
        sizes = np.bincount(pairs >> 32, minlength=len(shaped))
        sums = np.bincount(pairs >> 32, self.signal[pairs & 0xFFFFFFFF], len(shaped))
        z, frequent = sums / np.sqrt(np.maximum(sizes, 1)), sizes >= self.min_reviews
        # About the largest z that chance alone gives so many candidates.
        by_chance = np.sqrt(2 * np.log(frequent.sum() + 20))
        least_z = np.where(
            [candidate.evident for candidate in shaped], self._least_z(sizes), by_chance
        )
        leaning = (sums > _LEAST_LEAN * sizes) | (least_z < 0)
        passed = np.flatnonzero(frequent & (z >= least_z) & leaning)
        passed = passed[np.argsort(-z[passed], kind="stable")][:_MOST_MINED].tolist()
        for family in self._join_variants(shaped, passed):
            own = self._unclaimed(hits.take(np.isin(numbers, family)))
            rule, subject = self._rule(own), shaped[family[0]].subject
            # Surer phrases may have claimed most of its words, or all.
            too_rare = len(rule.rows) < self.min_reviews
            if too_rare or rule.z < least_z[family[0]] or self._is_echo(rule):
                continue
            if shaped[family[0]].evident and self._is_compound(own, subject):
                continue
            self._claim(own)
            common = [number for number, _ in Counter(own.terms.tolist()).most_common()]
            terms = {n: self.names.term(own.take(own.terms == n), spelled[n]) for n in common}
            if subject:
                self._keep(self.names.statement(own, subject), list(terms.values()), rule)
            else:
                name = terms[common[0]] + self.names.sequel(own.take(own.terms == common[0]))
                self._add_by_part(name, terms, own)

    def _join_variants(self, shaped: list[Candidate], numbers: list[int]) -> list[list[int]]:
        """Candidates that share one word, and whose others are close in the word space."""
        stems = [stem for number in numbers for stem in shaped[number].stems]
        words = [self.reader.vocabulary.words[word] for word in self.classes.spellings[stems]]
        same = np.equal.outer(stems, stems)
        close = subject_similarity(self.reader.wording.language, words, words) >= _CLOSE
        first, second = slice(0, None, 2), slice(1, None, 2)
        joined = np.zeros((len(numbers), len(numbers)), np.bool_)
        for one, other in ((first, second), (second, first)):
            joined |= same[one, one] & close[other, other] | same[one, other] & close[other, one]
        families: dict[int, list[int]] = {}
        for at, number in enumerate(numbers):
            leader = next((other for other in families if joined[at, other]), at)
            families.setdefault(leader, []).append(number)
        return list(families.values())

    def _is_compound(self, hits: Hits, subject: int) -> bool:
        """Whether a noun hardly occurs without its modifier, which makes a name: "hard drive"."""
        heads = hits.firsts if self.reader.wording.data["modifiers_follow"] else hits.lasts
        modified = np.count_nonzero(self.view.tokens.words[heads] == subject)
        return bool(subject and modified >= _COMPOUND_SHARE * self.classes.counts[subject])

    def _is_echo(self, rule: Rule) -> bool:
        """Whether nearly all of a rule's reviews hold one topic that is already found."""
        own = np.bincount(rule.rows, minlength=len(self.signal))
        return any(own[other.rows].sum() > 0.7 * len(rule.rows) for _, other in self.found)


def least_reviews(n_reviews: int) -> int:
    """How many reviews must mention something for it to be a topic."""
    return int(np.clip(n_reviews**0.5 / 6, 2, 20))
