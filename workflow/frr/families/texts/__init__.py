"""Families of texts, which a model only reads."""
