rule fetch_model:
    """Downloads a model. It runs where Snakemake does, since compute nodes may have no internet."""
    input:
        files=model_files,
    output:
        layout.model,
    localrule: True
    shell:
        "python -P -m frr.stages fetch_model {params.options}"


rule rollout:
    input:
        model=fill(layout.model, model="{author}"),
        prompts=layout.prompts,
    output:
        layout.traces,
    wildcard_constraints:
        author=one_of(study.config.steerable),
        family=one_of(OTHER_FAMILIES),
    priority: BEFORE_DUMPS
    threads: model_cpus("rollout")
    resources:
        **model_job("rollout"),
    shell:
        "python -P -m frr.stages rollout {params.options}"


rule ask:
    """Gets traces from an endpoint. Runs where Snakemake does, which has the key and the internet."""
    input:
        prompts=layout.prompts,
    output:
        layout.traces,
    wildcard_constraints:
        author=one_of(use.name for use in study.config.models if use not in study.config.readers),
    localrule: True
    shell:
        "python -P -m frr.stages query_endpoint {params.options}"


rule score:
    input:
        files=judge_files,
        prompts=layout.prompts,
        traces=layout.traces,
    output:
        layout.scores,
    wildcard_constraints:
        family=one_of(OTHER_FAMILIES),
    localrule: True
    shell:
        "python -P -m frr.stages score {params.options}"
