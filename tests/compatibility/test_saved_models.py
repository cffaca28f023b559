"""Files that a release wrote must open for good, with the same results. Never regenerate them."""

import json
from pathlib import Path

import pytest

import sentirule

MODELS = sorted(Path(__file__).parent.glob("format-*/*.sentirule"))


def test_every_kind_of_model_has_a_file():
    assert {path.stem for path in MODELS} == {"rules", "lexicon", "kernel", "aspects"}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_file_gives_the_results_that_it_gave(path):
    expected = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))
    frame = sentirule.load(path).predict_frame(expected["texts"])
    for name, values in expected["results"][path.stem].items():
        assert frame[name].to_list() == pytest.approx(values, abs=1e-4), name
