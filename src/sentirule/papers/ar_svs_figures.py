"""What the AR-SVS paper reports, and the thresholds that it gives."""

from typing import Any

METRICS = ("accuracy", "precision", "recall", "f1")

# The number of classes in each table on Paper Reviews, and each method's METRICS in it.
CLASSES = {2: 2, 3: 3, 4: 2, 5: 3, 6: 5}
PAPER_REVIEWS: dict[int, dict[str, tuple[float, ...]]] = {
    2: {
        "TF-IDF-LSA NB": (0.68, 0.67, 0.68, 0.64),
        "RBS-B NB": (0.63, 0.62, 0.63, 0.61),
        "RBS-X NB": (0.64, 0.64, 0.64, 0.63),
        "RBS-BX NB": (0.63, 0.63, 0.63, 0.63),
        "TF-IDF-LSA SVM": (0.70, 0.70, 0.70, 0.69),
        "RBS-B SVM": (0.72, 0.72, 0.72, 0.69),
        "RBS-X SVM": (0.62, 0.46, 0.62, 0.52),
        "RBS-BX SVM": (0.67, 0.65, 0.66, 0.65),
        "RBS-B MAX": (0.65, 0.59, 0.65, 0.52),
        "RBS-X MAX": (0.65, 0.64, 0.65, 0.54),
        "RBS-BX MAX": (0.64, 0.53, 0.64, 0.51),
    },
    3: {
        "TF-IDF-LSA NB": (0.46, 0.42, 0.46, 0.41),
        "RBS-B NB": (0.41, 0.42, 0.41, 0.37),
        "RBS-X NB": (0.47, 0.38, 0.47, 0.41),
        "RBS-BX NB": (0.42, 0.36, 0.42, 0.37),
        "TF-IDF-LSA SVM": (0.48, 0.46, 0.48, 0.46),
        "RBS-B SVM": (0.49, 0.48, 0.49, 0.47),
        "RBS-X SVM": (0.45, 0.29, 0.45, 0.35),
        "RBS-BX SVM": (0.48, 0.47, 0.48, 0.46),
        "RBS-B MAX": (0.49, 0.52, 0.50, 0.41),
        "RBS-X MAX": (0.45, 0.44, 0.45, 0.36),
        "RBS-BX MAX": (0.47, 0.45, 0.48, 0.35),
    },
    4: {
        "TF-IDF-LSA SVM": (0.70, 0.70, 0.70, 0.69),
        "Score": (0.81, 0.81, 0.81, 0.81),
        "HS-SVM": (0.79, 0.80, 0.79, 0.79),
        "RBS-B SVM": (0.72, 0.72, 0.72, 0.69),
        "EHS-SVM": (0.75, 0.76, 0.75, 0.75),
    },
    5: {
        "TF-IDF-LSA SVM": (0.48, 0.46, 0.48, 0.41),
        "Score": (0.51, 0.58, 0.51, 0.52),
        "HS-SVM": (0.56, 0.54, 0.56, 0.54),
        "RBS-B SVM": (0.49, 0.48, 0.49, 0.47),
        "EHS-SVM": (0.59, 0.58, 0.59, 0.58),
    },
    6: {
        "TF-IDF-LSA SVM": (0.40, 0.38, 0.41, 0.37),
        "Score": (0.41, 0.50, 0.41, 0.40),
        "HS-SVM": (0.46, 0.45, 0.46, 0.43),
        "RBS-B SVM": (),
        "EHS-SVM": (0.46, 0.44, 0.47, 0.44),
    },
}

# Table 8's rules.
EXAMPLE_RULES = (
    ("interés", "positive"),
    ("faltar", "negative"),
    ("ser mejor", "positive"),
    ("deber trabajo ser", "negative"),
)

# Table 9's accuracies.
DOMAIN_METHODS = ("TF-IDF-LSA NB", "RBS-B MAX", "RBS-X MAX", "RBS-BX MAX")
DOMAINS = {
    "automotive": (0.790, 0.739, 0.558, 0.700),
    "magazines": (0.793, 0.799, 0.747, 0.794),
    "camera_photo": (0.797, 0.848, 0.716, 0.851),
    "apparel": (0.709, 0.804, 0.716, 0.830),
    "toys_games": (0.721, 0.804, 0.621, 0.805),
}


def thresholds(dataset: str | int) -> dict[str, Any]:
    """For a domain, or for Paper Reviews with this many classes.

    The paper has none for five classes. They take the binary ones, since a tenth of their smallest
    class is two reviews, and two long reviews can share millions of itemsets.
    """
    listed = {2: (0.25, 0.15), 3: (0.1, 0.4), 5: (0.25, 0.15), "toys_games": (0.1, 0.1)}
    support, adsup = listed.get(dataset, (0.1, 0.15))
    return {"min_support": support, "min_confidence": 0.1, "min_adsup": adsup, "max_length": None}
