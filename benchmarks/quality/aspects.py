"""The tables of docs/aspects.md. Name some of the parts to run only those."""

import sys
from dataclasses import replace

import sentirule
from scripts.build_aspect_models import LAPTOPS, build_model
from scripts.corpora import data_folder
from sentirule.aspects.measures import evaluate
from sentirule.aspects.training import Trainer
from sentirule.reviews.semeval import Corpus, Opinion, read_semeval

ENCODER = "intfloat/e5-small-v2"
SETS = {
    "SemEval-2015 restaurants": (
        "semeval2015/ABSA-15_Restaurants_Train_Final.xml",
        "semeval2015/ABSA15_Restaurants_Test.xml",
    ),
    "SemEval-2015 laptops": (
        "semeval2015/ABSA-15_Laptops_Train_Data.xml",
        "semeval2015/ABSA15_Laptops_Test.xml",
    ),
    "SemEval-2014 restaurants": (
        "semeval2014/Restaurants_Train_v2.xml",
        "semeval2014/Restaurants_Test_Gold.xml",
    ),
    "SemEval-2014 laptops": (
        "semeval2014/Laptop_Train_v2.xml",
        "semeval2014/Laptops_Test_Gold.xml",
    ),
    "MAMS terms": ("mams/atsa-train.xml", "mams/atsa-test.xml"),
    "MAMS categories": ("mams/acsa-train.xml", "mams/acsa-test.xml"),
    "SemEval-2016 Spanish": ("semeval2016-es/train.xml", "semeval2016-es/test.xml"),
}
MEASURES = ("polarity_accuracy", "category_f1", "target_f1")
HEADER = (
    "| Test set | Polarity accuracy | Majority | Category F1 | Target F1 |\n|---|---|---|---|---|"
)


def read(name: str, split: str) -> Corpus:
    return read_semeval(data_folder() / SETS[name][split == "test"])


def print_row(name: str, results: dict, measures: tuple[str, ...] = MEASURES) -> None:
    cells = [
        "{:.1f} ({:.1f}–{:.1f})".format(*(100 * results[m][k] for k in ("value", "low", "high")))
        if m in results and m in measures
        else ""
        for m in MEASURES
    ]
    cells.insert(1, f"{100 * results['polarity_accuracy']['majority']:.1f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def without_aspects(corpus: Corpus) -> Corpus:
    """Every opinion is about its whole sentence."""
    sentences = [
        replace(s, opinions=[Opinion(polarity=o.polarity) for o in s.opinions])
        for s in corpus.sentences
    ]
    return Corpus(sentences)


def default() -> None:
    for name in SETS:
        analyzer = sentirule.AspectAnalyzer().fit(read(name, "train"))
        print_row(name, analyzer.evaluate(read(name, "test")))
        if name == "MAMS terms":
            trainer = Trainer(analyzer.model_.background, without_aspects(read(name, "train")))
            blind = replace(analyzer.model_, polarity=trainer.fit_polarity(None, [])[0])
            results = evaluate(blind, without_aspects(read(name, "test")))
            print_row(f"{name}, without aspect features", results)


def encoder() -> None:
    for name in list(SETS)[:2]:
        analyzer = sentirule.AspectAnalyzer(ENCODER).fit(read(name, "train"))
        print_row(f"{name}, with the encoder", analyzer.evaluate(read(name, "test")))


def built_in() -> None:
    for name in list(SETS)[:5]:
        # SemEval-2015 marks only targets that hold an opinion, which the model does not aim at.
        measures = MEASURES[:1] if "2015" in name else MEASURES[::2]
        results = evaluate(sentirule.load("en-aspects"), read(name, "test"))
        print_row(f"`en-aspects`: {name}", results, measures)
    name = "SemEval-2016 Spanish"
    print_row(f"`es-aspects`: {name}", evaluate(sentirule.load("es-aspects"), read(name, "test")))


def unseen_domain() -> None:
    name = "SemEval-2014 laptops"
    results = evaluate(build_model("en", leave_out=LAPTOPS), read(name, "test"))
    print_row(f"`en-aspects` rebuilt without laptop data: {name}", results)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (default, encoder, built_in, unseen_domain)}
    print(HEADER)
    for part in sys.argv[1:] or parts:
        parts[part]()
