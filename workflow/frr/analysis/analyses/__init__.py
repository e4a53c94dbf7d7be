"""The built-in analyses. Each module here defines an `Analysis`."""

MODULES = (
    "alignment",
    "controls",
    "rereading",
    "geometry",
    "decoding",
    "role_swap",
    "solving",
    "settling",
)
