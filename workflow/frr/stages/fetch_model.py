"""Download a model, and record its revision."""

from pathlib import Path

from frr.models.fetching import fetch
from frr.models.registry import Weights
from frr.storage.files import Provenance
from frr.storage.records import write_records
from frr.study.stage import Stage
from frr.study.study import Study


def fetch_model(provenance: Provenance, settings: Weights, out: Path) -> None:
    write_records(out, "model", provenance, about=fetch(settings))


STAGE = Stage(fetch_model, version=1, tracked={"settings": Study.weights}, online=True)
