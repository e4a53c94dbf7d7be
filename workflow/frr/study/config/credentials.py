"""Take credentials out of a study's settings, before any record or message can hold them."""

from collections.abc import Iterator, Mapping
from typing import Any

from frr.inputs.credentials import named_credentials, withhold
from frr.models.registry import EndpointEntry
from frr.study.config.imports import is_url
from frr.study.config.schema import Config


def with_public_urls(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings, with no user info or query in any import's URL."""
    imports = settings.get("imports")
    if not isinstance(imports, Mapping):
        return dict(settings)
    return {**settings, "imports": {name: _public(one) for name, one in imports.items()}}


def _public(imported: Any) -> Any:
    if not (isinstance(imported, Mapping) and isinstance(imported.get("files"), Mapping)):
        return imported  # Validation says what is wrong.
    root = str(imported.get("root", "."))

    def public(file: Any) -> Any:
        if not isinstance(file, str):
            return file
        whole = _under(root, file)
        shown = withhold(whole)
        return file if shown == whole else shown

    files = {naming: public(file) for naming, file in imported["files"].items()}
    return {**imported, "files": files, **({"root": withhold(root)} if is_url(root) else {})}


def _under(root: str, file: str) -> str:
    """Return a file's URL under a root. The root's query goes to its end."""
    if not is_url(root) or is_url(file) or file.startswith("/"):
        return file
    folder, _, query = root.partition("?")
    joiner = "&" if "?" in file else "?"
    return f"{folder.rstrip('/')}/{file}{joiner + query if query else ''}"


def credential_faults(config: Config) -> Iterator[str]:
    """Yield a fault for each credential among the settings that are passed on as they are."""
    stored = "it would be stored with the results"
    for place in named_credentials(config.engine.vllm, "engine.vllm"):
        yield f"{place}: {stored}. Set the environment variable HF_TOKEN instead."
    for name, entry in config.registry.items():
        options = entry.options if isinstance(entry, EndpointEntry) else {}
        for place in named_credentials(options, f"registry.{name}.options"):
            yield f"{place}: {stored}. Put it in the environment, and name it in `key_variable`."
