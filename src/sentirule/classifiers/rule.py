"""The default classifier: rules with learned weights."""

from sentirule.classifiers.base import TextClassifier
from sentirule.classifiers.rule_trainer import RuleTrainer
from sentirule.rules.model import RuleModel


class RuleClassifier(RuleTrainer, TextClassifier):
    """Learns a weight for each word, negated word and short phrase. A score is their sum.

    Args:
        language: A code such as "en" or "es", or "auto". Others train on plain terms.
        max_rules: The most rules to keep.
        extend: Spread weight to related words through the sentence space.
        prior: A rule model to start from, or its name or path. "auto" takes the language's
            built-in model, and None takes none. It is ignored if the labels do not follow it.
        ordered: The labels from low to high, if they lie on a scale.
        class_weight: None, "balanced" or a dict from label to weight.
        random_state: The same seed gives the same model.

    Attributes:
        model_: The light scoring model, as `sentirule.load` returns it.
    """

    model_: RuleModel
