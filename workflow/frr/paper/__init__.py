"""The code that is specific to the paper: its numbered figures, tables and reported values."""
