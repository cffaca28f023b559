"""Each feature through Python and the command line, from one review to 100,000."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentirule
from benchmarks import peers
from benchmarks.harness import SENTIRULE, Bench, Result
from benchmarks.inputs import LANGUAGES, reviews
from sentirule.text.stemming import stop_words

SIZES = (1, 1000, 100_000)
SHORT, LONG = "short English", "long English"
_PREDICT_TARGETS = {1: 1, 100_000: 10}
_FIRST_RELEASE = "5cf8d99"


def run(bench: Bench) -> Iterator[Result]:
    sample = reviews(bench, LONG, 5000)
    lines = peers.write_fasttext(bench.folder / "everyday.txt", *map(list, sample))
    fasttext = peers.train_fasttext(lines)
    fasttext.save_model(str(saved := bench.folder / "everyday.bin"))
    yield from _scoring(bench, fasttext)
    yield from _explaining(bench, sample)
    yield from _training(bench)
    yield from _other_features(bench)
    yield from _commands(bench, saved)
    yield from _first_runs(bench)


def _each(bench: Bench, work: Callable[[], Any], rows: int) -> float:
    """Seconds for one call, from a loop if one is too quick to time."""
    calls = 500 if rows == 1 else 1
    return bench.time(lambda: [work() for _ in range(calls)], warm=rows < 10_000) / calls


def _scoring(bench: Bench, fasttext: Any) -> Iterator[Result]:
    text, model, vader = (
        "Great phone, but it broke.",
        sentirule.load("en"),
        SentimentIntensityAnalyzer(),
    )
    ours, peer = (
        _each(bench, w, 1)
        for w in (lambda: model.predict([text]), lambda: vader.polarity_scores(text))
    )
    yield Result("`predict`, one text of five words", ours, "VADER", peer, 1)
    for kind, language in LANGUAGES.items():
        for rows in SIZES:
            texts = reviews(bench, kind, rows)["text"].to_list()
            part = peers.clean(texts[:20_000])
            yield Result(
                f"`predict`, {rows:,} {kind}",
                _each(bench, partial(sentirule.load(language).predict, texts), rows),
                "fastText",
                _each(bench, partial(fasttext.predict, part), rows) * len(texts) / len(part),
                _PREDICT_TARGETS.get(rows) if kind in (SHORT, LONG) else None,
            )


def _explaining(bench: Bench, sample: pl.DataFrame) -> Iterator[Result]:
    pipeline = peers.tf_idf_svm().fit(*map(list, sample))
    names, weights = pipeline[0].get_feature_names_out(), pipeline[1].coef_[0]

    def top_terms(texts: list[str]) -> list[Any]:
        matrix = pipeline[0].transform(texts)
        rows = (slice(*matrix.indptr[row : row + 2]) for row in range(len(texts)))
        pairs = ((matrix.indices[row], matrix.data[row]) for row in rows)
        return [
            names[terms[abs(values * weights[terms]).argsort()[-5:]]] for terms, values in pairs
        ]

    model, peer = sentirule.load("en"), "TF-IDF × weights"
    for kind in (SHORT, LONG):
        one, many = (reviews(bench, kind, rows)["text"].to_list() for rows in (1, 1000))
        ours, theirs = (
            _each(bench, w, 1) for w in (partial(model.explain, *one), partial(top_terms, one))
        )
        yield Result(f"`explain`, 1 {kind}", ours, peer, theirs)
        ours = bench.time(partial(model.predict_frame, many, explain=True))
        yield Result(
            f"`predict_frame(explain=True)`, 1,000 {kind}",
            ours,
            peer,
            bench.time(partial(top_terms, many)),
        )


def _training(bench: Bench) -> Iterator[Result]:
    products = pl.read_csv(bench.data / "amazon-reviews.csv")
    common = products["product"].value_counts(sort=True)["product"][:50]
    products = products.filter(pl.col("product").is_in(common.implode()))
    cases = {
        **{f"1,000 {kind}": reviews(bench, kind, 1000) for kind in LANGUAGES},
        f"100,000 {SHORT}": reviews(bench, SHORT, 100_000),
        f"{len(products):,} reviews in 50 classes": products.select(
            "review", pl.col("product").rank("dense")
        ),
    }
    for case, frame in cases.items():
        texts, labels = map(list, frame)
        lines = peers.write_fasttext(bench.folder / "everyday.txt", texts, labels)
        is_small, model = len(texts) < 5000, sentirule.RuleClassifier()
        ours = bench.time(partial(model.fit, texts, labels), warm=is_small)
        # A model builds its lookup tables when it first scores, which a peer does not have to.
        first = bench.time(partial(model.predict, texts[:1]), 1, warm=False)
        svm = bench.time(partial(peers.tf_idf_svm().fit, texts, labels), warm=is_small)
        fasttext = bench.time(partial(peers.train_fasttext, lines), 1, warm=False)
        peer = ("TF-IDF + LinearSVC", svm) if is_small or svm < fasttext else ("fastText", fasttext)
        note = f"the first `predict` then takes {first * 1000:.0f} ms"
        yield Result(f"`RuleClassifier.fit`, {case}", ours, *peer, 1, note=note)


def _other_features(bench: Bench) -> Iterator[Result]:
    features = {
        "`LexiconClassifier.predict`": sentirule.LexiconClassifier("en").predict,
        "`en-aspects`": sentirule.load("en-aspects").predict_frame,
    }
    for rows in SIZES:
        texts = reviews(bench, SHORT, rows)["text"].to_list()
        vader = bench.vader_seconds(texts * (500 if rows == 1 else 1)) / (500 if rows == 1 else 1)
        for name, feature in features.items():
            ours = _each(bench, partial(feature, texts), rows)
            yield Result(f"{name}, {rows:,} {SHORT}", ours, "VADER", vader)


def _commands(bench: Bench, fasttext: Path) -> Iterator[Result]:
    def command(case: str, *arguments: Any, peer: tuple[Any, ...] = (), repeats: int = 2) -> Result:
        return Result(case, bench.process([SENTIRULE, *arguments], repeats).seconds, *peer)

    def file(kind: str, rows: int) -> Path:
        reviews(bench, kind, rows).write_csv(path := bench.folder / "everyday.csv")
        return path

    for kind, rows in [
        *((SHORT, rows) for rows in SIZES),
        *((kind, SIZES[-1]) for kind in list(LANGUAGES)[1:]),
    ]:
        path = file(kind, rows)
        peer = "fastText script", bench.python(peers.FASTTEXT_PREDICT, fasttext, path).seconds
        yield command(f"`sentirule predict`, {rows:,} {kind}", "predict", path, peer=peer)

    model = bench.folder / "everyday.sentirule"
    for rows in SIZES[1:]:
        path, repeats = file(SHORT, rows), 2 if rows < 10_000 else 1
        scoring = "fastText script", bench.python(peers.FASTTEXT_PREDICT, fasttext, path).seconds
        fit, folds = (bench.python(peers.FASTTEXT_FOLDS, path, k).seconds for k in (1, 5))
        mining = bench.python(peers.PYFIM_RULES, path, " ".join(stop_words("en"))).seconds
        vader = "VADER, scoring only", bench.vader_seconds(pl.read_csv(path)["text"].to_list())
        target = 2 if rows == SIZES[-1] else None
        for arguments, peer in (
            (["predict", "--explain"], ("fastText script, with no reasons", scoring[1], target)),
            (["train", "-o", model], ("fastText script", fit, target)),
            (["evaluate"], scoring),
            (["evaluate", "--cv", 5], ("fastText script", folds)),
            (["mine"], ("PyFIM script, itemsets only", mining)),
            (["aspects", "predict"], vader),
            (["report", "-o", bench.folder / "everyday.html"], vader),
        ):
            case = f"`sentirule {' '.join(map(str, arguments)).split(' -o')[0]}`, {rows:,} {SHORT}"
            yield command(case, *arguments, path, peer=peer, repeats=repeats)
    yield command("`sentirule rules en`", "rules", "en", "-o", bench.folder / "rules.csv")
    yield command("`sentirule explain`", "explain", "Great phone, but it broke.")
    yield command("`sentirule --help`", "--help")

    import fasttext as library

    ours, peer = (
        bench.time(partial(sentirule.load, model)),
        bench.time(partial(library.load_model, str(fasttext))),
    )
    yield Result("`load`, a trained model", ours, "fastText", peer)


def _first_runs(bench: Bench) -> Iterator[Result]:
    """Each command with nothing compiled, beside the first release from the git history."""
    reviews(bench, SHORT, 1000).write_csv(path := bench.folder / "first.csv")
    archive, released = bench.folder / "released.zip", bench.folder / "released"
    command = ["git", "archive", "-o", archive, f"{_FIRST_RELEASE}:src"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    shutil.unpack_archive(archive, released)

    def seconds(*arguments: Any, **environment: str) -> float:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "sentirule", *arguments, path]
            return bench.process(command, NUMBA_CACHE_DIR=cache, **environment).seconds

    for arguments, target in ((["predict"], None), (["report", "-o", "first.html"], 1.5)):
        before = seconds(*arguments, PYTHONPATH=str(released))
        case = f"First `sentirule {arguments[0]}` after installing"
        yield Result(case, seconds(*arguments), "the first release", before, target)
