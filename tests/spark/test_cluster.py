"""Spark gives what one machine gives, on a real cluster of two executor processes."""

import os
import random
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sentirule
from scripts.local_spark import local_spark
from sentirule.errors import InputError

pytest.importorskip("pyspark")
if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
    pytest.skip("Spark needs Java", allow_module_level=True)

WORDS = {
    "negative": ["broken", "awful", "not sturdy", "slow", "naïve", "leaks"],
    "neutral": ["average", "okay", "plain", "slow"],
    "positive": ["superb", "sturdy", "not bad", "quick", "lovely"],
}
THINGS = ["battery", "screen", "waiter", "pizza", "keyboard"]
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def review(chance, label):
    words = chance.sample(WORDS[label if chance.random() < 0.8 else chance.choice([*WORDS])], 2)
    return " ".join(f"The {chance.choice(THINGS)} is {word}." for word in words)


@pytest.fixture(scope="module")
def reviews():
    """Sorted by label, with one rare class, and with null texts and labels."""
    chance = random.Random(0)
    labels = ["negative"] * 900 + ["neutral"] * 30 + ["positive"] * 1200
    texts = [review(chance, label) for label in labels]
    texts[5], texts[6], texts[1000], labels[7] = None, " ", None, None
    return pl.DataFrame({"id": range(len(texts)), "text": texts, "label": labels})


@pytest.fixture(scope="module")
def labelled(reviews):
    return reviews.drop_nulls("label")


@pytest.fixture(scope="module")
def classifier(labelled):
    fitted = sentirule.RuleClassifier(prior=None, extend=False)
    return fitted.fit(labelled["text"], labelled["label"])


@pytest.fixture(scope="module")
def frame(reviews, tmp_path_factory):
    """Four partitions, of which one is empty and one has three rows."""
    settings = {
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
        "spark.locality.wait": "0",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "500",
    }
    folder = tmp_path_factory.mktemp("spark")
    with local_spark("local-cluster[2,1,1024]", folder, settings) as session:
        rows = reviews.rows()
        parts = session.sparkContext.parallelize([rows[:3], [], rows[3:1500], rows[1500:]], 4)
        yield session.createDataFrame(parts.flatMap(list), "id long, text string, label string")


def failing_once(frame, folder):
    """The same frame, but the first task to reach the last partition fails after one batch."""
    marker = str(folder / "failed")

    def pass_on(batches):
        for batch in batches:
            yield batch
            if batch["id"][0].as_py() == 1500 and not Path(marker).exists():
                Path(marker).touch()
                raise RuntimeError("a planned failure")

    return frame.mapInArrow(pass_on, frame.schema)


def collected(frame):
    return pl.DataFrame(frame.toArrow())


def test_there_are_two_executor_processes(frame):
    executors = frame.sparkSession.sparkContext.statusTracker().getExecutorInfos()
    assert len(executors) == 1 + 2  # the driver is listed too


def test_predictions_equal_one_machines_despite_a_retry(frame, reviews, classifier, tmp_path):
    scored = sentirule.spark.predict(failing_once(frame, tmp_path), classifier, explain=True)
    expected = reviews.hstack(classifier.predict_frame(reviews["text"], explain=True))
    assert_frame_equal(collected(scored), expected, check_exact=True)
    assert (tmp_path / "failed").exists()
    assert expected["status"][5] == "empty"


def test_a_title_joins_the_body_and_a_clash_gets_a_prefix(frame, reviews, classifier):
    renamed = frame.withColumnRenamed("label", "status")
    scored = collected(sentirule.spark.predict(renamed, classifier, text=["status", "TEXT"]))
    joined = reviews["label"].fill_null("") + "\n" + reviews["text"].fill_null("")
    expected = classifier.predict_frame(joined)["confidence"]
    assert scored["sentirule_confidence"].to_list() == expected.to_list()


def test_auto_gives_each_row_its_own_language(frame):
    texts = ["Die Jacke ist leider viel zu eng", "Super", "Il letto è molto comodo"]
    mixed = frame.sparkSession.createDataFrame([*enumerate(texts)], ["id", "text"])
    expected = sentirule.load("auto").predict_frame(texts)
    assert collected(sentirule.spark.predict(mixed, "auto")).drop("id", "text").equals(expected)
    assert expected["language"].gather([0, 2]).to_list() == ["de", "it"]


def test_aspects_equal_one_machines(frame, reviews):
    found = collected(sentirule.spark.find_aspects(frame))
    assert found["id"].to_list() == reviews["id"].to_list()
    mentions = found.filter(pl.col("aspects").list.len() > 0).explode("aspects")
    expected = sentirule.load("en-aspects").predict_frame(reviews["text"])
    assert len(expected) > 1000
    assert_frame_equal(
        mentions.select(pl.col("id").alias("row"), "aspects").unnest("aspects"), expected
    )


def test_rules_equal_one_machines_despite_a_retry(frame, labelled, tmp_path):
    options = {"min_support": 0.05, "min_confidence": 0.02, "prune": True}
    expected = sentirule.mine_rules(labelled["text"], labelled["label"], **options)
    assert expected["antecedent"].list.len().max() == 3
    assert "NOT sturdy" in expected["antecedent"].explode()
    found = sentirule.spark.mine_rules(failing_once(frame, tmp_path), **options)
    assert_frame_equal(found, expected, check_exact=True)
    assert (tmp_path / "failed").exists()


def test_a_workers_refusal_reaches_the_driver_as_one_message(frame):
    with pytest.raises(InputError, match=r"^min_support=0.001 gives more than 20 itemsets"):
        sentirule.spark.mine_rules(frame, min_support=0.001, language="en", max_itemsets=20)


def test_training_samples_each_class_by_its_share(frame):
    class Recording(sentirule.RuleClassifier):
        def fit(self, X, y):
            self.seen_ = y
            return super().fit(X, y)

    fitted = sentirule.spark.train(frame, Recording(prior=None, extend=False), rows=700)
    counts = [fitted.seen_.count(label) for label in WORDS]
    assert counts == pytest.approx([296, 20, 395], rel=0.1, abs=8)
    assert fitted.predict(["It is broken", "It is superb"]).tolist() == ["negative", "positive"]


def test_mistakes_are_refused_on_the_driver(frame, classifier):
    with pytest.raises(InputError, match="no column 'body'"):
        sentirule.spark.predict(frame, classifier, text="body")
    with pytest.raises(InputError, match="model of aspects"):
        sentirule.spark.find_aspects(frame, classifier)
    with pytest.raises(InputError, match="Is it an id"):
        sentirule.spark.train(frame, label="id")


def test_column_names_may_have_dots(frame, classifier):
    dotted = frame.filter("id < 3").toDF("a.id", "review.text", "x`y")
    scored = sentirule.spark.predict(dotted, classifier, text="review.text")
    assert scored.columns[:4] == [*dotted.columns, "predicted"]
    assert [row["status"] for row in scored.collect()] == ["ok"] * 3
