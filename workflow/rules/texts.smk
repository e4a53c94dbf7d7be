rule encode_texts:
    """Gives a family of texts the form of traces. It needs the model's tokenizer alone."""
    input:
        model=fill(layout.model, model="{author}"),
        prompts=layout.prompts,
    output:
        layout.traces,
    wildcard_constraints:
        family=one_of(TEXT_FAMILIES),
    priority: BEFORE_DUMPS
    localrule: True
    shell:
        "python -P -m frr.stages encode_texts {params.options}"


rule answer_questions:
    """Reads a model's answers at each timestamp from likelihoods, with nothing generated."""
    input:
        model=layout.model,
        prompts=layout.prompts,
        traces=layout.traces,
    output:
        layout.answers,
    threads: model_cpus("answer_questions")
    resources:
        **model_job("answer_questions"),
    shell:
        "python -P -m frr.stages answer_questions {params.options}"


rule score_choices:
    input:
        prompts=layout.prompts,
        answers=fill(layout.answers, model="{author}"),
    output:
        layout.scores,
    wildcard_constraints:
        family=one_of(TEXT_FAMILIES),
    localrule: True
    shell:
        "python -P -m frr.stages score_choices {params.options}"


rule tabulate_answers:
    input:
        answers=in_analysed_namings(layout.answers),
    output:
        fill(layout.analysis, table="answers"),
    resources:
        **cpu_job(mem_mb=4000, minutes=20),
    shell:
        "python -P -m frr.stages tabulate_answers {params.options}"
