"""How each of a study's models was run, as its stored results record it."""

from pathlib import Path
from typing import Any

from frr.models.fetching import read_model
from frr.running.engine_choice import EngineChoice
from frr.storage.fingerprints import read_stamp
from frr.study.layout import fill
from frr.study.study import Study
from frr.study.targets import first_results


def how_run(study: Study) -> list[dict[str, Any]]:
    """Return the name of each model and import, with facts on where its results came from."""
    return [
        {"name": name, "facts": _facts(study, name, Path(path))}
        for name, path in first_results(study).items()
    ]


def _facts(study: Study, name: str, result: Path) -> dict[str, str]:
    if not result.exists():
        fetched = read_model(Path(fill(study.layout.model, model=name)))
        known = fetched.model_dump(include={"source", "revision"})
        return known | {"engine": "unknown: dumps deleted"}
    made = read_stamp(result)["provenance"]
    given = made["arguments"]["settings"]
    if "served_by" in made:
        return {"endpoint": given["model"]["endpoint"], "served by": ", ".join(made["served_by"])}
    if "model" not in made:
        return {"imported from": given["location"], "sha256": made["sha256"]}
    facts = {key: made["model"][key] for key in ("source", "revision", *EngineChoice._fields)}
    facts |= made["packages"]
    # Archived traces may come from other engines.
    engines = made.get("written_with")
    if engines and engines != [str(EngineChoice.of(made["model"]))]:
        facts["traces written with"] = "; ".join(engines)
    return facts
