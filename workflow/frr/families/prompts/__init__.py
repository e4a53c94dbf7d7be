"""The kind of family that is made from a user's own prompts and answers."""
