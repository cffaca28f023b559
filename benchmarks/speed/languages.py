"""What giving each row its own language costs: mixed files beside English, and detection alone."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

import sentirule
from benchmarks.harness import SENTIRULE, Bench, Result
from sentirule.text.detection import row_languages

ROWS = 1_000_000
# Reviews or their sentences, of about the same length in each language.
FILES = [
    "en-apps",
    "it-absita-hotels",
    *(f"{c}-mabsa" for c in ("es", "de", "fr", "pt", "nl", "id")),
]


def _drawn(bench: Bench, files: list[str]) -> pl.Series:
    """Rows that take a language at random. Each joins two real texts, so that few repeat."""
    random, each, parts = np.random.default_rng(0), bench.size(ROWS) // len(files), []
    for file in files:
        texts = pl.read_parquet(bench.data / "reviews" / f"{file}.parquet")["text"].drop_nulls()
        first, second = random.integers(len(texts), size=(2, each))
        parts.append(texts.gather(first) + " " + texts.gather(second))
    return pl.concat(parts).shuffle(0)


def run(bench: Bench) -> Iterator[Result]:
    english, mixed = _drawn(bench, FILES[:1]), _drawn(bench, FILES)
    english.to_frame().write_csv(bench.folder / "english.csv")
    mixed.to_frame().write_csv(bench.folder / "mixed.csv")
    rows, sizes = (
        f"{len(english):,} reviews",
        [t.str.len_bytes().sum() / 1e6 for t in (mixed, english)],
    )
    note = "{:.0f} MB of text against {:.0f} MB".format(*sizes)

    def command(file: str, *options: str) -> float:
        arguments = [SENTIRULE, "predict", file, "-o", "scored.csv", *options]
        return bench.process(arguments, repeats=3).seconds

    alone = command("english.csv")
    case = f"`predict`, {rows} in eight languages"
    yield Result(case, command("mixed.csv"), "our English file", alone, 0.5, note=note)
    named = command("english.csv", "-m", "en")
    yield Result(
        f"`predict`, {rows} in English", alone, "our `-m en`, which detects nothing", named
    )

    def in_python(model: str, texts: pl.Series) -> float:
        return bench.time(partial(sentirule.load(model).predict, texts.to_arrow()))

    alone, case = in_python("auto", english), f'`load("auto").predict`, {rows}'
    yield Result(f"{case} in eight languages", in_python("auto", mixed), "our English", alone, 0.5)
    yield Result(f"{case} in English", alone, 'our `load("en")`', in_python("en", english))

    import pycld2

    texts = mixed.head(100_000).str.replace_all(r"\p{C}", " ").to_list()  # CLD2 refuses these
    yield Result(
        f"The language of {len(texts):,} reviews",
        bench.time(lambda: row_languages(texts)),
        "pycld2",
        bench.time(lambda: [pycld2.detect(text) for text in texts], 1, warm=False),
        2,
    )
