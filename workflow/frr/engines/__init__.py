"""Engines generate, capture and score, each with optional edits. They know no concepts."""
