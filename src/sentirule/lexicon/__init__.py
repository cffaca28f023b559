"""The Scoring Algorithm and its word lists."""
