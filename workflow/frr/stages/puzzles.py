"""Draw a family's puzzles."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, SerializeAsAny

from frr.base import Record, digest
from frr.families import FAMILY_KINDS, source_of
from frr.families.kind import PuzzleSource
from frr.storage.files import Provenance
from frr.storage.records import write_records
from frr.study.stage import Stage
from frr.study.study import Study


def _by_kind(given: Any) -> Any:
    return FAMILY_KINDS[given["kind"]].model_validate(given) if isinstance(given, dict) else given


class PuzzlesJob(Record):
    """Everything that decides a family's puzzles."""

    source: Annotated[SerializeAsAny[PuzzleSource], BeforeValidator(_by_kind)]
    seed: int
    built_in: str
    """A hash of what the kind of family takes from frr's own files."""

    @classmethod
    def of(cls, study: Study, family: str) -> Self:
        source = source_of(study.config.families[family])
        built_in = digest(source.built_in_content())
        return cls(source=source, seed=study.config.seed, built_in=built_in)


def puzzles(provenance: Provenance, settings: PuzzlesJob, out: Path) -> None:
    drawn = settings.source.make_puzzles(settings.seed)
    write_records(out, "puzzles", {**provenance, **drawn.provenance}, drawn.puzzles, drawn.shared)


STAGE = Stage(
    puzzles,
    version=2,
    why_this_version="was stored together with its scoring settings, which now stand apart. Every "
    "later job runs once more, and takes the model's finished work from the journals.",
    tracked={"settings": PuzzlesJob.of},
    online=True,
)
