"""The schema of a study file, and the code that loads and checks it."""
