"""Limits on input, far above real use. Past one, input is refused rather than exhaust memory."""

MAX_TEXT_BYTES = 10_000_000  # one text, in UTF-8
MAX_NESTING = 100  # levels of JSON or XML
MAX_UNPACKED_BYTES = 300_000_000  # a workbook
MAX_PACKING = 1_000  # Parquet may unpack to as much, and this many times its own size besides
MAX_CELLS = 20_000_000  # the rectangle around a sheet's filled cells
MAX_JSON_BYTES = 200_000_000  # one JSON document; JSON Lines has no limit
MAX_JSON_VALUES = 8_000_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 100
