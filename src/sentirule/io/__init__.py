"""Bytes to tables and back, with no meaning given to their columns."""
