"""Sentiment analysis of reviews that shows its reasons, on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Names load on first use, so that scoring never pays for scikit-learn or Polars.
_HOMES = {
    "AspectAnalyzer": "aspects.analyzer",
    "InputError": "errors",
    "KernelClassifier": "classifiers.kernel",
    "LexiconClassifier": "classifiers.lexicon",
    "RLSClassifier": "kernel.rls",
    "RandomFourierFeatures": "kernel.fourier",
    "RuleClassifier": "classifiers.rule",
    "WordVectors": "vectors.space",
    "analyze": "insights.analysis",
    "extend_rules": "rules.extension",
    "frequent_itemsets": "mining.itemsets",
    "load": "loading",
    "mine_rules": "mining.class_rules",
    "read_reviews": "reviews.source",
    "set_threads": "threads",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from sentirule.aspects.analyzer import AspectAnalyzer as AspectAnalyzer
    from sentirule.classifiers.kernel import KernelClassifier as KernelClassifier
    from sentirule.classifiers.lexicon import LexiconClassifier as LexiconClassifier
    from sentirule.classifiers.rule import RuleClassifier as RuleClassifier
    from sentirule.errors import InputError as InputError
    from sentirule.insights.analysis import analyze as analyze
    from sentirule.kernel.fourier import RandomFourierFeatures as RandomFourierFeatures
    from sentirule.kernel.rls import RLSClassifier as RLSClassifier
    from sentirule.loading import load as load
    from sentirule.mining.class_rules import mine_rules as mine_rules
    from sentirule.mining.itemsets import frequent_itemsets as frequent_itemsets
    from sentirule.reviews.source import read_reviews as read_reviews
    from sentirule.rules.extension import extend_rules as extend_rules
    from sentirule.threads import set_threads as set_threads
    from sentirule.vectors.space import WordVectors as WordVectors
else:

    def __getattr__(name: str) -> Any:
        if name in ("papers", "spark"):
            return import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*_HOMES, "papers"]
