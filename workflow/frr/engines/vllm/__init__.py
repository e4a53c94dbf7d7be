"""The engine that runs a model on vLLM."""
