"""The classifiers that people would otherwise train, set up as their makers advise."""

import re
from pathlib import Path
from typing import Any

FASTTEXT_OPTIONS = {"wordNgrams": 2, "dim": 10, "lr": 0.5, "epoch": 10, "thread": 2, "verbose": 0}

SKLEARN_TRAIN = """
import sys, joblib, pandas
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
rows = pandas.read_parquet(sys.argv[1])
words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
pipeline = make_pipeline(words, LinearSVC())
joblib.dump(pipeline.fit(rows["text"], rows["label"]), sys.argv[2])
"""
SKLEARN_PREDICT = """
import sys, joblib
print(joblib.load(sys.argv[1]).predict(open(sys.argv[2]).readlines()))
"""
FASTTEXT_PREDICT = r"""
import csv, re, sys, fasttext
model, rows = fasttext.load_model(sys.argv[1]), list(csv.reader(open(sys.argv[2])))[1:]
labels, chances = model.predict([re.sub(r"[\n.,!?()\"]", " ", row[0].lower()) for row in rows])
csv.writer(sys.stdout).writerows(r + [a[0], p[0]] for r, a, p in zip(rows, labels, chances))
"""
FASTTEXT_FOLDS = r"""
import csv, re, sys, fasttext
rows, folds = list(csv.reader(open(sys.argv[1])))[1:], int(sys.argv[2])
lines = [f"__label__{r[1]} " + re.sub(r"[\n.,!?()\"]", " ", r[0].lower()) + "\n" for r in rows]
for fold in range(folds):
    with open("fold.txt", "w") as file:
        file.writelines(x for n, x in enumerate(lines) if folds == 1 or n % folds != fold)
    model = fasttext.train_supervised("fold.txt", **OPTIONS)
    if folds == 1:
        model.save_model("fold.bin")
    else:
        with open("held.txt", "w") as file:
            file.writelines(lines[fold::folds])
        print(model.test("held.txt"))
""".replace("OPTIONS", repr(FASTTEXT_OPTIONS))
PYFIM_RULES = r"""
import csv, re, sys, fim
stop, rows = set(sys.argv[2].split()), list(csv.reader(open(sys.argv[1])))[1:]
sets = [(set(re.findall(r"\w+", text.lower())) - stop, label) for text, label in rows]
for wanted in {label for _, label in sets}:
    print(fim.eclat([words for words, label in sets if label == wanted], supp=2, zmax=3))
"""


def clean(texts: list[str]) -> list[str]:
    """Lower case with spaces around punctuation, which fastText needs and is not timed for."""
    spaced = (re.sub(r"([.,!?()\"'])", r" \1 ", t.lower().replace("<br />", " ")) for t in texts)
    return [" ".join(text.split()) for text in spaced]


def write_fasttext(path: Path, texts: list[str], labels: list[Any]) -> Path:
    pairs = zip(labels, clean(texts), strict=True)
    path.write_text("".join(f"__label__{label} {text}\n" for label, text in pairs))
    return path


def train_fasttext(path: Path) -> Any:
    import fasttext

    return fasttext.train_supervised(str(path), **FASTTEXT_OPTIONS)


def tf_idf_svm() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(words, LinearSVC())
