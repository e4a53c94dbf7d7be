rule survey_windows:
    """Counts what each window holds. It needs only traces, so `snakemake windows` can run before any dump."""
    input:
        model=layout.model,
        prompts=in_analysed_namings(layout.prompts),
        traces=in_analysed_namings(layout.traces),
        selected_by=if_selecting_by_score(in_analysed_namings(layout.scores)),
    output:
        fill(layout.analysis, table="windows"),
    priority: BEFORE_DUMPS
    resources:
        **cpu_job(mem_mb=4000, minutes=30),
    shell:
        "python -m frr.stages windows {params.options}"


rule dump:
    input:
        model=layout.model,
        prompts=layout.prompts,
        traces=layout.traces,
        selected_by=if_selecting_by_score(layout.scores),
    output:
        layout.dump,
    threads: model_cpus("dump")
    resources:
        **model_job("dump"),
    shell:
        "python -m frr.stages dump {params.options}"


rule reread:
    """Reads probe sentences and their controls, for C1 and C2. The same pass captures the dump."""
    input:
        model=layout.model,
        prompts=layout.prompts,
        traces=layout.traces,
        selected_by=if_selecting_by_score(layout.scores),
    output:
        layout.rereading,
    threads: model_cpus("reread")
    resources:
        **model_job("reread"),
    shell:
        "python -m frr.stages reread {params.options}"


rule capture_mentions:
    """Stores the state at each mention. Only a study with `mention_states` has these jobs."""
    input:
        model=layout.model,
        prompts=layout.prompts,
        traces=layout.traces,
        selected_by=if_selecting_by_score(layout.scores),
    output:
        layout.mention_states,
    threads: model_cpus("capture_mentions")
    resources:
        **model_job("capture_mentions"),
    shell:
        "python -m frr.stages capture_mentions {params.options}"


rule reduce:
    input:
        dumps=lambda w: paths(layout.dump, shard=study.shards(w.family)),
    output:
        layout.representations,
    resources:
        **cpu_job(mem_mb=8000, minutes=30),
    shell:
        "python -m frr.stages reduce {params.options}"


rule vectors:
    """Pools steering vectors from the dumps of the puzzles that are not held out."""
    input:
        dumps=lambda w: paths(layout.dump, model=w.author, shard=extraction_shards(w)),
        selected_by=extraction_scores,
    output:
        layout.vectors,
    resources:
        **cpu_job(mem_mb=4000, minutes=20),
    shell:
        "python -m frr.stages vectors {params.options}"
