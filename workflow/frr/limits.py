"""Size limits on input. Each limit is far above what real use needs."""

from frr.errors import InputError

PUZZLES = 100_000
SAMPLES = 1000
TOKENS = 1 << 20
TIMESTAMPS = 10_000
TRACE_CHARACTERS = 5_000_000
WRITTEN_BYTES = 5_000_000
"""The size limit for files that people write: YAML, CSV, PDDL and templates."""
DATA_BYTES = 1_000_000_000
DEPTH = 50
"""The deepest nesting of brackets in PDDL, and of lists and mappings in YAML."""
YAML_VALUES = 1_000_000
"""The most values in a YAML file, counted with every alias expanded."""
DPI = 1200
FONT_POINTS = 72
PANEL_INCHES = 20
DRAWS = 1_000_000
"""The most permutations or resamples."""
OBJECTS = 200
"""The most objects in a problem that frr solves itself."""
GROUNDINGS = 200_000
SEARCH_STATES = 2_000_000
SEARCH_STEPS = 200_000_000


def check(what: str, size: int, limit: int) -> None:
    """Raise an `InputError` if `size` exceeds `limit`. `what` names the quantity in the message."""
    if size > limit:
        raise InputError(f"{what} is {size:,}, and the limit is {limit:,}")
