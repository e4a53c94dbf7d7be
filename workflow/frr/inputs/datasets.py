"""A split of a Hugging Face data set, as one local file of records."""

import glob
import json
import re
import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self

from frr import limits
from frr.base import digest
from frr.errors import InputError
from frr.inputs.hub import snapshot
from frr.inputs.records import read_user_records
from frr.storage.files import atomic

_COPIES = Path("results", "_datasets")
_LOCATION = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@([\w.-]+))?/(.+)")
_DATA_FILE = re.compile(r"\.(?:parquet|xlsx|(?:jsonl?|[ct]sv)(?:\.gz)?)$")
_NOT_DATA = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")


def is_dataset(location: str) -> bool:
    return location.startswith("hf://")


class Dataset(NamedTuple):
    """A data set on Hugging Face, at one revision."""

    id: str
    revision: str

    def download(self, patterns: Sequence[str]) -> Path:
        """Return the cache folder that holds the matching files. Its name is their commit."""
        return snapshot(
            self.id, self.revision, patterns, "A local file works too.", repo_type="dataset"
        )

    def pinned(self) -> Self:
        """Return the data set at the commit that its revision now means."""
        return self._replace(revision=self.download(["README.md"]).name)

    def files(self, part: str) -> list[Path]:
        """Download `SPLIT`, `SUBSET/SPLIT` or one file, and return its data files in order."""
        subset, _, split = part.rpartition("/")
        patterns = [glob.escape(part)] if _DATA_FILE.search(part) else self._declared(subset, split)
        names = self._matching(patterns) if patterns else self._named_for(subset, split)
        if not names:
            raise InputError(
                f"the data set {self.id} has no data file for `{part}`. Name a SPLIT, a "
                "SUBSET/SPLIT or the path of one file. The source can also be a local file."
            )
        folder = self.download(["README.md"])
        return [folder / name for name in names]

    def _matching(self, patterns: Sequence[str]) -> list[str]:
        folder = self.download(patterns)
        # The cache folder also holds whatever else was downloaded earlier.
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
        data = [name for name in names if _DATA_FILE.search(name) and not name.endswith(_NOT_DATA)]
        found = (name for one in patterns for name in data if _is_match(name, one))
        return list(dict.fromkeys(found))

    def _declared(self, subset: str, split: str) -> list[str]:
        """Return the patterns that the data set's card gives a split, if it lists its files."""
        from huggingface_hub import metadata_load

        card = self.download(["README.md"]) / "README.md"
        listed = (metadata_load(card) or {}).get("configs", []) if card.exists() else []
        subsets = {one["config_name"]: one for one in listed if "data_files" in one}
        if not subsets:
            return []
        defaults = [
            name for name, one in subsets.items() if one.get("default") or name == "default"
        ]
        subset = subset or next(iter(defaults or (subsets if len(subsets) == 1 else [""])))
        splits = {name: _splits(one) for name, one in subsets.items()}
        if split not in splits.get(subset, {}):
            known = ", ".join(f"{name}/{one}" for name in splits for one in splits[name])
            raise InputError(f"end the address of the data set {self.id} with one of {known}")
        return splits[subset][split]

    def _named_for(self, subset: str, split: str) -> list[str]:
        """Return the files whose path holds the split's name as a word, if they are one series."""
        word = re.compile(rf"(?<![a-zA-Z0-9]){re.escape(split)}(?![a-zA-Z0-9])")
        start = f"{subset}/" if subset else ""
        matching = self._matching([f"{start}**{split}**"])
        names = [name for name in matching if word.search(name.removeprefix(start))]
        if len({re.sub(r"\d+(?=-of-|\.[a-z.]+$)", "", name) for name in names}) > 1:
            raise InputError(
                f"the data set {self.id} does not say which of {', '.join(names[:6])} make up "
                f"`{split}`. End its address with SUBSET/SPLIT or the path of one file."
            )
        return names


def _is_match(name: str, pattern: str) -> bool:
    """Whether a path matches a pattern, in which only `**` reaches into other folders."""
    return fnmatchcase(name, pattern) and ("**" in pattern or name.count("/") == pattern.count("/"))


def _splits(subset: dict[str, Any]) -> dict[str, list[str]]:
    """Return each split's patterns. Files that are listed under no split are `train`."""
    splits: dict[str, list[str]] = {}
    for entry in _as_list(subset["data_files"]):
        split, paths = (
            ("train", entry) if isinstance(entry, str) else (entry["split"], entry["path"])
        )
        for path in _as_list(paths):
            pattern = str(PurePosixPath(subset.get("data_dir", ""), path))
            splits.setdefault(str(split), []).append(pattern.replace("**/", "**"))
    return splits


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def local_file(location: str) -> Path:
    """Return a user's own file, or the local copy of the data set at an `hf://` address.

    The copy's name starts with its commit, and a split becomes JSON Lines. It is made once, so that
    later commands need no internet, and a new commit changes no study.
    """
    if not is_dataset(location):
        return Path(location)
    address = _LOCATION.fullmatch(location)
    if not address:
        raise InputError(f"write {location} as hf://datasets/OWNER/NAME/SPLIT")
    name, revision, part = address.groups()
    folder = _COPIES / f"{name.replace('/', '--')}-{digest(location)[:8]}"
    if copies := sorted(folder.glob("[!.]*")):
        return copies[0]
    dataset = Dataset(name, revision or "main").pinned()
    files = dataset.files(part)
    if suffix := _DATA_FILE.search(part):
        with atomic(copy := folder / f"{dataset.revision}{suffix[0]}") as scratch:
            shutil.copyfile(files[0], scratch)
        return copy
    copy = folder / f"{dataset.revision}.jsonl"
    with atomic(copy) as scratch, scratch.open("wb") as written:
        for file in files:
            for _, record in read_user_records(file, file.suffix, []):
                written.write(json.dumps(record).encode() + b"\n")
            limits.check(f"the size in bytes of {location}", written.tell(), limits.DATA_BYTES)
    return copy
