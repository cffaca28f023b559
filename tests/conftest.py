import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sentirule.io import streams

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ENCODER_WORDS = "the soup was good bad but service slow query : , . ##s"
WITH_EXTRAS = "Run `make test EXTRAS=dev,encoder,papers,spark`."
# What to do about a skipped test, by the first of these that its reason holds.
REMEDIES = {
    "SENTIRULE_DATA": "Set it to a folder of the data sets that docs/contributing.md lists.",
    "en_core_web_sm": "With the papers extra, run `.venv/bin/spacy download en_core_web_sm`.",
    "could not import": WITH_EXTRAS,
    "needs an extra": WITH_EXTRAS,
    "not on PATH": "Install that browser.",
    "needs Java": "Install a Java runtime.",
}


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets. Tests that need it are skipped without it."""
    folder = os.environ.get("SENTIRULE_DATA")
    if not folder:
        pytest.skip("SENTIRULE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained encoder with a window of 16 tokens."""
    pytest.importorskip("sentence_transformers")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoders") / "tiny-e5"
    folder.mkdir()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ENCODER_WORDS.split()]
    (folder / "vocab.txt").write_text("\n".join(words))
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 16}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    return folder


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def save(content, name="reviews.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few kilobytes take many batches."""
    monkeypatch.setattr(streams, "BLOCK_BYTES", 512)


def pytest_terminal_summary(terminalreporter):
    """Say what was skipped, and how to run it."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if not reasons:
        return
    terminalreporter.section("skipped tests, and how to run them")
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:4} skipped: {reason}")
        if remedy := next((REMEDIES[sign] for sign in REMEDIES if sign in reason), None):
            terminalreporter.line(f"     {remedy}")
