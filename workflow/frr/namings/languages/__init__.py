"""What renaming needs to know of a language's grammar, with a file for each language."""
