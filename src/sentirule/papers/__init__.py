"""The two papers' methods as presets of sentirule's parts, with their data loaders and tables."""

from importlib import import_module
from typing import Any

_HOMES = {
    "HighestScore": "rbs",
    "HybridClassifier": "hybrid",
    "LsaFeatures": "presets",
    "PaperFeatures": "rff_rls_features",
    "RuleBasedScoring": "rbs",
    "load_amazon_domain": "datasets",
    "load_paper_reviews": "datasets",
    "lsa_baseline": "presets",
    "rbs_classifier": "presets",
    "rff_rls_pipeline": "rff_rls_features",
    "rule_graph": "graph",
    "save_graph": "graph",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
