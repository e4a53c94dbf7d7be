"""The folder that vLLM loads: a model's checked weights, with any adapter merged in."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from filelock import FileLock

from frr.base import digest, log
from frr.engines.model_files import ModelFiles
from frr.models.fetching import FetchedModel
from frr.storage.files import new_scratch_file, scratch_files

_MERGED = Path("results", "_merged")


def folder_for_vllm(model: FetchedModel, dtype: str) -> Path:
    """Return a folder with the model's final weights, or raise InputError if any are wrong."""
    files = model.files()
    merged = _MERGED / digest(model.revision, dtype) if files.adapter else None
    # In a process of its own, transformers leaves CUDA and the host's memory to vLLM.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        if merged:
            process.submit(_save_merged, files, dtype, merged).result()
        elif not process.submit(_check, files).result():
            log.warning("transformers lacks this architecture, so only vLLM checks its weights")
    return merged.resolve() if merged else files.folder


def _check(files: ModelFiles) -> bool:
    from frr.engines.hf.weights import check_weights

    return check_weights(files)


def _save_merged(files: ModelFiles, dtype: str, folder: Path) -> None:
    """Write the merged model unless it exists. Jobs that start together wait for the first."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        from frr.engines.hf.loading import load_model

        for abandoned in scratch_files(folder):
            shutil.rmtree(abandoned)
        scratch = new_scratch_file(folder)
        load_model(files, dtype).save_pretrained(scratch, max_shard_size="5GB")
        scratch.rename(folder)
