"""Judging an answer that is a plan."""
