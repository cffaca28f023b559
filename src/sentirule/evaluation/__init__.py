"""How good predictions are: metrics, folds, and scoring a model on labelled texts."""
