"""What the kinds of family that are planning problems have in common."""
