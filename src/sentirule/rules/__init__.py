"""The rule engine: one table, one matcher, and the learning of weights."""
