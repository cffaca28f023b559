"""The tables of docs/built-in-models.md: the English model on text that it has not seen."""

import argparse
from pathlib import Path
from zlib import crc32

import numpy as np
import polars as pl
from sklearn.metrics import balanced_accuracy_score, f1_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentirule
from scripts import teacher
from scripts.build_models import build_model
from scripts.corpora import HELD_OUT_DOMAINS, read_split
from scripts.model_rows import LABELS
from sentirule.vectors.sentences import SentenceSpace

SOURCES = ("en-apps", "en-petinsurance", "en-hotels", "en-clothing")
SEMEVAL = ("semeval2014/Restaurants_Test_Gold.xml", "semeval2014/Laptops_Test_Gold.xml")
SAMPLE_OF_EACH_CLASS = 500
_CLASS_OF_STARS = np.eye(3)[[0, 0, 1, 2, 2]]


def sample(rows: pl.DataFrame) -> pl.DataFrame:
    """A fixed sample of each class, with weights that restore the file's own shares."""
    order = pl.Series([crc32(text.encode()) for text in rows["text"]])
    weighted = rows.with_columns(order=order, weight=pl.len().over("label"))
    return weighted.sort("order", "text").group_by("label").head(SAMPLE_OF_EACH_CLASS)


def bert_scores(rows: pl.DataFrame) -> np.ndarray:
    return teacher.star_probabilities(rows["text"].to_list()) @ _CLASS_OF_STARS


def vader_scores(rows: pl.DataFrame) -> np.ndarray:
    scores = map(SentimentIntensityAnalyzer().polarity_scores, rows["text"])
    return np.outer([score["compound"] for score in scores], [-1, 0, 1])


def balanced(rows: pl.DataFrame, scores: np.ndarray) -> float:
    """Positive against negative, by comparing those two scores."""
    labels = rows["label"].to_numpy()
    polar, positive = labels != "neutral", scores[:, 2] > scores[:, 0]
    return balanced_accuracy_score(labels[polar] == "positive", positive[polar])


def macro_f1(rows: pl.DataFrame, scores: np.ndarray) -> float:
    predicted, weights = (
        np.take(LABELS, scores.argmax(axis=1)),
        rows.get_column("weight", default=None),
    )
    return f1_score(rows["label"], predicted, average="macro", sample_weight=weights)


def model_without(source: str, folder: Path):
    """Neither it nor its sentence space has seen the source. Both are kept in the folder."""
    space, model = folder / f"{source}.safetensors", folder / f"{source}.sentirule"
    if not space.exists():
        from scripts.build_sentence_space import build

        build("en", (source,)).save(space)
    if not model.exists():
        build_model("en", [source], SentenceSpace.from_file(space)).save(model)
    return sentirule.load(model)


def left_out(folder: Path) -> pl.DataFrame:
    lines = []
    for source in SOURCES:
        model, rows = model_without(source, folder), read_split(f"reviews/{source}.parquet")
        few = sample(rows)
        ours, bert = model.scores(few["text"]), bert_scores(few)
        everything = model.scores(rows["text"])
        lines.append(
            {
                "source": source,
                "en": balanced(few, ours),
                "BERT": balanced(few, bert),
                "en, whole file": balanced(rows, everything),
                "F1 en": macro_f1(few, ours),
                "F1 BERT": macro_f1(few, bert),
                "F1 en, whole file": macro_f1(rows, everything),
                "three stars found": np.mean(ours[few["label"] == "neutral"].argmax(axis=1) == 1),
            }
        )
    return with_mean(lines)


def test_sets(*sets: tuple[str, ...]) -> pl.DataFrame:
    model, lines = sentirule.load("en"), []
    for files in sets:
        rows = pl.concat(map(read_split, files)).filter(pl.col("label") != "neutral")
        scores = model.scores(rows["text"])
        lines.append(
            {
                "source": files[0],
                "en": balanced(rows, scores),
                "BERT": balanced(rows, bert_scores(rows)),
                "VADER": balanced(rows, vader_scores(rows)),
                "called neutral": np.mean(scores.argmax(axis=1) == 1),
            }
        )
    return with_mean(lines)


def with_mean(lines: list[dict]) -> pl.DataFrame:
    table = pl.DataFrame(lines)
    mean = table.mean().with_columns(source=pl.lit("Mean"))
    return pl.concat([table, mean]) if len(lines) > 1 else table


def phrasings(path: Path) -> pl.DataFrame:
    """The share of a file's texts that get their `expected` class, for each `kind`."""
    rows = pl.read_csv(path)
    predicted = sentirule.load("en").predict_frame(rows["text"])["predicted"].cast(pl.String)
    rows = rows.with_columns(right=predicted.eq_missing(rows["expected"]))
    rows = pl.concat([rows, rows.with_columns(kind=pl.lit("All"))])
    return rows.group_by("kind", maintain_order=True).agg(pl.len(), pl.mean("right"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--left-out", type=Path, help="a folder for builds that each lack a source")
    parser.add_argument("--phrasings", type=Path, help="a CSV file with text, expected and kind")
    options = parser.parse_args()
    pl.Config(
        tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3
    )
    if options.left_out:
        options.left_out.mkdir(parents=True, exist_ok=True)
        print(left_out(options.left_out))
    print(test_sets(*[(f"amazon-domains/{name}.test.csv",) for name in HELD_OUT_DOMAINS]))
    print(test_sets(SEMEVAL))
    if options.phrasings:
        print(phrasings(options.phrasings))
