"""Code shared by the kinds of family whose puzzles are planning problems."""
