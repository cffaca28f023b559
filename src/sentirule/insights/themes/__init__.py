"""Themes: clauses that say the same thing, found by meaning and defined by examples."""
