"""Reading the files that users bring: text, YAML, tables, Python and traces."""
