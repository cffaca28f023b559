"""Topics that are defined by words and phrases, as aspects and many of a user's own are."""
