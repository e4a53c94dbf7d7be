"""The formats in which other tools save traces. There is a module for each."""
