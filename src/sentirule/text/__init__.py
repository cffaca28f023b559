"""Strings to terms."""
