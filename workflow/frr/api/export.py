"""Concept vectors in the formats of other tools."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import xarray as xr
from gguf import GGUFWriter
from safetensors.numpy import save

from frr import __version__
from frr.errors import InputError
from frr.storage.files import atomic
from frr.storage.formats import stamp

Writer = Callable[[xr.DataArray, dict[str, str], Path], None]


def export_vectors(vectors: xr.DataArray, file: str | Path) -> None:
    """Write concept vectors to a safetensors file, or to a GGUF control vector for llama.cpp.

    Args:
        vectors: The vectors of one naming, or of the cross-naming mean, at one timestamp. No
            dimension but `concept`, `layer` and `width` may remain, and no vector may be NaN.
        file: The file to write, whose extension chooses the format. `.safetensors` holds a float32
            [layer, width] tensor for each concept. `.gguf` holds one concept, at layers from 2 on.

    Returns:
        None. The file's metadata key `frr` holds the array's labels and attributes as JSON.

    Example:
        mean = cross_naming_mean(study.vectors("calibration")).sel(timestamp=105)
        export_vectors(mean, "vectors.safetensors")
        export_vectors(mean.sel(concept="stack", layer=[2, 3]), "stack.gguf")
    """
    write = format_of(Path(file))
    absent = [axis for axis in ("concept", "layer") if axis not in vectors.dims]
    vectors = vectors.expand_dims(absent)
    if others := sorted(map(str, set(vectors.dims) - {"concept", "layer", "width"})):
        raise InputError(f"choose one {' and one '.join(others)} of the vectors, with .sel()")
    vectors = vectors.transpose("concept", "layer", "width").astype(np.float32)
    if missing := vectors.concept[vectors.isnull().any(["layer", "width"])].values.tolist():
        raise InputError(
            f"there is no vector for {', '.join(missing)}, since a concept of the same kind has no "
            "mention at this timestamp. Choose another timestamp, naming or concept."
        )
    labels = {str(name): values.values.tolist() for name, values in vectors.coords.items()}
    facts = stamp("export", {"frr": __version__, **vectors.attrs}) | labels
    with atomic(Path(file)) as scratch:
        write(vectors, {"frr": json.dumps(facts)}, scratch)


def format_of(file: Path) -> Writer:
    """Return the writer for a file's extension, and raise an error if there is none."""
    if file.suffix not in _WRITERS:
        raise InputError(f"{file} must end in {' or '.join(_WRITERS)}")
    return _WRITERS[file.suffix]


def _write_safetensors(vectors: xr.DataArray, metadata: dict[str, str], path: Path) -> None:
    tensors = {one.concept.item(): np.ascontiguousarray(one.values) for one in vectors}
    path.write_bytes(save(tensors, metadata))


def _write_gguf(vectors: xr.DataArray, metadata: dict[str, str], path: Path) -> None:
    """Write a control vector, in which frr's layer L is `direction.{L-1}`.

    llama.cpp adds `direction.N` after its block N, counted from 0, and has no `direction.0`.
    """
    if vectors.sizes["concept"] != 1:
        names = ", ".join(vectors.concept.values)
        raise InputError(f"a GGUF control vector holds one concept. Choose among {names}.")
    if not vectors.sizes["layer"] or vectors.layer.min() < 2:
        raise InputError("llama.cpp cannot steer layers 0 and 1. Choose layers from 2 on.")
    writer = GGUFWriter(path, "controlvector")
    writer.add_string("controlvector.model_hint", vectors.attrs.get("architecture", ""))
    writer.add_uint32("controlvector.layer_count", vectors.sizes["layer"])
    for key, value in metadata.items():
        writer.add_string(key, value)
    for one in vectors[0]:
        writer.add_tensor(f"direction.{one.layer.item() - 1}", np.ascontiguousarray(one.values))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


_WRITERS: dict[str, Writer] = {".safetensors": _write_safetensors, ".gguf": _write_gguf}
