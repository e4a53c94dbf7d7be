rule figure_1:
    output:
        **figure_outputs(numbering.file_name("figure_1"), "Workflow"),
    localrule: True
    params:
        job=f"figures/{numbering.file_name('figure_1')}",
        snakefile=HOME / "Snakefile",
        caption=as_text(HEADINGS.figures["workflow"].caption),
    shell:
        "python -P -m frr.stages workflow_graph {params.options}"


rule figure_12:
    input:
        rules.figure_12a.output,
        rules.figure_12b.output,


for number in numbering.TABLES:

    rule:
        name:
            number
        input:
            parts=when_asked_for(paper.table_inputs, number),
        output:
            in_snakemake_report(fill(layout.table, table=numbering.file_name(number)), "Tables"),
        localrule: True
        params:
            job=f"tables/{number}",
            number=number,
            caption=as_text(HEADINGS.tables[numbering.file_name(number)].caption),
        shell:
            "python -P -m frr.stages paper_table {params.options}"


rule paper_comparison:
    input:
        files=REPORTED,
        tables=lambda _: paths(layout.table, table=sorted({row.table for row in matches(study)})),
    output:
        in_snakemake_report(fill(layout.table, table=paper.COMPARISON), "Tables"),
    localrule: True
    params:
        caption=as_text(HEADINGS.tables[paper.COMPARISON].caption),
    shell:
        "python -P -m frr.stages paper_comparison {params.options}"
