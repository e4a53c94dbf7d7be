"""Stored representations as labelled arrays."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from frr.base import is_obfuscated
from frr.errors import InputError
from frr.representations.mention_states import read_mention_states
from frr.representations.reduction import centre, read_axes, read_representations
from frr.representations.sampling import ViewName


def read_array(
    files: Mapping[str, Path], view: ViewName, layers: Sequence[int] | None, centred: bool
) -> xr.DataArray:
    """Read representations as [naming, layer, timestamp, concept, width].

    Args:
        files: The file of each naming.
        view: The stored view to read.
        layers: The layers to read, or None for all that the view has.
        centred: Whether to subtract the mean over the concepts of the same kind.
    """
    stored_layers = read_axes(next(iter(files.values())), view)[1]
    if layers is not None and not (layers and set(layers) <= set(stored_layers)):
        raise InputError(f"the stored layers are {list(stored_layers)}, not {list(layers)}")
    stored = [read_representations(path, view, layers) for path in files.values()]
    if len({(one.concepts, one.timestamps, one.layers) for one in stored}) > 1:
        raise InputError("these namings were stored with different settings. Run the study again.")
    first = stored[0]
    return xr.DataArray(
        np.stack([centre(one.means, one.concepts) if centred else one.means for one in stored]),
        dims=("naming", "layer", "timestamp", "concept", "width"),
        coords={
            "naming": list(files),
            "layer": list(first.layers),
            "timestamp": list(first.timestamps),
            "concept": [concept.name for concept in first.concepts],
            "kind": ("concept", [concept.kind for concept in first.concepts]),
            "mentions": (("naming", "timestamp", "concept"), [one.counts for one in stored]),
        },
        attrs={"centred": centred},
    )


def read_mentions(files: Mapping[str, Sequence[Path]], layers: Sequence[int]) -> xr.DataArray:
    """Read the states at mentions as [mention, layer, width], given each naming's shard files."""
    parts = []
    for naming, shards in files.items():
        labels, states = read_mention_states(shards, layers)
        labels = {"naming": np.full(len(states), naming), **labels}
        coords = {"layer": list(layers)} | {name: ("mention", one) for name, one in labels.items()}
        parts.append(xr.DataArray(states, dims=("mention", "layer", "width"), coords=coords))
    return xr.concat(parts, "mention")


def cross_naming_mean(vectors: xr.DataArray) -> xr.DataArray:
    """Average vectors over the obfuscated namings (Eq. 3 of the paper).

    The clean naming and swapped namings are left out. Unlike xarray's `mean`, this does not skip
    missing values: the mean is NaN wherever one naming's vector is.

    Args:
        vectors: An array with a `naming` dimension, as from `Results.vectors` or
            `Results.representations`.

    Returns:
        The array without its `naming` dimension. Its attribute `mean_of` lists the namings that
        were averaged.

    Example:
        mean = cross_naming_mean(study.vectors("calibration"))
        stack = mean.sel(concept="stack", timestamp=105, layer=2)
    """
    namings = [name for name in vectors.naming.values.tolist() if is_obfuscated(name)]
    if not namings:
        raise InputError("a cross-naming mean needs an obfuscated naming")
    mean = vectors.sel(naming=namings).mean("naming", skipna=False, keep_attrs=True)
    return mean.assign_attrs(mean_of=namings)
