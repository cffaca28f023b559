"""The models that ship with the package, and loading of any model."""
