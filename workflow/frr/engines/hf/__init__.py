"""The engine that runs a model on Hugging Face transformers."""
