rule puzzles:
    input:
        files=lambda w: study.config.families[w.family].user_files(),
    output:
        layout.puzzles,
    localrule: True
    shell:
        "python -P -m frr.stages puzzles {params.options}"


rule prompts:
    input:
        puzzles=layout.puzzles,
    output:
        layout.prompts,
    localrule: True
    shell:
        "python -P -m frr.stages prompts {params.options}"
