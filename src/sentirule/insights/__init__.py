"""Topics, stars lost and trends, as numbers."""
