ANALYSIS_INPUTS = {
    "representations": {
        "activations": in_analysed_namings(layout.representations),
        "selected_by": [],
    },
    "dumps": {"activations": in_analysed_namings(layout.dump), "selected_by": []},
    "rereadings": {
        "activations": in_analysed_namings(layout.rereading, study.reread_puzzles),
        "selected_by": in_analysed_namings(layout.scores, study.reread_puzzles),
    },
    "mention_states": {
        "activations": in_analysed_namings(layout.mention_states, study.mention_puzzles),
        "selected_by": [],
    },
}

# A rule for each analysis, such as `analyse` and `control_alignment`.
for analysis in study.catalogue.analyses.values():

    rule:
        name:
            analysis.name
        input:
            **ANALYSIS_INPUTS[analysis.reads],
            files=study.catalogue.sources(analysis),
        output:
            paths(layout.analysis, table=analysis.tables),
        resources:
            **cpu_job(analysis.memory_mb, analysis.minutes),
        params:
            analysis=analysis.name,
        shell:
            "python -P -m frr.stages analyse {params.options}"


rule unembed:
    """Lists the tokens that each vector favours. It loads only the unembedding, with no GPU."""
    input:
        model=layout.model,
        representations=in_analysed_namings(layout.representations),
    output:
        fill(layout.analysis, table="unembedding"),
    resources:
        **cpu_job(mem_mb=24000, minutes=30),
    shell:
        "python -P -m frr.stages unembed {params.options}"


rule label_behaviour:
    input:
        traces=lambda w: in_every_naming(layout.traces, w.author, w.family),
    output:
        shares=layout.behaviour,
        stretches=layout.stretches,
    resources:
        **cpu_job(mem_mb=4000, minutes=60),
    shell:
        "python -P -m frr.stages behaviour {params.options}"
