"""The tables of docs/languages.md: each language on an unseen source, and language detection."""

import argparse
import gettext
import re
import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl

import sentirule
from scripts import teacher
from scripts.corpora import data_folder, read_split
from sentirule.evaluation.metrics import measure

POLES = ["negative", "positive"]
UNSEEN = {
    "es": "es-restaurants",
    "de": "de-germeval17",
    "fr": "fr-semeval16",
    "it": "it-absita-hotels",
    "pt": "pt-nubank",
    "nl": "nl-semeval16",
    "id": "id-prdect",
}
# The shipped models have seen these. German has a second source, since its first is not reviews.
LEFT_OUT = ("it-absita-hotels", "id-prdect", "de-mabsa")
SAMPLE_OF_EACH_POLE, ROWS_OF_EACH_LANGUAGE, LEAST_WORDS = 200, 1000, 5
WRITTEN = Path(__file__).with_name("other_languages.toml")
NEIGHBOURS = "da nb sv af ca gl ro tr pl ms fi cs hr hu vi sw"
_PLACEHOLDER = re.compile(r"%(\(\w+\))?\w|<[^>]*>|\{\w*\}")


def reviews(name: str) -> pl.DataFrame:
    """A whole file, with its test split if it has one."""
    file = f"reviews/{name}.parquet"
    has_splits = "split" in pl.read_parquet_schema(data_folder() / file)
    return pl.concat(read_split(file, test) for test in (False, True)[: 1 + has_splits])


def balanced(frame: pl.DataFrame, positive: np.ndarray) -> float:
    return measure(frame["label"].to_numpy(), np.take(POLES, positive)).balanced_accuracy


def sentiment(left_out: Path | None) -> pl.DataFrame:
    lines = []
    for name in sorted({*UNSEEN.values(), *LEFT_OUT}):
        if name in LEFT_OUT and not left_out:
            continue
        code = name.partition("-")[0]
        model = sentirule.load(left_out / f"{code}.sentirule" if name in LEFT_OUT else code)
        rows = reviews(name).filter(pl.col("label").is_in(POLES))
        shuffled = (
            rows.filter(label=pole).sample(fraction=1, shuffle=True, seed=0) for pole in POLES
        )
        sample = pl.concat(part.head(SAMPLE_OF_EACH_POLE) for part in shuffled)
        scores = [model.judge(frame["text"]).scores for frame in (rows, sample)]
        lines.append(
            {
                "source": name,
                "rows": len(rows),
                "all rows": balanced(rows, scores[0][:, 2] > scores[0][:, 0]),
                "sample": balanced(sample, scores[1][:, 2] > scores[1][:, 0]),
                "BERT": balanced(sample, teacher.is_positive(sample["text"].to_list())),
            }
        )
    table = pl.DataFrame(lines)
    means = (
        table.filter(pl.col("source").is_in(list(UNSEEN.values()))).drop("source", "rows").mean()
    )
    return pl.concat([table, means.with_columns(source=pl.lit("Mean, one each"))], how="diagonal")


def long_enough(texts: pl.Series) -> list[str]:
    texts = texts.filter(texts.str.count_matches(r"\p{L}+") >= LEAST_WORDS)
    return texts.shuffle(0).head(ROWS_OF_EACH_LANGUAGE).to_list()


def django_messages(code: str) -> pl.Series:
    """Text that people wrote in a neighbouring language, though not reviews."""
    found = set()
    for path in Path(str(files("django"))).glob(f"**/locale/{code}/LC_MESSAGES/*.mo"):
        with path.open("rb") as stream:
            catalogue = gettext.GNUTranslations(stream)._catalog
        found |= {text for source, text in catalogue.items() if source and source != text}
    return pl.Series(sorted(_PLACEHOLDER.sub("", text) for text in found))


def detection() -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each text is read as a stray row in a file of our eight languages, which is the hard case."""
    ours = {code: long_enough(reviews(name)["text"]) for code, name in UNSEEN.items()}
    ours["en"] = long_enough(reviews("en-urr-apps")["text"])
    written = tomllib.loads(WRITTEN.read_text(encoding="utf-8"))
    others = {f"{code}, written": text.strip().splitlines() for code, text in written.items()}
    others |= {name: long_enough(reviews(name)["text"]) for name in ("ru-bank", "ja-cls10")}
    others |= {f"{c}, Django": long_enough(django_messages(c)) for c in NEIGHBOURS.split()}
    model = sentirule.load("auto").for_texts([text for own in ours.values() for text in own])

    def named(texts: list[str]) -> np.ndarray:
        return model.judge(texts).languages

    right = [(code, len(texts), np.mean(named(texts) == code)) for code, texts in ours.items()]
    scored = [
        (name, len(texts), np.mean(named(texts) != "other")) for name, texts in others.items()
    ]
    return (
        pl.DataFrame(right, ["language", "rows", "right"], orient="row"),
        pl.DataFrame(scored, ["texts", "rows", "scored as ours"], orient="row"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--left-out", type=Path, help="a folder of models built without LEFT_OUT")
    parser.add_argument("--only", choices=("sentiment", "detection"))
    options = parser.parse_args()
    pl.Config(tbl_rows=-1, float_precision=3, tbl_hide_column_data_types=True)
    if options.only != "detection":
        print(sentiment(options.left_out))
    if options.only != "sentiment":
        right, scored = detection()
        kinds = scored.group_by(pl.col("texts").str.split(", ").list.last(), maintain_order=True)
        share = (pl.col("rows") * pl.col("scored as ours")).sum() / pl.sum("rows")
        print(right, f"Mean: {right['right'].mean():.3f}", scored, sep="\n")
        print(kinds.agg(pl.sum("rows"), share.alias("scored as ours")))


if __name__ == "__main__":
    main()
