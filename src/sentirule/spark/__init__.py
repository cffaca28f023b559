"""The same models and miner on a Spark DataFrame. Needs the `spark` extra and Java 17 or later."""

from sentirule.errors import import_extra

import_extra("pyspark", "spark")

from sentirule.spark.mining import mine_rules  # noqa: E402
from sentirule.spark.scoring import find_aspects, predict  # noqa: E402
from sentirule.spark.training import train  # noqa: E402

__all__ = ["find_aspects", "mine_rules", "predict", "train"]
