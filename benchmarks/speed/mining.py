"""The miner against PyFIM, and the AR-SVS method against mlxtend with gensim."""

import re
from collections.abc import Iterator
from functools import partial

import fim
import numpy as np
import pandas as pd
import Stemmer
from gensim.models import KeyedVectors
from mlxtend.frequent_patterns import apriori
from mlxtend.preprocessing import TransactionEncoder

from benchmarks.harness import Bench, Result
from sentirule import WordVectors, frequent_itemsets
from sentirule.papers import RuleBasedScoring, load_amazon_domain
from sentirule.text.stemming import ContentWords, stop_words

DOMAIN = "camera_photo"
SUPPORT, CONFIDENCE, ADSUP, NEIGHBOURS = 0.1, 0.1, 0.15, 2


def run(bench: Bench) -> Iterator[Result]:
    reviews = ContentWords("en", negation=False).scan(bench.imdb("train")["text"]).word_lists()
    cases = {
        "imdb word sets": ([sorted(set(words)) for words in reviews], 0.01, 0.1),
        "retail": (_transactions(bench, "retail"), 0.0002, 0.02),
        "chess": (_transactions(bench, "chess"), 0.5, 0.95),
    }
    for name, (rows, support, smoke_support) in cases.items():
        yield _against_pyfim(bench, name, rows, smoke_support if bench.smoke else support)
    yield from _against_a_script(bench)


def _transactions(bench: Bench, name: str) -> list[list[int]]:
    lines = (bench.data / "fimi" / f"{name}.dat").read_text().splitlines()
    return [list(map(int, line.split())) for line in lines[: bench.size(len(lines))]]


def _against_pyfim(bench: Bench, name: str, rows: list, support: float) -> Result:
    found = frequent_itemsets(rows, support)
    options = {"supp": -int(np.ceil(round(support * len(rows), 9)))}  # negative means a count
    ours = dict(zip(map(tuple, found["items"].to_list()), found["count"], strict=True))
    theirs = {tuple(sorted(items)): count for items, count in fim.eclat(rows, **options)}
    # PyFIM leaves out the sets that every row holds.
    assert theirs == {k: n for k, n in ours.items() if n < len(rows) or k in theirs}, name
    del ours, theirs  # or the garbage collector would slow what is timed next

    def fastest(**more: str) -> tuple[float, str]:
        calls = {
            a: partial(getattr(fim, a), rows, **options, **more) for a in ("eclat", "fpgrowth")
        }
        return min((bench.time(call, warm=False), algorithm) for algorithm, call in calls.items())

    (seconds, algorithm), (counting, _) = fastest(), fastest(report="#")
    return Result(
        f"frequent_itemsets, {name} at {100 * support:g}%",
        bench.time(lambda: frequent_itemsets(rows, support)),
        f"PyFIM {algorithm}",
        seconds,
        target=2,
        note=f"The same {len(found):,} sets. PyFIM takes {counting:.3f} s only to count them.",
    )


def _against_a_script(bench: Bench) -> Iterator[Result]:
    texts, labels, _ = load_amazon_domain(bench.data, DOMAIN)
    texts, labels = texts[: bench.size(len(texts))].tolist(), labels[: bench.size(len(texts))]
    tokens = ContentWords("en", stem=True, negation=False).scan(texts)
    # On a smoke run's few texts, word2vec's neighbours tie to within rounding.
    space = WordVectors.from_tokens(tokens, "ppmi" if bench.smoke else "word2vec")
    documents = tokens.word_lists()
    keyed = KeyedVectors(space.vectors.shape[1])
    keyed.add_vectors(space.words, space.vectors)
    thresholds = {"min_support": SUPPORT, "min_confidence": CONFIDENCE, "min_adsup": ADSUP}
    rbs = RuleBasedScoring(
        "BX", vectors=space, neighbours=NEIGHBOURS, language="en", max_length=None, **thresholds
    )

    script = partial(_script_scores, documents, labels, keyed)
    for given in (tokens, texts):
        np.testing.assert_allclose(rbs.fit_transform(given, labels), script())
    peer, seconds = "mlxtend + gensim script", bench.time(script, warm=False)
    yield Result(
        f"Mine, extend and score {DOMAIN}, from stems",
        bench.time(lambda: rbs.fit_transform(tokens, labels)),
        peer,
        seconds,
        target=20,
        note=f"The same scores from {len(rbs.rules_):,} mined and {len(rbs.extended_):,} extended "
        "rules. Neither side trains word2vec.",
    )
    yield Result(
        f"Mine, extend and score {DOMAIN}, from raw text",
        bench.time(lambda: rbs.fit_transform(texts, labels)),
        peer,
        seconds + bench.time(lambda: _script_tokens(texts)),
        note="The script also pays for a regular expression and PyStemmer.",
    )


def _script_tokens(texts: list[str]) -> list[list[str]]:
    stemmer, stop = Stemmer.Stemmer("en"), stop_words("en")
    return [
        stemmer.stemWords([word for word in re.findall(r"\w+", text.lower()) if word not in stop])
        for text in texts
    ]


def _script_scores(documents: list, labels: np.ndarray, vectors: KeyedVectors) -> np.ndarray:
    encoder = TransactionEncoder()
    table = pd.DataFrame(encoder.fit_transform(documents), columns=encoder.columns_)
    classes, rules = np.unique(labels), {}
    parts = [table[labels == label] for label in classes]
    for column, part in enumerate(parts):
        for items in apriori(part, min_support=SUPPORT, use_colnames=True)["itemsets"]:
            counts = np.array([other[list(items)].all(axis=1).sum() for other in parts])
            supports = counts / [len(other) for other in parts]
            adsup = np.linalg.norm(supports - supports.mean()) / supports.mean()
            if adsup >= ADSUP and counts[column] / counts.sum() >= CONFIDENCE:
                rules[items, column] = supports[column]
    for (items, column), support in list(rules.items()):
        for term in items:
            for word, _ in vectors.most_similar(term, topn=NEIGHBOURS):
                key = frozenset([word]), column
                rules[key] = max(rules.get(key, 0), support)
    scores = np.zeros((len(documents), len(classes)))
    for row, words in enumerate(map(set, documents)):
        for (items, column), support in rules.items():
            if items <= words:
                scores[row, column] += support
    return scores
