"""Statistics that turn activations and trials into tables. Each analysis is in `analyses/`."""
