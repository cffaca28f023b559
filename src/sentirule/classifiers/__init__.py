"""The scikit-learn estimators, each composed from the parts below."""
