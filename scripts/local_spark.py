"""A Spark session on this machine that listens on loopback only, for tests and benchmarks."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

LOOPBACK = "127.0.0.1"


@contextmanager
def local_spark(master: str, folder: Path, settings: dict[str, str] | None = None) -> Iterator[Any]:
    """Spark's scratch files go in `folder`, and its processes end with the block."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    environment = {
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_DIRS": str(folder),
        "PYSPARK_PYTHON": sys.executable,
    }
    defaults = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    with patch.dict(os.environ, environment):
        builder = SparkSession.builder.master(master).config(map=defaults | (settings or {}))
        session = builder.getOrCreate()
        gateway = SparkContext._gateway
        try:
            yield session
        finally:
            session.stop()
            gateway.shutdown()
            gateway.proc.stdin.close()  # the JVM ends when its standard input does
            gateway.proc.wait()
            SparkContext._gateway = SparkContext._jvm = None
