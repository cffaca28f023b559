"""Files in and out: tables, SemEval XML and the model file."""
