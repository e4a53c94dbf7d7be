"""GSM8K-Renamed: word problems whose nouns and verbs are replaced."""
