"""Pooling activations into one vector for each concept (Eq. 1-3), and the files that hold them."""
