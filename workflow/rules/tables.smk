rule gather:
    input:
        parts=when_asked_for(targets.table_parts),
    output:
        layout.table,
    wildcard_constraints:
        table=one_of(tables_with(study, "writing", "reading", "experiment")),
    priority: BEFORE_DUMPS
    localrule: True
    shell:
        "python -P -m frr.stages gather {params.options}"


rule accuracy_table:
    input:
        scores=[in_every_naming(layout.scores, *writing) for writing in study.config.writings()],
        traces=[in_every_naming(layout.traces, *writing) for writing in study.config.writings()],
    output:
        in_snakemake_report(fill(layout.table, table="accuracy"), "Tables"),
    localrule: True
    params:
        caption=as_text(HEADINGS.tables["accuracy"].caption),
    shell:
        "python -P -m frr.stages accuracy {params.options}"


rule naming_overlaps:
    input:
        prompts=[
            paths(layout.prompts, family=name, naming=family.namings)
            for name, family in study.config.families.items()
        ],
    output:
        fill(layout.table, table="naming_overlaps"),
    localrule: True
    shell:
        "python -P -m frr.stages naming_overlaps {params.options}"


rule word_coverage:
    input:
        puzzles=when_asked_for(targets.word_problem_files),
    output:
        fill(layout.table, table="word_coverage"),
    localrule: True
    shell:
        "python -P -m frr.stages word_coverage {params.options}"


rule criteria:
    input:
        tables=when_asked_for(targets.verdict_tables),
    output:
        in_snakemake_report(fill(layout.table, table="criteria"), "Verdicts"),
    localrule: True
    params:
        caption=as_text(HEADINGS.tables["criteria"].caption),
    shell:
        "python -P -m frr.stages criteria {params.options}"


rule tables:
    input:
        paths(layout.table, table=paper.default_tables(study)),
