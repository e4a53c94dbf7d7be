"""Encode the pictures and downloadable files that are embedded in the report."""

import base64
import gzip
import io
from pathlib import Path

from PIL import Image

_PIXELS_PER_INCH = 130
LARGEST_FILE = 50_000_000
"""A file of more bytes would not fit in a report, so no time is spent compressing it."""


def picture(path: Path) -> tuple[str, int]:
    """Return a reduced copy of a figure as a base64 PNG, and its width in CSS pixels."""
    Image.MAX_IMAGE_PIXELS = None  # The figures are trusted, and can be very tall.
    small = io.BytesIO()
    with Image.open(path) as image:
        inches = image.width / image.info["dpi"][0]
        image.thumbnail((round(inches * _PIXELS_PER_INCH), image.height))
        quantized = image.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
        quantized.save(small, "png", optimize=True)
    return base64.b64encode(small.getvalue()).decode(), round(96 * inches)


def packed(content: bytes) -> str:
    """Return `content` in gzip and base64, which a browser can decode by itself."""
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
