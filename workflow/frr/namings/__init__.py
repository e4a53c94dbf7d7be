"""The words that stand for concepts: their forms, their mentions in a text, and rewriting."""
