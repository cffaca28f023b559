"""Word spaces and their neighbours."""
