"""A study's settings, the jobs that it has, and where each result goes."""
