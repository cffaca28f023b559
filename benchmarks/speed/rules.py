"""Training and scoring rules on IMDB."""

from collections.abc import Iterator

import numpy as np

import sentirule
from benchmarks import peers
from benchmarks.harness import SENTIRULE, Bench, Result


def run(bench: Bench) -> Iterator[Result]:
    train, test = bench.imdb("train"), bench.imdb("test")
    texts, labels, unseen = (
        train["text"].to_list(),
        train["label"].to_list(),
        test["text"].to_list(),
    )
    lines = peers.write_fasttext(bench.folder / "imdb.txt", texts, labels)
    trained = []
    peer_fit = bench.time(lambda: trained.append(peers.train_fasttext(lines)), warm=False)
    cleaned = peers.clean(unseen)
    peer_predict = bench.time(lambda: trained[0].predict(cleaned), 5)
    answers = [found[0].removeprefix("__label__") for found in trained[0].predict(cleaned)[0]]
    peer_accuracy = np.mean(answers == test["label"].to_numpy())

    model = sentirule.RuleClassifier()
    for name, prior in (("`fit` with `prior=None`", None), ("`fit` with defaults", "auto")):
        model.set_params(prior=prior)
        seconds = bench.time(lambda: model.fit(texts, labels))
        note = f"test accuracy {model.score(unseen, test['label']):.1%} to {peer_accuracy:.1%}"
        yield Result(f"{name}, 25,000 reviews", seconds, "fastText", peer_fit, 5, note=note)
    for name, scorer in (("trained model", model), ('`load("en")`', sentirule.load("en"))):
        seconds = bench.time(lambda scorer=scorer: scorer.predict(unseen), 5)
        yield Result(f"`predict`, {name}, 25,000 reviews", seconds, "fastText", peer_predict, 10)

    train.select("text", "label").write_parquet(table := bench.folder / "imdb.parquet")
    (line := bench.folder / "line.txt").write_text("A lovely film with a weak ending.\n")
    saved, pipeline = bench.folder / "imdb.sentirule", bench.folder / "imdb.joblib"
    ours = bench.process([SENTIRULE, "train", table, "-o", saved], 2)
    peer, svm = bench.python(peers.SKLEARN_TRAIN, table, pipeline), "TF-IDF + LinearSVC"
    yield Result("`sentirule train`, whole process", ours.seconds, svm, peer.seconds)
    yield Result("`sentirule train`, peak memory", ours.peak_mb, svm, peer.peak_mb, 1, "MB")
    yield Result(
        "`sentirule predict` on one line, whole process",
        bench.process([SENTIRULE, "predict", line, "-m", saved], 3).seconds,
        "saved scikit-learn pipeline",
        bench.python(peers.SKLEARN_PREDICT, pipeline, line, repeats=3).seconds,
        1,
    )
