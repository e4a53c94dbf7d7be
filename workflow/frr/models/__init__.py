"""A model's registry entry, settings, files, tokenizer and chat template."""
