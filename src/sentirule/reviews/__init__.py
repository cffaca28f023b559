"""What a table's columns mean: texts, ratings, dates and groups, and the account of its rows."""
