"""What runs on a worker, called without a cluster."""

import pickle

import polars as pl
import pyarrow as pa
import pytest

import sentirule
from sentirule.text.stemming import ContentWords

pytest.importorskip("pyspark")


def test_a_part_spells_words_as_the_driver_learned_them():
    from sentirule.spark.mining import _mine_part

    texts, labels = ["La habitación es pequeña"] * 4 + ["Una habitacion"] * 2, [*"aaaabb"]
    words = ContentWords("es")
    words.scan(texts, remember=True)
    part = iter([pa.record_batch({"text": texts[4:]})])
    (found,) = _mine_part(pickle.loads(pickle.dumps(words)), 0.5, 3, 100, part)
    rules = sentirule.mine_rules(texts, labels, language="es").filter(pl.col("consequent") == "b")
    assert found["items"].to_pylist() == rules["antecedent"].to_list() == [["habitación"]]
