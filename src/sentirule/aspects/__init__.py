"""Finding aspects and their polarity."""
