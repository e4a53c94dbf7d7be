"""Results that a study once gave and no longer gives, such as those of a removed naming."""

import json
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from frr.storage.files import finished_name, sidecar
from frr.study.layout import Layout, existing_files
from frr.study.study import Study


def set_aside_tables_and_figures(study: Study, current: Collection[str]) -> list[Path]:
    """Move every table and figure that is not `current` to `superseded/`, and return their paths.

    Only files that frr's own stages made are moved. A user's own rules may write here too.
    """
    layout = study.layout
    stored = [*existing_files(layout.table), *existing_files(layout.figure)]
    old = [path for path in stored if str(path) not in current and _is_from_a_stage(path)]
    set_aside([*old, *map(sidecar, old)], study.results, Path(layout.superseded))
    return old


def set_aside(files: Iterable[Path], root: Path, destination: Path) -> None:
    """Move files to a folder, where they keep the paths that they had below `root`."""
    for path in files:
        target = destination / path.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)


def superseded_files(layout: Layout, current: Collection[Path]) -> list[Path]:
    """Return the files of activations that are not `current`, and all that has been set aside."""
    patterns = (layout.dump, layout.rereading, layout.mention_states, layout.representations)
    # With any name, so that the unfinished files of killed jobs are found too.
    stored = (path for one in patterns for path in existing_files(f"{Path(one).parent}/*"))
    old = [
        path
        for path in stored
        if (finished := path.with_name(finished_name(path.name))).suffix == ".h5"
        and finished not in current
    ]
    return [*old, *sorted(path for path in Path(layout.superseded).rglob("*") if path.is_file())]


def _is_from_a_stage(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError):
        return "stage" in json.loads(sidecar(path).read_bytes())["provenance"]
    return False
