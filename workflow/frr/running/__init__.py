"""Run a model for a job: choose, load and check its engine, and reuse finished work."""
