"""The report's aspect terms against SemEval-2014.

`python -m benchmarks.quality.report` needs SENTIRULE_DATA.
"""

import os
from pathlib import Path

from sentirule.insights.terms.nouns import Sample, find_nouns
from sentirule.insights.terms.wording import Reader, wording_for
from sentirule.reviews.semeval import read_semeval


def term_precision(path: Path) -> float:
    """The share of the top 50 terms that the file marks as an aspect at least twice."""
    corpus = read_semeval(path)
    texts = [sentence.text for sentence in corpus.sentences]
    marked = [o.target.lower() for s in corpus.sentences for o in s.opinions if o.target]
    reader = Reader(wording_for("en"))
    terms = find_nouns(Sample(reader, texts, reader.scan(texts, spans=True)))[:50]
    return sum(marked.count(term) >= 2 for term in terms) / 50


def main() -> None:
    data = Path(os.environ["SENTIRULE_DATA"])
    print("| SemEval-2014 training sentences | Precision of the top 50 terms |\n|---|---|")
    for domain in ("restaurant", "laptop"):
        files = (data / "semeval2014").iterdir()
        path = next(f for f in files if domain in f.name.lower() and "train" in f.name.lower())
        print(f"| {domain.capitalize()}s | {term_precision(path):.2f} |")


if __name__ == "__main__":
    main()
