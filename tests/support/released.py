"""What the fingerprints of a study's model work are made from, to compare with a release's."""

from frr.base import digest
from frr.stages import find_stage


def model_work_settings(study):
    """For each stage, a hash of its version and of the settings of its jobs."""
    config, jobs = study.config, {name: [] for name in _MODULES}
    jobs["fetch_model"] = [{"model": use.name} for use in config.readers]
    for name, family in config.families.items():
        jobs["puzzles"].append({"family": name})
        jobs["prompts"] += [{"family": name, "naming": naming} for naming in family.namings]
    for author, family in config.writings():
        shard, naming = study.shards(family)[0], config.cell(author, family).namings[0]
        job = {"author": author, "family": family, "naming": naming, "shard": shard}
        if author in config.imports:
            jobs["import_traces"].append(job)
        elif author in config.steerable:
            jobs["rollout"].append(job)
            jobs["vectors"].append(job)
        else:
            jobs["ask"].append(job)
    for model, author, family in config.readings():
        job = {"model": model, "author": author, "family": family, "naming": "any"}
        jobs["dump"].append(job)
    for model, name in study.runs():
        experiment = config.experiments[name]
        naming, family = study.namings_of(model, experiment)[0], config.family_of(experiment)
        group = experiment.group or name
        jobs["intervene"].append(
            {"author": model, "family": family, "naming": naming, "group": group}
        )
    return {name: _hash(study, name, each) for name, each in jobs.items()}


def _hash(study, name, jobs):
    stage, given = find_stage(_MODULES[name]), {"analysis": name}
    stored_name, version = stage.identity(study.catalogue, given)
    assert stored_name == name
    return digest(version, [stage.arguments(study, job | given)["settings"] for job in jobs])


_STAGES = ("fetch_model", "fetch_file", "puzzles", "prompts", "rollout", "import_traces")
_STAGES += ("score", "dump", "vectors", "intervene")
_MODULES = {name: name for name in _STAGES} | {"ask": "query_endpoint"}
