"""Measures on centred vectors, which are [..., naming, concept, width] unless stated."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]


def unit(vectors: Array) -> Array:
    """Scale vectors to unit length. A zero vector has no direction, and gives NaN."""
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(norms > 0, norms, np.nan))


def same_and_different(first: Array, second: Array) -> tuple[Array, Array]:
    """Return the mean cosines of equal and of unequal concepts, for two [..., concept, width]."""
    return diagonal_and_rest(unit(first) @ unit(second).swapaxes(-1, -2))


def diagonal_and_rest(cosines: Array) -> tuple[Array, Array]:
    """Return the means on and off the diagonal of [..., concept, concept] cosines."""
    equal = np.eye(cosines.shape[-1], dtype=bool)
    return cosines[..., equal].mean(axis=-1), cosines[..., ~equal].mean(axis=-1)


def principal_plane(points: Array) -> tuple[Array, Array]:
    """Return the top two principal axes of centred [point, width], and their shares of variance."""
    _, spread, axes = np.linalg.svd(points.astype(np.float64), full_matrices=False)
    axes = axes[:2]
    # A component's sign is arbitrary, so fix it to keep figures the same from run to run.
    signs = np.sign(axes[np.arange(2), np.abs(axes).argmax(axis=1)])
    return axes * signs[:, None], spread[:2] ** 2 / (spread**2).sum()
