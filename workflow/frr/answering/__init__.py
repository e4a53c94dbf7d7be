"""Answers by likelihood: questions that are put to a model part-way through a text."""
