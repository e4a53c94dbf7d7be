"""A LoRA adapter's files, and those of the base model that it changes."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from frr.engines.model_files import ADAPTER_CONFIG
from frr.errors import InputError
from frr.inputs.files import read_json
from frr.models.registry import Source

_PROMPTING_FILES = [
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "generation_config.json",
    "*.jinja",
]
"""The files of an adapter that replace its base model's."""


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).exists()


def check_mergeable(source: Source, folder: Path) -> None:
    """Raise InputError unless the adapter in a folder is a change to the weights alone."""
    config = read_json(folder / ADAPTER_CONFIG)
    variants = [key for key in ("layer_replication", "alora_invocation_tokens") if config.get(key)]
    if config.get("peft_type") != "LORA" or variants:
        kind = variants[0] if variants else f"`peft_type` {config.get('peft_type')}"
        raise InputError(
            f"{source.source} is an adapter with {kind}, and frr runs only LoRA that PEFT saved "
            "and can merge. Save the tuned model whole, and name that as `source`."
        )


def named_base(source: Source, folder: Path) -> Source:
    """Return the base model that the adapter in a folder names."""
    config = read_json(folder / ADAPTER_CONFIG)
    name = str(config.get("base_model_name_or_path") or "")
    base = Source(source=name or ".", revision=config.get("revision") or "main")
    if name and source.is_folder and Path(name).is_dir():
        return Source(source=name if base.is_folder else f"./{name}")
    if base.is_folder:
        raise InputError(
            f"the base model of the adapter {source.source} is given as {name!r}, which cannot be "
            f"found. In its {ADAPTER_CONFIG}, set `base_model_name_or_path` to a Hugging Face id, "
            "or for a local adapter to a folder."
        )
    return base


def joined(base: Path, adapter: Path) -> Path:
    """Return a folder of links to the base model's files and the adapter's tokenizer and template.

    It holds no adapter, which transformers would load unchecked. It lasts as long as this process.
    """
    files = {path.name: path for path in base.iterdir() if not path.name.startswith("adapter_")}
    if read_json(adapter / "tokenizer_config.json").get("chat_template"):
        # A template in a file of its own would outrank the adapter's.
        files = {name: path for name, path in files.items() if path.suffix != ".jinja"}
    files |= {path.name: path for pattern in _PROMPTING_FILES for path in adapter.glob(pattern)}
    return _links_to(frozenset(path.absolute() for path in files.values()))


@cache
def _links_to(files: frozenset[Path]) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="frr-model-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path in files:
        (folder / path.name).symlink_to(path)
    return folder
