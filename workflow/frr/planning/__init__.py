"""Classical planning: STRIPS domains and problems, PDDL files, and a solver."""
